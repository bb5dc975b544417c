// Package history stores tasks: an append-only log of summaries, a folder of details for each task,
// and a journal for each task that is still running. docs/storage.md describes the formats.
package history

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"task-delta/snapshot/store"
)

// Store is the history of one worktree. It is safe for concurrent use, also by several processes.
type Store struct{ dir string }

// At returns the history kept in a private folder, which need not exist yet.
func At(dir string) *Store { return &Store{dir} }

// Lock waits for the lock that guards running tasks. It dies with its holder.
func (s *Store) Lock(ctx context.Context) (unlock func(), err error) {
	return acquire(ctx, filepath.Join(s.dir, "tasks.lock"))
}

// LockRetry is how often a lock that is held elsewhere is tried again.
const LockRetry = 2 * time.Millisecond

func newLock(path string) *flock.Flock { return flock.New(path, flock.SetPermissions(store.FilePerm)) }

func acquire(ctx context.Context, path string) (unlock func(), err error) {
	lock := newLock(path)
	if _, err := lock.TryLockContext(ctx, LockRetry); err != nil {
		return nil, fmt.Errorf("waiting for another task-delta: %w", err)
	}
	return func() { _ = lock.Close() }, nil
}

// Revision changes whenever a task starts, takes a step, settles or is undone.
func (s *Store) Revision() string {
	var revision []byte
	for _, path := range append(s.journalFiles(runningSuffix), s.logFile()) {
		if info, err := os.Stat(path); err == nil {
			revision = fmt.Appendln(revision, info.Name(), info.Size(), info.ModTime().UnixNano())
		}
	}
	return string(revision)
}

func writeError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write the history (%w); check the Git directory's free space and permissions", err)
}
