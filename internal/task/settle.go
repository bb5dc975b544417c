package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"task-delta/internal/history"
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
	if isLoss(err) {
		return Settled{}, errors.Join(fmt.Errorf("task %s cannot be recorded, though your files are as it left them: %w", journal.Task.ID, err), journal.Remove(false))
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
	w.unpinIfIdle(ctx)
	w.pruneIfDue()
	return settled, nil
}

func (w *Worktree) unpinIfIdle(ctx context.Context) {
	if unlock, err := w.history.Lock(ctx); err == nil {
		defer unlock()
		if len(w.history.RunningJournals())+len(w.history.EndedJournals()) == 0 {
			w.repo.Unpin()
		}
	}
}
