package host

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const programName = "task-delta"

// format is how an agent is told to call us: by entries in its settings, or by a script.
type format interface {
	// install and uninstall report whether they had anything to change.
	install(path, program string) (bool, error)
	uninstall(path string) (bool, error)
	status(path, program string) (Status, error)
}

// Status says how far an agent is set up.
type Status int

// An outdated installation is incomplete, or belongs to another copy or version of task-delta.
const (
	Absent Status = iota
	Outdated
	Installed
)

// Program is the task-delta binary that agents are to run.
type Program struct {
	Path string
	// OnPath is set when the bare name finds it.
	OnPath bool
}

// ThisProgram returns the running binary. It prefers the path that PATH gives, because package
// managers keep that link in place and move what it points to.
func ThisProgram() (Program, error) {
	running, err := os.Executable()
	if err != nil {
		return Program{}, fmt.Errorf("finding this program's path: %w", err)
	}
	if found, err := exec.LookPath(programName); err == nil && filepath.IsAbs(found) {
		foundInfo, _ := os.Stat(found)
		if runningInfo, err := os.Stat(running); err == nil && os.SameFile(foundInfo, runningInfo) {
			return Program{Path: found, OnPath: true}, nil
		}
	}
	return Program{Path: running}, nil
}

// Installation is one agent's hooks, for the user or for one project.
type Installation struct {
	Agent
	// File is the only file that is read or written.
	File    string
	Project bool
}

// At returns the agent's installation in a project's folder, or the user's if that is empty.
func (a Agent) At(project string) (Installation, error) {
	folder := filepath.Join(project, a.projectFolder)
	if project == "" {
		var err error
		if folder, err = a.userFolder(); err != nil {
			return Installation{}, fmt.Errorf("finding the settings of %s: %w", a.Title, err)
		}
	}
	file, err := filepath.Abs(filepath.Join(folder, a.file))
	return Installation{Agent: a, File: file, Project: project != ""}, err
}

// Install makes the agent call the program, and reports whether that changed anything.
func (i Installation) Install(program Program) (bool, error) {
	return i.format.install(i.File, i.command(program))
}

// Uninstall removes what Install added, and reports whether there was any of it.
func (i Installation) Uninstall() (bool, error) { return i.format.uninstall(i.File) }

// Status says whether the agent is set up to call the program. An error beside Installed says why
// the agent will not run the hooks all the same.
func (i Installation) Status(program Program) (Status, error) {
	status, err := i.format.status(i.File, i.command(program))
	if status == Outdated {
		return i.format.status(i.File, program.Path)
	}
	return status, err
}

// InstallCommand returns what the user types to install it.
func (i Installation) InstallCommand() string {
	if i.Project {
		return programName + " install " + i.Name + " --project"
	}
	return programName + " install " + i.Name
}

// command keeps this machine's paths out of a project's files, which are often committed.
func (i Installation) command(program Program) string {
	if i.Project && program.OnPath {
		return programName
	}
	return program.Path
}
