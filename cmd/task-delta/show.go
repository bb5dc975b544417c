package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"task-delta/internal/history"
	"task-delta/internal/report"
	"task-delta/internal/service"
	"task-delta/internal/task"
)

func newShowCommand(a *app) *cobra.Command {
	var format report.Format
	var steps bool
	command := &cobra.Command{
		Use:   "show [TASK]",
		Short: "Report what a task changed",
		Long:  "Report what a task changed. TASK is an ID or its first digits, and defaults to the newest task.",
		Example: `  task-delta show
  task-delta show --steps
  task-delta show 3fa9 --format patch | git -C ../other apply`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			worktree, found, err := a.openTask(command.Context(), args)
			if err != nil {
				return err
			}
			defer worktree.Close()
			if found.Expired && format == report.Patch {
				return task.Expired(found.ID)
			}
			detail, err := worktree.Detail(found.ID)
			if err != nil {
				return err
			}
			options := reportOptions(a.stdout, format)
			options.Steps = steps
			return printTask(command.Context(), a.stdout, worktree, task.Settled{Task: found, Detail: detail}, options)
		},
	}
	addFormatFlag(command, &format)
	command.Flags().BoolVar(&steps, "steps", false, "break the task down by tool call")
	return command
}

// openTask opens the worktree for reading, and finds the optional TASK in it.
func (a *app) openTask(ctx context.Context, args []string) (*task.Worktree, history.Task, error) {
	worktree, err := a.open(ctx, service.Off)
	if err != nil {
		return nil, history.Task{}, err
	}
	found, err := worktree.Find(taskArgument(args))
	if err != nil {
		worktree.Close()
		return nil, history.Task{}, err
	}
	return worktree, found, nil
}

// taskArgument returns the optional TASK.
func taskArgument(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

func printTask(ctx context.Context, out io.Writer, worktree *task.Worktree, settled task.Settled, options report.Options) error {
	delta, err := deltaOf(worktree, settled)
	if err != nil {
		return err
	}
	return report.Write(ctx, out, worktree.Objects(), delta, options)
}

func deltaOf(worktree *task.Worktree, settled task.Settled) (report.Delta, error) {
	delta := report.OfTask(settled.Task, settled.Detail)
	gate, err := worktree.GateRecord(settled.Task.ID)
	delta.Unreviewed = gate.Unreviewed
	return delta, err
}
