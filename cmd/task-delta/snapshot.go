package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"task-delta/internal/service"
	"task-delta/overlay/text"
)

func newSnapshotCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "snapshot",
		Short: "Print the working tree's tree ID",
		Long: `Print the ID of the tree that "git add -A && git write-tree" would give, without touching the index.
The tree's new objects are placed in the repository, unreferenced, so that Git can read it.`,
		Example: `  before=$(task-delta snapshot)
  make generate
  git diff "$before" "$(task-delta snapshot)"`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			worktree, err := a.open(command.Context(), service.IfRunning)
			if err != nil {
				return err
			}
			defer worktree.Close()
			done := a.progress("Taking a snapshot")
			current, err := worktree.Snapshot(command.Context())
			if done(); err != nil {
				return err
			}
			for _, uncovered := range current.Uncovered {
				a.say("not covered: %s (%s)", text.Sanitize(uncovered.Path), uncovered.Reason)
			}
			_, err = fmt.Fprintln(a.stdout, current.Tree)
			return err
		},
	}
}
