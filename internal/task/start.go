package task

import (
	"cmp"
	"context"
	"errors"
	"time"

	"task-delta/internal/history"
)

// DefaultSession is the session of a task that names none.
const DefaultSession = "default"

// Start describes a task that is about to begin.
type Start struct {
	Session, Agent, Prompt string
	// ReportsCalls promises that every tool call will be reported, so that a change made between
	// calls is known not to be the agent's.
	ReportsCalls bool
}

// ErrNotRunning says that a session has no task to step or settle.
var ErrNotRunning = errors.New("no task is running")

// Start takes a task's baseline. A task that is still running in the session is closed as
// interrupted; [Started.Record] must then be called to work it out, which need not hold up the agent.
func (w *Worktree) Start(ctx context.Context, start Start) (Started, error) {
	start.Session = cmp.Or(start.Session, DefaultSession)
	return w.start(ctx, start, history.NewID(), false)
}

// noteMissed keeps undo from taking an older task for one that is about to run unrecorded.
func (w *Worktree) noteMissed(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if exists(w.repo.Dir) {
		_, _ = w.recordEnded(ctx) // they came first
		_ = w.history.AddMissed(ctx)
	}
}

// Started is a task whose baseline is taken.
type Started struct {
	history.Task
	worktree *Worktree
}

// Record puts into the log the earlier tasks that this start closed, and any that a killed process
// left ended. It returns those that changed something.
func (s Started) Record(ctx context.Context) ([]Settled, error) { return s.worktree.recordEnded(ctx) }

func (w *Worktree) start(ctx context.Context, start Start, id string, claimed bool) (Started, error) {
	opening := history.Opening{
		Task:         history.Task{ID: id, Session: history.SessionID(start.Session), Agent: start.Agent, Prompt: start.Prompt},
		ReportsCalls: start.ReportsCalls, Claimed: claimed,
	}
	w.repo.SweepLargeLeftovers()
	err := w.locked(ctx, func() (err error) {
		opening.Task.Started = time.Now()
		if opening.Head, err = w.repo.Head(ctx); err != nil {
			return err
		}
		opening.Baseline, err = w.captureBaseline(ctx)
		if err != nil {
			// Left running, the session's last task would later be taken for this one.
			if earlier := w.history.Running(keyOf(opening)); earlier != nil {
				err = errors.Join(err, w.close(context.WithoutCancel(ctx), earlier, history.Event{}, true))
			}
			return err
		}
		opening.Task.From = opening.Baseline.Tree
		w.repo.Pin()
		if opening.Task.Overlapping, err = w.meetRunning(ctx, opening); err != nil {
			return err
		}
		if err := w.history.AddPrompt(id, start.Prompt); err != nil {
			return err
		}
		_, err = w.history.Open(keyOf(opening), opening)
		return err
	})
	if err != nil {
		w.noteMissed(ctx)
	}
	return Started{opening.Task, w}, err
}

// keyOf returns the key of a task's journal. A session runs one task at a time, but for claimed ones.
func keyOf(opening history.Opening) string {
	if opening.Claimed {
		return "\x00" + opening.Task.ID
	}
	return opening.Task.Session
}

// A task that has shown no sign of life for this long is not counted as overlapping a new one.
const abandonedAfter = 2 * time.Hour

// meetRunning closes the tasks that a new one replaces, and marks those that it overlaps.
func (w *Worktree) meetRunning(ctx context.Context, opening history.Opening) (overlapping bool, err error) {
	for _, other := range w.history.RunningJournals() {
		switch {
		case keyOf(other.Opening) != keyOf(opening) && !w.orphaned(other):
			overlapping = overlapping || other.Claimed || time.Since(other.Active) < abandonedAfter
			err = other.Append(history.Event{At: opening.Task.Started, Overlapping: true})
		case other.ReportsCalls:
			err = w.close(ctx, other, history.Event{}, true)
		default:
			err = w.close(ctx, other, history.Event{At: opening.Task.Started, Snapshot: opening.Baseline}, true)
		}
		if err != nil {
			return false, err
		}
	}
	return overlapping, nil
}

// orphaned reports whether the process that was to settle a task has died.
func (w *Worktree) orphaned(journal *history.Journal) bool {
	if !journal.Claimed {
		return false
	}
	release, unclaimed := w.history.Claim(journal.Task.ID)
	if unclaimed {
		release()
	}
	return unclaimed
}

// Run records what work changes as one task, which may run beside others of its session.
// Work reports whether it was interrupted.
func (w *Worktree) Run(ctx context.Context, start Start, work func() (interrupted bool)) (Settled, error) {
	if err := w.locked(ctx, func() error { return nil }); err != nil {
		return Settled{}, err
	}
	id := history.NewID()
	release, ok := w.history.Claim(id)
	if !ok {
		return Settled{}, errors.New("cannot write the history; check the Git directory's free space and permissions")
	}
	defer release()
	start.Session = cmp.Or(start.Session, DefaultSession)
	started, err := w.start(ctx, start, id, true)
	if err != nil {
		return Settled{}, err
	}
	_, _ = started.Record(ctx) // what fails now is tried again later
	interrupted := work()

	ctx = context.WithoutCancel(ctx)
	journal, err := w.end(ctx, keyOf(history.Opening{Task: started.Task, Claimed: true}), Ending{Interrupted: interrupted}, nil)
	if err != nil {
		return Settled{}, err
	}
	return w.record(ctx, journal)
}

// Running returns the session's running task, without taking a snapshot.
func (w *Worktree) Running(session string) (history.Task, bool) {
	if journal := w.history.Running(cmp.Or(session, DefaultSession)); journal != nil {
		return journal.Task, true
	}
	return history.Task{}, false
}

// AddPrompt adds a prompt that was typed mid-task to the session's running task.
func (w *Worktree) AddPrompt(ctx context.Context, session, prompt string) error {
	return w.withRunning(ctx, session, func(journal *history.Journal) error {
		return w.history.AddPrompt(journal.Task.ID, prompt)
	})
}

func (w *Worktree) withRunning(ctx context.Context, key string, do func(*history.Journal) error) error {
	return w.locked(ctx, func() error {
		journal := w.history.Running(cmp.Or(key, DefaultSession))
		if journal == nil {
			return ErrNotRunning
		}
		return do(journal)
	})
}
