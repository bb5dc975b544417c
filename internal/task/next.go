package task

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"task-delta/internal/history"
)

// ErrNothingToUndo says that every task has been undone.
var ErrNothingToUndo = errors.New("every task has been undone")

// UnsettledError says that the newest changes are those of a task whose end has not been reported.
// Some agents report nothing when the user stops them.
type UnsettledError struct{ Task history.Task }

func (e UnsettledError) Error() string {
	return fmt.Sprintf("the newest task, %s, has not settled", e.Task.ID)
}

// NextToUndo returns the newest task that has not been undone. It refuses to pass over
// a newer one that has not settled, or that could not be captured.
func (w *Worktree) NextToUndo(ctx context.Context) (history.Task, error) {
	if _, err := w.recordEnded(ctx); err != nil {
		return history.Task{}, err
	}
	none := ErrNoTasks
	past, found, err := w.history.Rewind(func(past history.Past) bool {
		if past.Task == nil {
			return false
		}
		none = ErrNothingToUndo
		// A task stays partly undone if some of its files had to be left alone.
		return past.Undone[past.Task.ID] != history.FullyUndone &&
			!slices.ContainsFunc(past.UndosOf(past.Task.ID), func(undo history.Undo) bool { return undo.Whole })
	})
	if err != nil {
		return history.Task{}, err
	}
	var since time.Time
	if found {
		since = past.Task.Started
	}
	switch err := w.checkSettled(ctx, since); {
	case err != nil:
		return history.Task{}, err
	case !found && past.Missed:
		return history.Task{}, errors.New("a task could not be captured, and no other is left to undo")
	case !found:
		return history.Task{}, none
	case past.Missed:
		return history.Task{}, fmt.Errorf(`the last task could not be captured, so it cannot be undone; "task-delta undo %s" undoes the one before it`, past.Task.ID)
	}
	return w.Find(past.Task.ID)
}

// checkSettled fails if a task that started after some time is running, and has changed anything itself.
func (w *Worktree) checkSettled(ctx context.Context, since time.Time) error {
	for _, journal := range w.history.RunningJournals() {
		if !journal.Task.Started.After(since) {
			break
		}
		soFar, err := w.SoFar(ctx, journal.Task.ID)
		if err != nil {
			return err
		}
		byCall := slices.ContainsFunc(soFar.Detail.Steps, func(step history.Step) bool { return !step.Outside() })
		switch {
		case len(soFar.Detail.Files) == 0 || journal.ReportsCalls && !byCall:
		case journal.Claimed && !w.orphaned(journal):
			return fmt.Errorf("task %s is still running; wait for it to end, or name an older task", journal.Task.ID)
		default:
			return UnsettledError{soFar.Task}
		}
	}
	return nil
}

// SettleStopped records a running task as interrupted, on the user's word that it is over.
func (w *Worktree) SettleStopped(ctx context.Context, id string) (Settled, error) {
	for _, journal := range w.history.RunningJournals() {
		if journal.Task.ID != id {
			continue
		}
		key := keyOf(journal.Opening)
		if err := w.withRunning(ctx, key, endOpenCalls); err != nil {
			return Settled{}, err
		}
		return w.Settle(ctx, key, Ending{Interrupted: true})
	}
	return Settled{}, ErrNotRunning
}

// endOpenCalls ends the calls that were cut off at the last report. Nobody knows when they
// stopped, so what has changed since may be the user's, and counts as outside them.
func endOpenCalls(journal *history.Journal) error {
	events, err := journal.Events()
	if err != nil {
		return err
	}
	var last history.Event
	var open []string
	for _, event := range events {
		if !event.Snapshot.Tree.IsZero() {
			last = event
		}
		if open = slices.DeleteFunc(open, func(id string) bool { return id == event.End }); event.Begin != nil {
			open = append(open, event.Begin.ID)
		}
	}
	for _, id := range open {
		if err := journal.Append(history.Event{At: last.At, Snapshot: last.Snapshot, End: id}); err != nil {
			return err
		}
	}
	return nil
}
