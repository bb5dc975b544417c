package task

import (
	"context"

	"task-delta/snapshot"
)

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
