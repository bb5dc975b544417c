package task

import (
	"context"

	"task-delta/internal/service"
)

// ServiceStatus says whether snapshots scan or are told what changed, and why.
func (w *Worktree) ServiceStatus(ctx context.Context) service.Status {
	return service.Query(ctx, w.repo)
}

// StartService starts the worktree's service, and returns once it is warm.
func (w *Worktree) StartService(ctx context.Context) (service.Status, error) {
	// The service has nobody to tell why a snapshot fails.
	if _, err := w.peek(ctx); err != nil {
		return service.Status{}, err
	}
	return service.Start(ctx, w.repo)
}

// StopService ends the worktree's service, and reports whether one was running.
func (w *Worktree) StopService(ctx context.Context) (bool, error) { return service.Stop(ctx, w.repo) }

// Serve is the service itself.
func (w *Worktree) Serve(ctx context.Context) error {
	return withSetting(service.Serve(ctx, w.repo, w.limits(), service.IdleTimeout))
}
