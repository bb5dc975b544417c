package main

import (
	"os"

	"github.com/spf13/cobra"

	"task-delta/internal/browse"
	"task-delta/internal/hush"
	"task-delta/internal/service"
	"task-delta/overlay"
)

func init() {
	hush.End()
	bare = (*app).browse
}

func (a *app) browse(command *cobra.Command) error {
	ctx := command.Context()
	if !isTerminal(a.stdin) || os.Getenv("TERM") == "dumb" {
		return a.log(ctx, logOptions{limit: defaultLogLimit})
	}
	worktree, err := a.open(ctx, service.IfRunning)
	if err != nil {
		return err
	}
	defer worktree.Close()
	options := browse.Options(worktree, browse.Host{Send: a.copyReview, Edit: a.edit})
	return overlay.Run(ctx, overlay.NewBrowser(options), a.stdin, a.stdout)
}
