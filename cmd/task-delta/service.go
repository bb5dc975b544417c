package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"task-delta/internal/service"
	"task-delta/internal/task"
	"task-delta/overlay/text"
)

func newServiceCommand(a *app) *cobra.Command {
	group := &cobra.Command{
		Use:   "service",
		Short: "Control the resident snapshotter",
		Long: `Control the resident snapshotter, which learns from the kernel what changed and so need not scan.
In a large worktree it starts by itself, and it exits after half an hour without a request.
TASK_DELTA_SERVICE=off turns it off.`,
		Example: `  task-delta service start
  task-delta service status`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return usagef("name one of start, stop and status") },
	}
	add := func(name, short string, do func(context.Context, *task.Worktree) (string, error)) {
		group.AddCommand(&cobra.Command{
			Use: name, Short: short, Args: cobra.NoArgs,
			RunE: func(command *cobra.Command, _ []string) error {
				worktree, err := a.open(command.Context(), service.IfRunning)
				if err != nil {
					return err
				}
				defer worktree.Close()
				result, err := do(command.Context(), worktree)
				if err == nil {
					_, err = fmt.Fprintln(a.stdout, text.Sanitize(result))
				}
				return err
			},
		})
	}
	add("start", "Start the service, and return once it is warm", func(ctx context.Context, worktree *task.Worktree) (string, error) {
		defer a.progress("Starting the service")()
		status, err := worktree.StartService(ctx)
		return status.String(), err
	})
	add("stop", "Stop the service", func(ctx context.Context, worktree *task.Worktree) (string, error) {
		if wasRunning, err := worktree.StopService(ctx); !wasRunning {
			return "no service is running", err
		} else if err != nil {
			return "", err
		}
		return "stopped", nil
	})
	add("status", "Say whether snapshots scan or watch, and why", func(ctx context.Context, worktree *task.Worktree) (string, error) {
		return worktree.ServiceStatus(ctx).String(), nil
	})
	add("run", "Be the service, in the foreground", func(ctx context.Context, worktree *task.Worktree) (string, error) {
		debug.SetGCPercent(25) // it stays, so its memory counts for more than its start
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		return "stopped", worktree.Serve(ctx)
	})
	return group
}
