package pi

import (
	"context"
	"errors"
	"fmt"
	"time"

	"task-delta/internal/report"
	"task-delta/internal/review"
	"task-delta/internal/task"
	"task-delta/overlay"
	"task-delta/settings"
	"task-delta/snapshot/store"
)

// captureLimit is the longest that the agent waits for a snapshot.
const captureLimit = 30 * time.Second

// open returns the worktree. A failure is not remembered, since the user may yet run "git init".
func (s *session) open(ctx context.Context) (*task.Worktree, error) {
	s.opening.Lock()
	defer s.opening.Unlock()
	if opened := s.worktree.Load(); opened != nil {
		return opened, nil
	}
	opened, err := bounded(ctx, s.openWorktree)
	if errors.Is(err, store.ErrNotRepository) {
		// The command line's advice names a flag that Pi does not have.
		err = fmt.Errorf(`%s is %w; run "git init" there`, s.dir, store.ErrNotRepository)
	}
	s.worktree.Store(opened)
	return opened, err
}

// bounded gives up on work after captureLimit, even if it is stuck in a system call.
func bounded[Result any](ctx context.Context, work func(context.Context) (Result, error)) (result Result, err error) {
	ctx, cancel := context.WithTimeout(ctx, captureLimit)
	defer cancel()
	var finished Result
	done := make(chan error, 1)
	go func() {
		done <- guard(func() (err error) {
			finished, err = work(ctx)
			return err
		})
	}()
	select {
	case err = <-done:
		return finished, err
	case <-ctx.Done():
		return result, fmt.Errorf("no snapshot after %v: %w", captureLimit, ctx.Err())
	}
}

func (s *session) warnNotRecording(err error) {
	if !errors.Is(err, context.Canceled) {
		s.warnOnce(fmt.Errorf("changes are not being recorded: %w", err))
	}
}

// warmUp uses the time in which the user types the first prompt.
func (s *session) warmUp(ctx context.Context, _ struct{}) (any, error) {
	s.config()
	worktree, err := s.open(ctx)
	if err != nil {
		s.warnNotRecording(err)
		return nil, nil
	}
	if _, err := settings.Load(); err != nil {
		s.warn(err)
	}
	if err := worktree.CheckInterrupted(ctx); err != nil {
		s.warn(err)
	}
	_, _ = worktree.Probe(ctx) // the first task's snapshot reports any failure
	return nil, nil
}

// announce comes once per task, while agent_start repeats for each retry and follow-up.
func (s *session) announce(ctx context.Context, event struct{ Prompt string }) (any, error) {
	s.keep(func(state *kept) { state.running = running{Prompt: event.Prompt} })
	return nil, s.prepareTools(ctx)
}

// begin lets the model start while the baseline is taken. Tools wait for it in [session.recording].
func (s *session) begin(context.Context, struct{}) (any, error) {
	s.keep(func(state *kept) { state.Begun, state.FilesAt = true, nil })
	if s.Mode == modeTUI {
		s.pi.tell("widget", nil)
	}
	s.takeBaseline()
	return nil, nil
}

// takeBaseline starts on the baseline, if the task lacks one, and returns a channel that closes when that is over.
func (s *session) takeBaseline() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if state := s.Kept; !isClosed(s.baseline) || !state.Begun || state.Failed || state.Task != "" {
		return s.baseline
	}
	done, start := make(chan struct{}), task.Start{Session: s.Session, Agent: "pi", Prompt: s.Kept.Prompt, ReportsCalls: true}
	s.baseline = done
	go func() {
		defer close(done)
		started, err := bounded(s.lifetime, func(ctx context.Context) (task.Started, error) {
			worktree, err := s.open(ctx)
			if err != nil {
				return task.Started{}, err
			}
			return worktree.Start(ctx, start)
		})
		if err != nil {
			s.warnNotRecording(err)
			s.keep(func(state *kept) { state.Failed = true })
			return
		}
		s.keep(func(state *kept) { state.Task, state.Prompt = started.ID, "" })
		s.inBackground(func(ctx context.Context) error {
			_, err := started.Record(ctx)
			return err
		})
	}()
	return done
}

