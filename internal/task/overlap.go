package task

import (
	"context"
	"time"

	"task-delta/internal/history"
)

// besideRunning has write change the working tree while no task takes a snapshot, so that none sees
// it half done, and marks the running tasks, whose deltas will hold a change that is not theirs.
func (w *Worktree) besideRunning(ctx context.Context, write func() error) error {
	return w.locked(ctx, func() error {
		for _, journal := range w.history.RunningJournals() {
			if err := journal.Append(history.Event{At: time.Now(), Overlapping: true}); err != nil {
				return err
			}
		}
		return write()
	})
}
