package task

import (
	"context"
	"fmt"

	"task-delta/internal/history"
	"task-delta/snapshot"
)

// Snapshot returns the working tree as a tree that plain Git can read too.
func (w *Worktree) Snapshot(ctx context.Context) (snapshot.Snapshot, error) {
	release, err := w.holdObjects(ctx)
	if err != nil {
		return snapshot.Snapshot{}, err
	}
	defer release()
	return w.source.Take(ctx, snapshot.Request{Limits: w.options.Limits, Publish: true})
}

// capture takes a restorable snapshot. The caller holds the objects.
func (w *Worktree) capture(ctx context.Context) (snapshot.Snapshot, error) {
	return w.source.Take(ctx, snapshot.Request{Limits: w.options.Limits, Restorable: true})
}

// holdObjects makes the private store, and keeps prune from removing objects until it is released.
func (w *Worktree) holdObjects(ctx context.Context) (release func(), err error) {
	if err := w.options.Limits.AllowRoot(w.repo.Root); err != nil {
		return nil, err
	}
	if _, err := w.repo.Prepare(); err != nil {
		return nil, err
	}
	lock := w.repo.ObjectsLock()
	if _, err := lock.TryRLockContext(ctx, history.LockRetry); err != nil {
		return nil, fmt.Errorf("waiting for another task-delta: %w", err)
	}
	return func() { _ = lock.Close() }, nil
}

// locked runs do while no other task starts, steps or ends, so that snapshots are journalled in order.
func (w *Worktree) locked(ctx context.Context, do func() error) error {
	release, err := w.holdObjects(ctx)
	if err != nil {
		return err
	}
	defer release()
	unlock, err := w.history.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return do()
}
