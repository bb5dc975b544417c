package task

import (
	"context"
	"errors"
	"io/fs"

	"task-delta/internal/history"
	"task-delta/snapshot/restore"
)

// ErrNothingToRedo says that no undo is left to take back.
var ErrNothingToRedo = errors.New("there is nothing to redo")

// PlanRedo plans taking back the newest undo that still stands: that of one task, or of any if id is empty.
// Files that were merged or backed up return to just what they were.
func (w *Worktree) PlanRedo(ctx context.Context, id string) (*Plan, error) {
	if err := w.CheckInterrupted(ctx); err != nil {
		return nil, err
	}
	past, found, err := w.history.Rewind(func(past history.Past) bool {
		return len(past.Undos) > 0 && (id == "" || past.Undos[len(past.Undos)-1].TakesBack(id))
	})
	if err != nil {
		return nil, err
	} else if !found {
		return nil, ErrNothingToRedo
	}
	undo := past.Undos[len(past.Undos)-1]
	record, err := restore.New(w.repo, nil).Record(undo.Restore)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("the last undo has expired, so it cannot be redone")
	} else if err != nil {
		return nil, err
	}
	plan := &Plan{entry: history.Undo{Reverses: undo.Restore, Before: undo.After, After: undo.Before}}
	if plan.Tasks, err = w.Tasks(history.Query{IDs: tasksOf(record)}); err != nil {
		return nil, err
	}
	return w.workOutPlan(ctx, plan, record.Backward())
}
