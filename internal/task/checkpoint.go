package task

import (
	"context"

	"task-delta/internal/history"
)

// Checkpoint takes a snapshot for the session's task and leaves its calls open. If the task's end
// is never reported, it is closed here at the earliest.
func (w *Worktree) Checkpoint(ctx context.Context, session string) error {
	return w.step(ctx, session, func(*history.Event) {})
}
