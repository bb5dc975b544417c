package task

import (
	"context"

	"task-delta/snapshot/restore"
)

// ApplyObserved is [Worktree.Apply], forced, with a function that is told of each stage and can fail it.
func (w *Worktree) ApplyObserved(ctx context.Context, plan *Plan, observe func(restore.Stage) error) error {
	return withRecovery(w.apply(ctx, restore.New(w.repo, observe), plan))
}
