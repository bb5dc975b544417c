package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"task-delta/internal/report"
	"task-delta/internal/service"
	"task-delta/internal/task"
)

func newSettleCommand(a *app) *cobra.Command {
	var session string
	var format report.Format
	command := &cobra.Command{
		Use:   "settle",
		Short: "End a task and report what it changed",
		Long:  `End the task that "start" began, record it, and report what it changed. A task that changed nothing is not recorded.`,
		Example: `  task-delta settle
  task-delta settle --session review --format json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			worktree, err := a.open(ctx, service.IfRunning)
			if err != nil {
				return err
			}
			defer worktree.Close()
			done := a.progress("Settling")
			settled, err := worktree.Settle(ctx, session, task.Ending{})
			if done(); errors.Is(err, task.ErrNotRunning) {
				return fmt.Errorf(`%w in session %q; begin one with "task-delta start"`, err, session)
			} else if err != nil {
				return err
			}
			return printTask(ctx, a.stdout, worktree, settled, reportOptions(a.stdout, format))
		},
	}
	addSessionFlag(command, &session)
	addFormatFlag(command, &format)
	return command
}
