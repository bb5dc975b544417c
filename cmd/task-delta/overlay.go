package main

import (
	"context"

	"task-delta/internal/browse"
	"task-delta/internal/service"
	"task-delta/overlay"
)

func (a *app) browse(ctx context.Context) error {
	worktree, err := a.open(ctx, service.IfRunning)
	if err != nil {
		return err
	}
	defer worktree.Close()
	options := browse.Options(worktree, browse.Host{Send: a.copyReview, Edit: a.edit})
	return overlay.Run(ctx, overlay.NewBrowser(options), a.stdin, a.stdout)
}
