package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"task-delta/internal/history"
	"task-delta/snapshot"
	"task-delta/snapshot/restore"
	"task-delta/snapshot/store"
)

// Pruning says which settled tasks lose their content.
type Pruning struct {
	// OlderThan and MaxSize, unless zero, pick the oldest tasks. They spare the newest, and those of a recent undo.
	OlderThan time.Duration
	MaxSize   int64
	// StepsSize, unless zero, bounds the versions of files that running tasks have only passed through.
	StepsSize int64
	// Named, unless nil, picks tasks whatever their age, with the undos that concern only them.
	Named  func(history.Task) bool
	DryRun bool
	// Turn, unless zero, replaces usualTurn.
	Turn time.Duration

	// spared is a snapshot whose objects stay.
	spared snapshot.Snapshot
}

// Retention returns the pruning that the settings ask for.
func (w *Worktree) Retention() Pruning {
	chosen := w.options.Settings
	return Pruning{OlderThan: time.Duration(chosen.RetentionDays) * day, MaxSize: chosen.RetentionSize, StepsSize: chosen.RetentionSize / 2}
}

const day = 24 * time.Hour

// Pruned is what a pruning removed, or in a dry run would remove.
type Pruned struct {
	// Tasks are those that expired, newest first.
	Tasks []history.Task
	Bytes int64
}

// Prune removes the content, prompts and explanations of tasks, and whatever else nothing needs.
// It only deletes, so it works on a full disk, and a kill at any point leaves every other task whole.
func (w *Worktree) Prune(ctx context.Context, pruning Pruning) (Pruned, error) {
	if err := store.CheckFormat(w.repo.Dir); err != nil || !exists(w.repo.Dir) {
		return Pruned{}, err
	}
	if !pruning.DryRun {
		unlock, err := w.history.LockPruning(ctx)
		if err != nil {
			return Pruned{}, err
		}
		defer unlock()
		w.notePruning()
		w.closeAbandoned(ctx)
	}

	// Most of the reading is done before the lock is taken, since agents wait for that.
	census := newCensus(w)
	doomed, err := census.judge(ctx, pruning)
	if err == nil && !pruning.DryRun {
		doomed, err = w.removeDoomed(ctx, census, pruning)
	}
	if err != nil {
		return Pruned{}, fmt.Errorf("pruning: %w", err)
	}
	return Pruned{doomed.tasks, doomed.bytes}, nil
}

// removeDoomed takes away what refers to an object before the object itself.
func (w *Worktree) removeDoomed(ctx context.Context, census *census, pruning Pruning) (doomed, error) {
	lock := w.repo.ObjectsLock()
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, history.LockRetry); err != nil {
		return doomed{}, err
	}
	doomed, err := census.judge(ctx, pruning)
	if err != nil {
		return doomed, err
	}
	for _, task := range slices.Backward(doomed.tasks) {
		if err := w.history.Expire(task.ID); err != nil {
			return doomed, err
		}
	}
	for _, undo := range doomed.undos {
		if err := restore.New(w.repo, nil).Forget(undo.ID); err != nil {
			return doomed, err
		}
	}
	if err := history.RemoveAll(doomed.leftovers); err != nil {
		return doomed, err
	}
	if err := w.removeInTurns(ctx, lock, census, pruning, doomed.objects); err != nil {
		return doomed, err
	}

	w.history.SweepClaims()
	for _, task := range slices.Concat(doomed.tasks, doomed.unstripped) {
		if err := w.history.Strip(task.ID); err != nil {
			return doomed, err
		}
	}
	return doomed, nil
}

// usualTurn is the longest that deleting keeps an agent waiting, but for the file in hand.
const usualTurn = 200 * time.Millisecond

// removeInTurns is called with the lock, and lets go of it between turns and at the end.
func (w *Worktree) removeInTurns(ctx context.Context, lock *flock.Flock, census *census, pruning Pruning, objects []store.ID) error {
	for {
		left, err := w.repo.RemoveObjects(objects, cmp.Or(pruning.Turn, usualTurn))
		if err = errors.Join(err, lock.Unlock()); err != nil || len(left) == 0 {
			return err
		}
		time.Sleep(5 * history.LockRetry)
		if _, err := lock.TryLockContext(ctx, history.LockRetry); err != nil {
			return err
		}
		// A snapshot that was taken meanwhile may need some of them again.
		again, err := census.judge(ctx, pruning)
		if err != nil {
			return err
		}
		still := make(map[store.ID]bool, len(again.objects))
		for _, id := range again.objects {
			still[id] = true
		}
		objects = slices.DeleteFunc(left, func(id store.ID) bool { return !still[id] })
	}
}

// closeAbandoned records the tasks whose agents never came back, which would hold their objects for ever.
func (w *Worktree) closeAbandoned(ctx context.Context) {
	abandoned := func(journal *history.Journal) bool {
		// Only an agent's task has steps at which it can be closed. Any other would be lost.
		patience := 7 * day
		if !journal.ReportsCalls {
			patience = max(patience, w.Retention().OlderThan)
		}
		return time.Since(journal.Active) > patience && (!journal.Claimed || w.orphaned(journal))
	}
	// What fails here is tried again by the next start or prune.
	if slices.ContainsFunc(w.history.RunningJournals(), abandoned) {
		_ = w.locked(ctx, func() error {
			for _, journal := range w.history.RunningJournals() {
				if abandoned(journal) {
					_ = w.close(ctx, journal, history.Event{}, true)
				}
			}
			return nil
		})
	}
	_, _ = w.recordEnded(ctx)
	w.unpin(ctx)
}
