package main

import (
	"github.com/spf13/cobra"
)

var commands []func(*app) *cobra.Command

func register(command func(*app) *cobra.Command) bool {
	commands = append(commands, command)
	return true
}

// bare is what runs when no command is named.
var bare func(*app, *cobra.Command) error

func newRootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "task-delta",
		Short: "See exactly what a coding agent's task changed, and take it back",
		Long: `See exactly what a coding agent's task changed, have it explained, and take it back.

With no command, it opens the overlay on this worktree's history (off a terminal, it prints the log).`,
		Example: `  task-delta run -- npm run format     record what a command changes
  task-delta install claude            record every task of an agent
  task-delta undo                      take the newest task back
  task-delta summarize --from main     compare a revision with the working tree`,
		SilenceUsage:  true,
		SilenceErrors: true,
		// Any error before this point is one of usage.
		PersistentPreRun: func(*cobra.Command, []string) { a.running = true },
		RunE: func(command *cobra.Command, _ []string) error {
			if bare != nil && isTerminal(a.stdout) {
				return bare(a, command)
			}
			return a.log(command.Context(), logOptions{limit: defaultLogLimit})
		},
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", ".", "run as if started in `DIR`")
	for _, command := range commands {
		root.AddCommand(command(a))
	}
	return root
}
