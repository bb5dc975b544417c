package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"task-delta/internal/history"
	"task-delta/snapshot/store"
)

// Ending says how a task ends.
type Ending struct {
	Interrupted bool
	// AtLastStep takes no new snapshot, for a task whose end was never reported: what changed
	// since its last tool call is not the agent's.
	AtLastStep bool
}

// Settled is a task that has been worked out. If it changed no file, it is not in the log.
type Settled struct {
	Task   history.Task
	Detail history.Detail
}

// Settle ends the session's task and records it.
func (w *Worktree) Settle(ctx context.Context, session string, ending Ending) (Settled, error) {
	ended, err := w.End(ctx, session, ending)
	if err == nil {
		return ended.Record(ctx)
	}
	if errors.Is(err, ErrNotRunning) {
		// An earlier settle may have been killed half-way.
		recovered, recoveryErr := w.recordEnded(ctx)
		for _, settled := range slices.Backward(recovered) {
			if settled.Task.Session == cmp.Or(session, DefaultSession) {
				return settled, nil
			}
		}
		err = cmp.Or(recoveryErr, err)
	}
	return Settled{}, err
}

// Ended is a task whose last snapshot is taken.
type Ended struct {
	ID       string
	worktree *Worktree
	journal  *history.Journal
	release  func()
}

// End is the quick half of [Worktree.Settle]. The next task can start as soon as it returns.
func (w *Worktree) End(ctx context.Context, session string, ending Ending) (*Ended, error) {
	ended := &Ended{worktree: w, release: func() {}}
	journal, err := w.end(ctx, session, ending, func(id string) {
		if release, ok := w.history.Claim(id); ok {
			ended.release = release
		}
	})
	if err != nil {
		ended.release()
		return nil, err
	}
	ended.ID, ended.journal = journal.Task.ID, journal
	return ended, nil
}

// Record works out what the task changed, and puts it into the log.
func (e *Ended) Record(ctx context.Context) (Settled, error) {
	defer e.release()
	_, _ = e.worktree.recordEnded(ctx) // earlier tasks come first; what fails now is tried again later
	return e.worktree.record(ctx, e.journal)
}

func (w *Worktree) end(ctx context.Context, key string, ending Ending, claim func(id string)) (ended *history.Journal, err error) {
	err = w.withRunning(ctx, key, func(journal *history.Journal) (err error) {
		var last history.Event
		if !ending.AtLastStep {
			if last, err = w.event(ctx); err != nil {
				return err
			}
		}
		if ended = journal; claim != nil {
			claim(journal.Task.ID)
		}
		return w.close(ctx, journal, last, ending.Interrupted || ending.AtLastStep)
	})
	return ended, err
}

// event returns an event with a snapshot of this moment.
func (w *Worktree) event(ctx context.Context) (history.Event, error) {
	now := time.Now()
	current, err := w.capture(ctx)
	w.repo.Pin()
	return history.Event{At: now, Snapshot: current}, err
}

// close ends a journal with a last event, or at its last step if that event has no snapshot.
func (w *Worktree) close(ctx context.Context, journal *history.Journal, last history.Event, interrupted bool) error {
	last.Close = &history.Closing{Interrupted: interrupted}
	head, err := w.repo.Head(ctx)
	if err == nil && head != journal.Head && !head.IsZero() {
		last.Close.Head, err = w.repo.HeadVisits(ctx, journal.Head, journal.Task.Started)
	}
	if err == nil {
		err = journal.Append(last)
	}
	if err != nil {
		return err
	}
	return journal.End()
}

// recordEnded records, oldest first, the ended tasks for which no live process answers.
func (w *Worktree) recordEnded(ctx context.Context) (recorded []Settled, failures error) {
	if err := store.CheckFormat(w.repo.Dir); err != nil {
		return nil, err
	}
	for _, journal := range slices.Backward(w.history.EndedJournals()) {
		release, ok := w.history.Claim(journal.Task.ID)
		if !ok {
			continue
		}
		settled, err := w.recordOnce(ctx, journal)
		release()
		if failures = errors.Join(failures, err); len(settled.Detail.Files) > 0 {
			recorded = append(recorded, settled)
		}
	}
	return recorded, failures
}

// recordOnce allows for a process that was killed just after it wrote the log, or has just finished.
func (w *Worktree) recordOnce(ctx context.Context, journal *history.Journal) (Settled, error) {
	if _, err := w.history.Detail(journal.Task.ID); err == nil {
		if logged, err := w.history.Tasks(history.Query{IDs: []string{journal.Task.ID}}); err != nil || len(logged) > 0 {
			return Settled{}, cmp.Or(err, journal.Remove(true))
		}
	}
	settled, err := w.record(ctx, journal)
	if errors.Is(err, errJournalGone) {
		err = nil
	}
	return settled, err
}

func (w *Worktree) record(ctx context.Context, journal *history.Journal) (Settled, error) {
	release, err := w.holdObjects(ctx)
	if err != nil {
		return Settled{}, err
	}
	defer release()
	settled, err := w.workOut(ctx, journal, nil)
	if store.IsLoss(err) {
		// What was lost may be in the repository too, or come back with a snapshot.
		if _, err = w.capture(ctx); err == nil {
			settled, err = w.workOut(ctx, journal, nil)
		}
	}
	if store.IsLoss(err) {
		lost := fmt.Errorf("task %s cannot be recorded, as a snapshot of it was lost from the store; your files are as it left them, and the next task starts afresh", journal.Task.ID)
		return Settled{}, errors.Join(lost, w.history.AddMissed(ctx), journal.Remove(false))
	}
	if err == nil && settled.Task.Running() {
		// The journal's last line is damaged, so the task ends at its last step.
		settled.Task.Settled, settled.Task.Interrupted = journal.Active, true
	}
	changed := len(settled.Detail.Files) > 0
	if err == nil && changed {
		if err = w.keep(ctx, settled.Detail); err == nil {
			err = w.history.Add(ctx, settled.Task, settled.Detail)
		}
	}
	if err == nil {
		err = journal.Remove(changed)
	}
	if err != nil {
		return Settled{}, err
	}
	w.unpin(ctx)
	w.pruneIfDue()
	return settled, nil
}

// unpin lets go of the packs that only tasks that are over needed.
func (w *Worktree) unpin(ctx context.Context) {
	unlock, err := w.history.Lock(ctx)
	if err != nil {
		return
	}
	defer unlock()
	if journals, _, err := w.history.Journals(); err == nil {
		var running []string
		for _, journal := range journals {
			running = append(running, journal.Task.ID)
		}
		w.repo.Unpin(running)
	}
}
