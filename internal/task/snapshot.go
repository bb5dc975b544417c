package task

import (
	"context"
	"errors"
	"fmt"

	"task-delta/internal/history"
	"task-delta/snapshot"
	"task-delta/snapshot/store"
)

// Snapshot returns the working tree as a tree that plain Git can read too.
func (w *Worktree) Snapshot(ctx context.Context) (snapshot.Snapshot, error) {
	w.repo.SweepLargeLeftovers()
	release, err := w.holdObjects(ctx)
	if err != nil {
		return snapshot.Snapshot{}, err
	}
	defer w.pruneIfDue()
	defer release()
	return w.take(ctx, snapshot.Request{Limits: w.limits(), Publish: true})
}

// Probe takes a snapshot as the start of a task would, and fails where that would.
// It also makes the next one quick.
func (w *Worktree) Probe(ctx context.Context) (snapshot.Snapshot, error) {
	release, err := w.holdObjects(ctx)
	if err != nil {
		return snapshot.Snapshot{}, err
	}
	defer release()
	return w.capture(ctx)
}

// capture takes a restorable snapshot. The caller holds the objects.
func (w *Worktree) capture(ctx context.Context) (snapshot.Snapshot, error) {
	return w.take(ctx, snapshot.Request{Limits: w.limits(), Restorable: true})
}

// captureBaseline mends the store first if a crash has damaged it, while the files that it can be
// mended from are still there. The top tree is written last, so it is the first to suffer.
func (w *Worktree) captureBaseline(ctx context.Context) (snapshot.Snapshot, error) {
	baseline, err := w.capture(ctx)
	if err == nil && w.repo.Owns(baseline.Tree) {
		if _, err := w.repo.ReadTree(ctx, baseline.Tree); store.IsLoss(err) {
			return w.capture(ctx)
		}
	}
	return baseline, err
}

func (w *Worktree) take(ctx context.Context, request snapshot.Request) (snapshot.Snapshot, error) {
	taken, err := w.source.Take(ctx, request)
	return taken, withSetting(err)
}

func (w *Worktree) limits() snapshot.Limits {
	chosen := w.options.Settings
	return snapshot.Limits{
		UntrackedFileSize: chosen.MaxUntrackedSize, UntrackedFiles: chosen.MaxUntrackedFiles,
		NewContent: chosen.MaxSnapshotSize, AnyRoot: chosen.AllowHome,
	}
}

// withSetting adds to a refusal the setting that lifts it.
func withSetting(err error) error {
	var refusal *snapshot.LimitError
	if !errors.As(err, &refusal) {
		return err
	}
	setting := map[snapshot.Limit]string{
		snapshot.RootLimit:           "allow_home true",
		snapshot.UntrackedFilesLimit: "max_untracked_files N",
		snapshot.NewContentLimit:     "max_snapshot_size SIZE",
	}[refusal.Limit]
	return fmt.Errorf(`%w, or lift the limit with "task-delta settings set %s"`, refusal, setting)
}

// holdObjects makes the private store, and keeps prune from removing objects until it is released.
func (w *Worktree) holdObjects(ctx context.Context) (release func(), err error) {
	if err := w.limits().AllowRoot(w.repo.Root); err != nil {
		return nil, withSetting(err)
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
