package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"task-delta/internal/host"
	"task-delta/internal/service"
	"task-delta/internal/task"
	"task-delta/settings"
)

func newHookCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "hook claude|codex|gemini|opencode",
		Short: "Answer one event from an agent",
		Long: `Answer one event from an agent, which "install" has set up to call this command.

The event is read from standard input. The status is always 0, because agents take any other
for an order to stop. A failure is shown to the user and logged for "doctor".`,
		Example: `  task-delta hook claude < event.json`,
		Args:    cobra.ArbitraryArgs,
		Run: func(command *cobra.Command, args []string) {
			hook := a.hook(command)
			switch {
			case len(args) > 1:
				hook.Refuse(a.stdout, fmt.Errorf("hook takes one agent, and was also given %q", args[1]))
			case isTerminal(a.stdin):
				a.warn(errors.New(`hook reads an agent's event from standard input; "task-delta install" sets an agent up to send them`))
			default:
				hook.Options = task.Options{Service: service.StartIfSlow, AutoPrune: true}
				hook.Options.Settings, hook.Problem = settings.Load()
				hook.Answer(command.Context(), a.stdin, a.stdout)
			}
		},
	}
	command.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		a.hook(command).Refuse(a.stdout, fmt.Errorf("reading the hook's command line: %w", err))
		return nil
	})
	return command
}

func (a *app) hook(command *cobra.Command) host.Hook {
	dir, _ := filepath.Abs(a.dir) // a payload names its own
	return host.Hook{Agent: command.Flags().Arg(0), Dir: dir}
}
