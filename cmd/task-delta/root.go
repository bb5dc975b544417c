package main

import (
	"os"

	"github.com/spf13/cobra"
)

type newCommand func(*app) *cobra.Command

var (
	recordingCommands = []newCommand{newInstallCommand, newUninstallCommand, newRunCommand, newStartCommand, newSettleCommand}
	reviewingCommands = []newCommand{newLogCommand, newShowCommand, newExplainCommand, newCommentsCommand, newUndoCommand, newRedoCommand}
	scriptingCommands = []newCommand{newSummarizeCommand, newSnapshotCommand, newHookCommand, newPiCommand}
	upkeepCommands    = []newCommand{newSettingsCommand, newDoctorCommand, newPruneCommand, newServiceCommand, newVersionCommand}
)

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
			if isTerminal(a.stdin) && isTerminal(a.stdout) && os.Getenv("TERM") != "dumb" {
				return a.browse(command.Context())
			}
			return a.log(command.Context(), logOptions{limit: defaultLogLimit})
		},
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", ".", "run as if started in `DIR`")
	add := func(title string, commands []newCommand) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, newCommand := range commands {
			command := newCommand(a)
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	add("Record tasks:", recordingCommands)
	add("Review tasks:", reviewingCommands)
	add("For scripts and CI:", scriptingCommands)
	add("Upkeep:", upkeepCommands)
	return root
}
