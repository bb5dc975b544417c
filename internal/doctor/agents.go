package doctor

import (
	"task-delta/internal/host"
)

func (e *examination) agents(project string) {
	program, err := host.ThisProgram()
	if e.failed("Agents", err) {
		return
	}
	for _, agent := range host.Agents() {
		before := len(e.findings)
		// A user without a home folder has no settings of their own.
		user, err := agent.At("")
		if err == nil {
			e.installation(user, program)
		}
		if local, err := agent.At(project); err == nil && local.File != user.File {
			e.installation(local, program)
		}
		switch {
		case len(e.findings) > before:
		case agent.Present():
			e.add(Note, agent.Title, "found, but its tasks are not recorded; run %q", user.InstallCommand())
		default:
			e.add(OK, agent.Title, "not found")
		}
	}
}

func (e *examination) installation(installation host.Installation, program host.Program) {
	switch status, err := installation.Status(program); {
	case e.failed(installation.Title, err):
	case status == host.Outdated:
		e.add(Problem, installation.Title, "%s is incomplete, or runs another copy of task-delta; run %q", installation.File, installation.InstallCommand())
	case status == host.Installed:
		e.add(OK, installation.Title, "installed in %s", installation.File)
	}
}

// hookFailures are notes: their causes may have been mended since.
func (e *examination) hookFailures() {
	const mostShown = 5
	failures := host.Failures()
	for _, failure := range failures[max(len(failures)-mostShown, 0):] {
		e.add(Note, "Hook failure", "%s, %s in %s: %s", failure.Time.Local().Format("2006-01-02 15:04"), failure.Agent, failure.Dir, failure.Message)
	}
	if log, err := host.FailureLog(); err == nil && len(failures) > 0 {
		e.add(Note, "Hook failure", "%d in all; to forget them, delete %s", len(failures), log)
	}
}
