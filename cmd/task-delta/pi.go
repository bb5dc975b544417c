package main

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"task-delta/internal/host/pi"
	"task-delta/internal/service"
	"task-delta/internal/task"
)

func newPiCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "pi",
		Short:   "Serve the Pi extension over stdin and stdout",
		Example: "  task-delta install pi",
		Hidden:  true,
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if isTerminal(a.stdin) {
				return usagef(`Pi starts this command itself, once you have run "task-delta install pi"`)
			}
			dir, err := filepath.Abs(a.dir)
			if err != nil {
				return err
			}
			debug.SetGCPercent(50) // It stays, so its memory counts for more than its start.
			// When Pi is killed, its task is still to be recorded.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			open := func(ctx context.Context) (*task.Worktree, error) { return a.open(ctx, service.InProcess) }
			return pi.Serve(command.Context(), dir, open, a.stdin, a.stdout)
		},
	}
}
