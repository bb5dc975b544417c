package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"task-delta/internal/history"
	"task-delta/internal/report"
	"task-delta/internal/task"
	"task-delta/snapshot/store"
)

// session carries out the lifecycle of one agent's session in one worktree. Each event comes in
// a process of its own, so the state is kept in a file, and a lock puts the events in order.
type session struct {
	storedState
	worktree  *task.Worktree
	agent, id string
	file      string
	lock      *flock.Flock
}

const stateVersion = 1

// storedState may be lost or damaged: the lifecycle then takes the next event for an orphan.
type storedState struct {
	Version int `json:"version"`
	state
	// Unsaid holds the summaries that wait for a reply which the user will see.
	Unsaid []string `json:"unsaid,omitempty"`
}

func openSession(ctx context.Context, worktree *task.Worktree, agent, id string) (*session, error) {
	folder := filepath.Join(worktree.Dir(), "hooks")
	s := &session{worktree: worktree, agent: agent, id: id, file: filepath.Join(folder, digest(id))}
	s.lock = flock.New(s.file+".lock", flock.SetPermissions(store.FilePerm))
	err := os.MkdirAll(folder, store.FolderPerm)
	if err == nil {
		_, err = s.lock.TryLockContext(ctx, history.LockRetry)
	}
	if err != nil {
		return nil, fmt.Errorf("opening the session's record: %w", err)
	}
	var stored storedState
	if content, err := os.ReadFile(s.file); err != nil {
		sweep(folder)
	} else if json.Unmarshal(content, &stored) == nil && stored.Version == stateVersion {
		s.storedState = stored
	}
	_, s.Running = worktree.Running(id)
	return s, nil
}

func (s *session) close() { _ = s.lock.Close() }

func (s *session) apply(ctx context.Context, e event, result *outcome) {
	var actions []action
	s.state, actions = s.next(e)
	var failure error
	for _, a := range actions {
		// ErrNotRunning follows a failed start, or a settle by hand.
		if err := s.perform(ctx, a, e.dir); failure == nil && !errors.Is(err, task.ErrNotRunning) {
			failure = err
		}
	}
	if !e.unseen {
		result.notes, s.Unsaid = append(result.notes, s.Unsaid...), nil
	}
	told := s.Failed
	if failure != nil {
		s.Failed = true
		_, s.Running = s.worktree.Running(s.id)
	}
	if err := s.save(); failure == nil && err != nil {
		failure, told = fmt.Errorf("saving the session's record: %w", err), e.kind != prompted
	}
	if failure != nil {
		result.err, result.quiet = failure, told
	}
}

// save writes in place, which costs a good deal less than a rename does on each tool call.
func (s *session) save() error {
	s.Version = stateVersion
	content, err := json.Marshal(s.storedState)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(s.file, os.O_WRONLY|os.O_CREATE, store.FilePerm)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Truncate(int64(len(content))), file.Close())
}

func (s *session) perform(ctx context.Context, a action, dir string) (err error) {
	doing := "recording a step"
	switch a.verb {
	case carryOn:
		if last, err := s.worktree.Tasks(history.Query{Session: s.id, Limit: 1}); err == nil && len(last) > 0 && last[0].ID == s.Task {
			a.prompt = last[0].Prompt
		}
		fallthrough
	case start:
		doing = "this task is not being recorded"
		var started task.Started
		started, err = s.worktree.Start(ctx, task.Start{Session: s.id, Agent: s.agent, Prompt: a.prompt, ReportsCalls: true})
		s.Task = started.ID
	case addPrompt:
		err = s.worktree.AddPrompt(ctx, s.id, a.prompt)
	case beginCall:
		if path := a.call.Path; path != "" {
			// A path outside the worktree stays as it is, and so matches no file in it.
			a.call.Path = cmp.Or(s.worktree.Relative(dir, path), path)
		}
		err = s.worktree.BeginCall(ctx, s.id, a.call)
	case checkpoint:
		err = s.worktree.Checkpoint(ctx, s.id)
	case endCall:
		err = s.worktree.EndCall(ctx, s.id, a.call.ID)
	case settle, settleInterrupted, closeAtLastStep:
		doing = "settling the task"
		var settled task.Settled
		settled, err = s.worktree.Settle(ctx, s.id, task.Ending{Interrupted: a.verb != settle, AtLastStep: a.verb == closeAtLastStep})
		if len(settled.Detail.Files) > 0 {
			s.Unsaid = append(s.Unsaid, summary(settled))
		}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = errTooSlow
	}
	if err != nil {
		return fmt.Errorf("%s: %w", doing, err)
	}
	return nil
}

func summary(settled task.Settled) string {
	parts := []string{report.TotalsOf(settled.Task).String()}
	for _, mark := range report.Marks(settled.Task) {
		parts = append(parts, mark.Name)
	}
	if count := len(settled.Detail.Uncovered); count > 0 {
		parts = append(parts, report.Quantity(count, "path")+" not covered")
	}
	return fmt.Sprintf("%s (%s show %s)", strings.Join(parts, ", "), programName, settled.Task.ID)
}