// recording waits for the baseline, and returns the worktree if the task has one.
func (s *session) recording(ctx context.Context) *task.Worktree {
	if wait(ctx, s.takeBaseline()) != nil || s.state().Task == "" {
		return nil
	}
	worktree, err := s.open(ctx)
	if err != nil {
		s.warnNotRecording(err)
	}
	return worktree
}

func (s *session) settle(ctx context.Context, event struct{ Leaf string }) (any, error) {
	return nil, s.end(ctx, task.Ending{}, event.Leaf)
}

// end returns once the last snapshot is taken, so that the next task need not wait for the patches.
func (s *session) end(ctx context.Context, ending task.Ending, leaf string) error {
	worktree := s.recording(ctx)
	state := s.state()
	defer s.keep(func(state *kept) { state.running = running{} })
	s.mu.Lock()
	clear(s.calls)
	s.mu.Unlock()
	if worktree == nil {
		return nil
	}
	ended, err := bounded(ctx, func(ctx context.Context) (*task.Ended, error) {
		return worktree.End(ctx, s.Session, ending)
	})
	if err != nil {
		return fmt.Errorf("this task's changes were not recorded: %w", err)
	}
	s.inBackground(func(ctx context.Context) error {
		settled, err := ended.Record(ctx)
		if err != nil {
			return fmt.Errorf("this task's changes were not recorded: %w", err)
		}
		var record review.Record
		if state.WasGated && len(settled.Detail.Files) > 0 {
			record = review.Record{Plan: state.Plan, Unreviewed: s.unreviewed(settled.Detail, state.Ungated)}
			err = worktree.SaveGateRecord(settled.Task.ID, record)
		}
		s.summarize(settled, len(record.Unreviewed), leaf)
		return err
	})
	return nil
}

func (s *session) summarize(settled task.Settled, unreviewed int, leaf string) {
	if uncovered := settled.Detail.Uncovered; len(settled.Detail.Files) == 0 {
		if len(uncovered) > 0 {
			s.warnOnce(fmt.Errorf("changes to %s are not recorded: %s", uncovered[0].Path, uncovered[0].Reason))
		}
		return
	}
	line := report.TotalsOf(settled.Task).String()
	for _, mark := range report.Marks(settled.Task) {
		line += " · " + mark.Name
	}
	if count := len(settled.Detail.Uncovered); count > 0 {
		line += fmt.Sprintf(" · %d not covered", count)
	}
	if unreviewed > 0 {
		line += fmt.Sprintf(" · %d unreviewed", unreviewed)
	}
	s.appendEntry(summaryEntry, summary{entryVersion, settled.Task.ID, line + " (F6 for details)", leaf})
	s.eachScreen((*overlay.Headless).Refresh)
}

// inBackground runs work after all earlier such work.
func (s *session) inBackground(work func(context.Context) error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	earlier, done := s.recorded, make(chan struct{})
	s.recorded = done
	go func() {
		defer close(done)
		<-earlier
		if err := guard(func() error { return work(s.lifetime) }); err != nil {
			s.warn(err)
		}
	}()
}

// awaitRecords holds Pi back from leaving a branch before its summaries are on it.
func (s *session) awaitRecords(ctx context.Context, _ struct{}) (any, error) {
	s.mu.Lock()
	recorded := s.recorded
	s.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, captureLimit)
	defer cancel()
	return nil, wait(ctx, recorded)
}

func (s *session) shutDown(ctx context.Context, _ struct{}) (any, error) {
	endErr := s.end(ctx, task.Ending{Interrupted: true}, "")
	_, err := s.awaitRecords(ctx, struct{}{})
	return nil, errors.Join(endErr, err)
}

func wait(ctx context.Context, done <-chan struct{}) error {
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}
