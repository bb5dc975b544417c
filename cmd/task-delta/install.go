package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"task-delta/internal/host"
	"task-delta/overlay/text"
	"task-delta/snapshot/store"
)

func newInstallCommand(a *app) *cobra.Command {
	var project bool
	command := &cobra.Command{
		Use:   "install [" + strings.Join(host.Names(), "|") + "]",
		Short: "Make an agent record its tasks",
		Long: `Make an agent record its tasks. Every other setting and hook of the agent is kept, and
running it again is safe. With no agent named, it offers each one that it finds.`,
		Example: `  task-delta install
  task-delta install claude
  task-delta install codex --project`,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: host.Names(),
		RunE: func(command *cobra.Command, args []string) error {
			program, err := host.ThisProgram()
			if err != nil {
				return err
			}
			if len(args) == 0 {
				return a.offerAgents(command.Context(), program, project)
			}
			installation, err := a.installation(command.Context(), args[0], project)
			if err != nil {
				return err
			}
			return a.install(installation, program)
		},
	}
	addProjectFlag(command, &project)
	return command
}

func addProjectFlag(command *cobra.Command, project *bool) {
	command.Flags().BoolVar(project, "project", false, "use the agent's settings in this repository instead of your own")
}

// installation finds an agent's hooks. A project is the top of the worktree, or the folder itself outside one.
func (a *app) installation(ctx context.Context, name string, project bool) (host.Installation, error) {
	agent, err := host.Find(name)
	if err != nil {
		return host.Installation{}, usageError{err}
	}
	if !project {
		return agent.At("")
	}
	repo, err := store.Open(ctx, a.dir)
	if errors.Is(err, store.ErrNotRepository) {
		return agent.At(a.dir)
	} else if err != nil {
		return host.Installation{}, err
	}
	defer repo.Close()
	return agent.At(cmp.Or(repo.Root, a.dir))
}

func (a *app) install(installation host.Installation, program host.Program) error {
	changed, err := installation.Install(program)
	if err != nil {
		return err
	}
	file := text.Sanitize(installation.File)
	if changed {
		fmt.Fprintf(a.stdout, "Installed for %s in %s\n%s\n", installation.Title, file, installation.NextStep)
	} else {
		fmt.Fprintf(a.stdout, "Already installed for %s in %s\n", installation.Title, file)
	}
	if _, obstacle := installation.Status(program); obstacle != nil && (!changed || !errors.Is(obstacle, host.ErrNotApproved)) {
		a.warn(obstacle)
	}
	if changed && installation.Project && !program.OnPath {
		a.say("this program is not on PATH, so the file holds its full path; do not commit it like that")
	}
	return nil
}

// offerAgents asks about each agent that it finds or, off a terminal, prints the command for each.
func (a *app) offerAgents(ctx context.Context, program host.Program, project bool) error {
	present := slices.DeleteFunc(host.Agents(), func(agent host.Agent) bool { return !agent.Present() })
	if len(present) == 0 {
		return fmt.Errorf(`found no agent; name one of %s, or use "task-delta run -- COMMAND"`, strings.Join(host.Names(), ", "))
	}
	var failures error
	for _, agent := range present {
		installation, err := a.installation(ctx, agent.Name, project)
		if err != nil {
			return err
		}
		switch status, _ := installation.Status(program); {
		case status == host.Installed:
			fmt.Fprintf(a.stdout, "%s: installed\n", agent.Title)
		case !isTerminal(a.stdin):
			fmt.Fprintf(a.stdout, "%s: found; run %q\n", agent.Title, installation.InstallCommand())
		case a.agreed(fmt.Sprintf("Install for %s, in %s?", agent.Title, text.Sanitize(installation.File))):
			failures = errors.Join(failures, a.install(installation, program))
		}
	}
	return failures
}
