package task

import "context"

// Warm takes a snapshot and drops it, so that the next one is quick. That one reports any failure.
func (w *Worktree) Warm(ctx context.Context) {
	if release, err := w.holdObjects(ctx); err == nil {
		defer release()
		_, _ = w.capture(ctx)
	}
}
