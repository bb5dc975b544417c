package task

import (
	"context"

	"task-delta/internal/review"
)

// Review returns the marks and comments that the user gave a task.
func (w *Worktree) Review(id string) (review.Notes, error) { return review.LoadNotes(w.TaskDir(id)) }

// ChangeReview stores a change to a task's marks and comments. Two overlays can be open at once.
func (w *Worktree) ChangeReview(ctx context.Context, id string, change func(*review.Notes)) error {
	unlock, err := w.history.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	notes, err := w.Review(id)
	if err != nil {
		return err
	}
	change(&notes)
	return notes.Save(w.TaskDir(id))
}
