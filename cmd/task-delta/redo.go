package main

import (
	"github.com/spf13/cobra"

	"task-delta/internal/service"
	"task-delta/internal/task"
)

func newRedoCommand(a *app) *cobra.Command {
	var options applyOptions
	command := &cobra.Command{
		Use:   "redo",
		Short: "Take the last undo back",
		Long: `Take the last undo back, byte for byte. Repeating walks forward.

A file that has changed since is merged. If any conflicts, nothing is written and the status is 1.`,
		Example: `  task-delta redo
  task-delta redo --dry-run`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			worktree, err := a.openToRestore(command.Context(), service.IfRunning)
			if err != nil {
				return err
			}
			defer worktree.Close()
			_, err = a.planAndApply(command.Context(), worktree, verbs{"Redo", "Redid"}, options, func() (*task.Plan, error) {
				return worktree.PlanRedo(command.Context(), "")
			})
			return err
		},
	}
	options.addFlags(command)
	return command
}
