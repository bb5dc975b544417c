package task

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"task-delta/internal/history"
	"task-delta/patch"
)

// ErrNoTasks says that nothing has been recorded in the worktree yet.
var ErrNoTasks = errors.New(`no task is recorded here yet; record one with "task-delta run -- COMMAND"`)

// Expired returns the error for work that needs the content of a pruned task.
func Expired(id string) error {
	return fmt.Errorf(`task %s has expired, so its content is gone; "task-delta show %[1]s" still lists its files`, id)
}

// Tasks returns the tasks that a query selects, newest first.
func (w *Worktree) Tasks(query history.Query) ([]history.Task, error) { return w.history.Tasks(query) }

// Revision changes whenever a task starts, takes a step, settles or is undone. It is cheap to poll.
func (w *Worktree) Revision() string { return w.history.Revision() }

// Find returns the settled task whose ID begins with prefix, or the newest if prefix is empty.
func (w *Worktree) Find(prefix string) (history.Task, error) {
	query := history.Query{Prefix: strings.ToLower(strings.TrimSpace(prefix)), Limit: 2}
	if query.Prefix == "" {
		query.Limit = 1
	}
	tasks, err := w.Tasks(query)
	switch {
	case err != nil:
		return history.Task{}, err
	case len(tasks) == 1:
		return tasks[0], nil
	case len(tasks) > 1:
		return history.Task{}, fmt.Errorf("%q begins the ID of several tasks; give more digits", prefix)
	case query.Prefix == "":
		return history.Task{}, ErrNoTasks
	}
	return history.Task{}, fmt.Errorf(`no task has the ID %q; "task-delta log" lists them`, prefix)
}

// Detail returns what a task changed. For a running task, see [Worktree.SoFar].
func (w *Worktree) Detail(id string) (history.Detail, error) { return w.history.Detail(id) }

// FirstFiles returns at most so many of a settled task's files, for showing while [Worktree.Detail] is read.
func (w *Worktree) FirstFiles(id string, most int) []patch.Change {
	return w.history.FirstFiles(id, most)
}

// SoFar takes a snapshot, and returns a running task as it would be if it settled now.
func (w *Worktree) SoFar(ctx context.Context, id string) (Settled, error) {
	release, err := w.holdObjects(ctx)
	if err != nil {
		return Settled{}, err
	}
	defer release()
	for _, journal := range w.history.RunningJournals() {
		if journal.Task.ID != id {
			continue
		}
		now, err := w.event(ctx)
		if err != nil {
			return Settled{}, err
		}
		if settled, err := w.workOut(ctx, journal, &now); !errors.Is(err, errJournalGone) {
			return settled, err
		}
	}
	return Settled{}, ErrNotRunning
}

// Patch returns one change's hunks.
func (w *Worktree) Patch(ctx context.Context, change patch.Change, options patch.Options) (patch.Patch, error) {
	return patch.Diff(ctx, w.repo, change, options)
}
