package service

import (
	"context"
	"runtime/debug"

	"task-delta/internal/history"
	"task-delta/snapshot"
	"task-delta/snapshot/store"
	"task-delta/snapshot/watch"
)

// resident is a snapshotter that watches, in the service or in another process that stays.
type resident struct {
	*snapshot.Snapshotter
	watcher *watch.Watcher
	// warm is closed once the first snapshot has set the watches.
	warm   chan struct{}
	cancel context.CancelFunc
}

func newResident(ctx context.Context, repo *store.Repository, limits snapshot.Limits) *resident {
	watcher := watch.New(repo.Root)
	ctx, cancel := context.WithCancel(ctx)
	r := &resident{snapshot.New(repo, watcher), watcher, make(chan struct{}), cancel}
	go func() {
		defer close(r.warm)
		lock := repo.ObjectsLock()
		if _, err := lock.TryRLockContext(ctx, history.LockRetry); err != nil {
			return
		}
		defer lock.Close()
		// If this fails, so does the next request, whose caller can say why.
		if _, err := r.Take(ctx, snapshot.Request{Limits: limits}); err == nil {
			r.Save()
			debug.FreeOSMemory()
		}
	}()
	return r
}

func (r *resident) isWarm() bool {
	select {
	case <-r.warm:
		return true
	default:
		return false
	}
}

func (r *resident) close() {
	r.cancel()
	<-r.warm
	r.watcher.Close()
}
