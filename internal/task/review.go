package task

import (
	"context"
	"slices"

	"task-delta/internal/history"
	"task-delta/internal/review"
)

// Review returns the marks and comments that the user gave a task. A rejection lapses once it is redone.
func (w *Worktree) Review(id string) (review.Notes, error) {
	notes, err := review.LoadNotes(w.TaskDir(id))
	if err != nil || !slices.ContainsFunc(notes.Comments, review.Comment.Rejected) {
		return notes, err
	}
	undos, err := w.StandingUndos(id)
	if err != nil {
		return review.Notes{}, err
	}
	for _, comment := range slices.Clone(notes.Comments) {
		if comment.Rejected() && !slices.ContainsFunc(undos, func(undo history.Undo) bool { return undo.Restore == comment.RejectedBy }) {
			comment.RejectedBy = ""
			notes.Put(comment)
		}
	}
	return notes, nil
}

// StandingUndos returns the undos of some or all of a task that have not been redone, newest first.
func (w *Worktree) StandingUndos(id string) ([]history.Undo, error) {
	past, _, err := w.history.Rewind(func(past history.Past) bool { return past.Task != nil && past.Task.ID == id })
	return past.UndosOf(id), err
}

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
