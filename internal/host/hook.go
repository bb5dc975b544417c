package host

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"task-delta/internal/task"
	"task-delta/snapshot/store"
)

// A payload repeats the content of a written file, so it can be large.
const largestPayload = 128 << 20

// Hook answers one call from an agent.
type Hook struct {
	// Agent is the caller's name, and Dir the folder to use if the payload names none.
	Agent, Dir string
	Options    task.Options
	// Problem is a mistake that does not stop the work, and is shown with each prompt.
	Problem error
}

// outcome is what a hook call has to tell.
type outcome struct {
	notes []string
	err   error
	// quiet keeps a failure from a user who has been told already. It is still logged.
	quiet bool
}

// Answer reads one payload, acts on it, and writes the reply, if there is anything to say.
// It returns before the agent gives up on it, and a failure is only ever a message to the user.
func (h Hook) Answer(ctx context.Context, stdin io.Reader, stdout io.Writer) {
	began := time.Now()
	agent, err := Find(h.Agent)
	if err != nil || agent.decode == nil {
		h.Refuse(stdout, fmt.Errorf("there is no hook for %q; name claude, codex, gemini or opencode", h.Agent))
		return
	}
	e, err := within(ctx, began, usualLimit, func(context.Context) (event, error) { return agent.read(stdin) })
	if err != nil {
		h.Refuse(stdout, fmt.Errorf("reading the event from %s: %w", agent.Title, err))
		return
	}
	if e.kind == ignored {
		return
	}
	e.dir, e.session = cmp.Or(e.dir, h.Dir), cmp.Or(e.session, agent.Name)
	h.Agent, h.Dir = agent.Name, e.dir
	result, err := within(ctx, began, e.limit, func(ctx context.Context) (outcome, error) { return h.handle(ctx, e), nil })
	if e.kind == prompted {
		err = cmp.Or(err, result.err, h.Problem)
	}
	result.err = cmp.Or(err, result.err)
	h.reply(stdout, result)
}

// Refuse reports a failure that leaves nothing to act on.
func (h Hook) Refuse(stdout io.Writer, cause error) { h.reply(stdout, outcome{err: cause}) }

func (h Hook) reply(stdout io.Writer, result outcome) {
	if result.err != nil {
		logFailure(h.Agent, h.Dir, result.err)
		if !result.quiet {
			const longestMessage = 400
			result.notes = append(result.notes, fmt.Sprintf(`%s: %s (see "%[1]s doctor")`, programName, brief(result.err.Error(), longestMessage)))
		}
	}
	if len(result.notes) == 0 {
		return
	}
	wrap := systemMessage
	if agent, err := Find(h.Agent); err == nil && agent.reply != nil {
		wrap = agent.reply
	}
	_ = json.NewEncoder(stdout).Encode(wrap(strings.Join(result.notes, "\n")))
}

func (a Agent) read(stdin io.Reader) (event, error) {
	payload, err := io.ReadAll(io.LimitReader(stdin, largestPayload+1))
	if err != nil {
		return event{}, err
	}
	if len(payload) > largestPayload {
		return event{}, fmt.Errorf("it is over %d MiB", largestPayload>>20)
	}
	return a.decode(bytes.TrimPrefix(payload, []byte("\ufeff")))
}

// within runs work that may panic, or hang where no context reaches. The work is cancelled first,
// so that it can leave things tidy, and is left behind just short of the agent's limit.
func within[T any](ctx context.Context, began time.Time, limit time.Duration, work func(context.Context) (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	ctx, cancel := context.WithDeadline(ctx, began.Add(limit*8/10))
	defer cancel()
	done := make(chan result, 1)
	go func() {
		var r result
		defer func() {
			if cause := recover(); cause != nil {
				r.err = fmt.Errorf("internal error: %v", cause)
			}
			done <- r
		}()
		r.value, r.err = work(ctx)
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-time.After(time.Until(began.Add(limit * 9 / 10))):
		var nothing T
		return nothing, errTooSlow
	}
}

var errTooSlow = errors.New("gave up, so as not to hold up the agent")

// handle takes an event to the worktree of its folder, and to any other in which the session has
// a task running: agents change folder in mid-task, and send sub-agents to worktrees of their own.
func (h Hook) handle(ctx context.Context, e event) outcome {
	var result outcome
	trail := trailOf(e.session)
	others := trail.roots()
	root, err := h.visit(ctx, e.dir, e, trail, &result)
	for _, other := range others {
		if other == root || e.kind == callBegan && !inside(other, e.dir) && !inside(other, e.call.Path) {
			continue
		}
		if _, err := h.visit(ctx, other, e, trail, &result); err != nil {
			trail.mark(other, false)
		}
	}

	switch atBoundary := e.kind == prompted || e.kind == finished; {
	case errors.Is(err, store.ErrNotRepository):
		if atBoundary && len(others) == 0 && trail.firstTimeOutside() {
			result.notes = append(result.notes, programName+`: not in a Git repository, so no task is recorded; "git init" makes one`)
		}
	case err != nil && result.err == nil:
		// With no store in which to note that the user has been told, each prompt tells them once.
		result.err, result.quiet = err, e.kind != prompted
	}
	return result
}

// visit takes an event to one worktree, and returns its root. It fails only if it cannot get there.
func (h Hook) visit(ctx context.Context, dir string, e event, trail trail, result *outcome) (root string, err error) {
	worktree, err := task.Open(ctx, dir, h.Options)
	if err != nil {
		return "", err
	}
	defer worktree.Close()
	if worktree.Root() == "" {
		return "", store.ErrNotRepository
	}
	s, err := openSession(ctx, worktree, h.Agent, e.session)
	if err != nil {
		return worktree.Root(), err
	}
	defer s.close()
	s.apply(ctx, e, result)
	if e.kind == prompted && result.err == nil {
		result.err = worktree.CheckInterrupted(ctx)
	}
	trail.mark(worktree.Root(), s.Running)
	return worktree.Root(), nil
}

func inside(root, path string) bool {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	relative, err := filepath.Rel(root, path)
	return err == nil && filepath.IsLocal(relative)
}
