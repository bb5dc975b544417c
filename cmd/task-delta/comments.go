package main

import (
	"io"

	"github.com/spf13/cobra"
)

func newCommentsCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "comments [TASK]",
		Short: "Print your review of a task as one message for the agent",
		Long: `Print the comments and rejections that you made on a task in the overlay, as one message
with paths, line numbers and the quoted lines. TASK defaults to the newest task.`,
		Example: "  task-delta comments | claude --continue --print",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			worktree, found, err := a.openTask(command.Context(), args)
			if err != nil {
				return err
			}
			defer worktree.Close()
			notes, err := worktree.Review(found.ID)
			if err != nil {
				return err
			}
			if len(notes.Comments) == 0 {
				a.say("task %s has no comments; in the overlay, c makes one and x rejects a change", found.ID)
			}
			_, err = io.WriteString(a.stdout, notes.Message())
			return err
		},
	}
}
