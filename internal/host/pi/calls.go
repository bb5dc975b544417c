package pi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"task-delta/internal/history"
	"task-delta/internal/task"
	"task-delta/overlay/text"
	"task-delta/patch"
)

const (
	toolEdit     = "edit"
	toolWrite    = "write"
	toolCodemode = "codemode"
)

func changesOneFile(tool string) bool { return tool == toolEdit || tool == toolWrite }

// changesNothing lists the tools that need no snapshot. A script changes files only through other tools.
func changesNothing(tool string) bool {
	return slices.Contains([]string{"read", "grep", "find", "ls", toolCodemode, planTool}, tool)
}

// toolEvent is any of Pi's events about one tool call.
type toolEvent struct {
	ID, Parent, Tool string
	Input            json.RawMessage
	Failed           bool
}

// outcome is the reply to a toolEvent.
type outcome struct {
	Result *refusal `json:"result,omitempty"`
	// Input replaces some of the call's arguments.
	Input object `json:"input,omitempty"`
	// Details are stored with the result and hidden from the model. Note is added to what the model reads.
	Details object `json:"details,omitempty"`
	Note    string `json:"note,omitempty"`
}

type refusal struct {
	Block     bool   `json:"block"`
	Reason    string `json:"reason"`
	Terminate bool   `json:"terminate,omitempty"`
}

// call is a tool call from its announcement to its end.
type call struct {
	history.Call
	// root is the model's own call that led to this one, or this one itself.
	root  *call
	order int
	// file is the absolute path that an edit or a write names, and before what it held.
	file   string
	before content
	// note tells the model that the user edited the proposal.
	note    string
	stepped bool

	// The rest is guarded by the session's mutex.
	underWay bool
	notes    []string
	script   scriptChanges
}

func (c *call) inScript() bool { return c != c.root && c.root.Tool == toolCodemode }

func (s *session) beforeCall(ctx context.Context, event toolEvent) (any, error) {
	if s.state().Denied != "" {
		return stop("Not run: the user denied an earlier change."), nil
	}
	c := s.register(event)
	worktree := s.recording(ctx)
	if state := s.state(); worktree != nil && !state.Marked {
		s.appendEntry(startEntry, summary{Version: entryVersion, Task: state.Task})
		s.keep(func(state *kept) { state.Marked = true })
	}
	if changesNothing(c.Tool) {
		return nil, nil
	}

	var decided outcome
	var input struct{ Path, Command string }
	_ = json.Unmarshal(event.Input, &input) // Another extension's tool may take anything.
	c.Label = label(input.Command)
	if changesOneFile(c.Tool) {
		// Only Pi knows which file a path means. With nothing to replace, it finds that and stops.
		located, err := s.rehearse(ctx, c.Tool, object{"path": input.Path, "content": "", "edits": []object{replacement("", "")}})
		if err != nil {
			return nil, err
		}
		c.file = located.Path
		if decided, err = s.gate(ctx, c, event.Input); err != nil || decided.Result != nil {
			return decided, err
		}
		if c.inScript() {
			c.before = readContent(c.file, readLimit(c.Tool))
		}
	} else {
		s.setUnderWay(c, true)
	}

	if worktree != nil && c.file != "" {
		if c.Path = worktree.Relative(s.dir, realPath(c.file)); c.Path == "" {
			return decided, nil
		}
	}
	if worktree != nil {
		c.stepped = s.step(ctx, func(ctx context.Context) error { return worktree.BeginCall(ctx, s.Session, c.Call) })
	}
	return decided, nil
}

func (s *session) register(event toolEvent) *call {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.callsBegun++
	c := &call{Call: history.Call{ID: event.ID, Parent: event.Parent, Tool: event.Tool}, order: s.callsBegun}
	c.root, c.script = c, scriptChanges{Version: entryVersion, Call: c.ID}
	if parent := s.calls[c.Parent]; parent != nil {
		c.root = parent.root
	}
	s.calls[c.ID] = c
	return c
}

func (s *session) setUnderWay(c *call, underWay bool) (was bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	was, c.underWay = c.underWay, underWay
	return was
}

// awaitsWrite reports whether a change to a file was let through and has not ended.
// Only another extension's edit or write, which Pi runs in parallel, gets that far.
func (s *session) awaitsWrite(file string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.calls {
		if c.underWay && c.file != "" && realPath(c.file) == realPath(file) {
			return true
		}
	}
	return false
}

// step takes a snapshot around a call. After one has timed out, the task's other calls do not wait for theirs.
func (s *session) step(ctx context.Context, take func(context.Context) error) bool {
	if s.state().Failed {
		return false
	}
	_, err := bounded(ctx, func(ctx context.Context) (any, error) { return nil, take(ctx) })
	if errors.Is(err, context.DeadlineExceeded) {
		s.keep(func(state *kept) { state.Failed = true })
	}
	if err != nil && ctx.Err() == nil {
		s.warnOnce(fmt.Errorf("a tool call's changes could not be told apart: %w", err))
	}
	return err == nil
}

func (s *session) lookUp(id string) *call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls[id]
}

// afterCall comes before the next edit or write starts, but not for a call that was blocked.
func (s *session) afterCall(ctx context.Context, event toolEvent) (any, error) {
	c := s.lookUp(event.ID)
	if c == nil {
		// It began under a process that has died since.
		c = s.register(event)
		c.stepped = !changesNothing(c.Tool)
		s.setUnderWay(c, true)
	}
	s.finish(ctx, c, event.Failed)

	s.mu.Lock()
	defer s.mu.Unlock()
	result := outcome{Note: strings.Join(c.notes, "\n\n")}
	if len(c.script.Changes) > 0 {
		result.Details = object{"taskDelta": encode(c.script)}
	}
	return result, nil
}

// closeCall comes last for every call, with the status that other extensions have left it.
func (s *session) closeCall(ctx context.Context, event toolEvent) (any, error) {
	if s.state().Denied == event.ID {
		// Any sooner, and Pi would replace the reason with "Operation aborted".
		s.pi.tell("abort", nil)
	}
	c := s.lookUp(event.ID)
	if c == nil {
		return nil, nil
	}
	s.finish(ctx, c, event.Failed)

	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.calls, c.ID)
	if event.Failed {
		c.root.script.markFailed(c.ID)
	}
	if script := c.script; s.PiG && len(script.Changes) > 0 {
		const columns = 100
		script.Text = strings.Join(view{Width: columns}.labelledChanges(script), "\n")
		s.appendEntry(changesEntry, script)
	}
	return nil, nil
}

func (s *session) finish(ctx context.Context, c *call, failed bool) {
	if !s.setUnderWay(c, false) {
		return
	}
	worktree := s.recording(ctx)
	stepped := c.stepped && worktree != nil && s.step(ctx, func(ctx context.Context) error { return worktree.EndCall(ctx, s.Session, c.ID) })

	var changes []fileChange
	unlisted := 0
	switch {
	case c.inScript() && c.file != "":
		change := fileChange{Call: c.ID, Tool: c.Tool, Path: s.name(c.file), order: c.order}
		if after := readContent(c.file, readLimit(c.Tool)); !failed || !after.equal(c.before) {
			change.compare(ctx, c.before, after)
			changes = append(changes, change)
		}
	case c.inScript() && stepped:
		var err error
		if changes, unlisted, err = s.stepChanges(ctx, worktree, c); err != nil {
			s.warnOnce(fmt.Errorf("a command's changes cannot be shown: %w", err))
		}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if c.note != "" && !failed {
		c.root.notes = append(c.root.notes, c.note)
	}
	c.root.script.Unlisted += unlisted
	for _, change := range changes {
		c.root.script.add(change)
	}
}

// stepChanges returns what a shell command changed, which only the snapshots around it can tell.
func (s *session) stepChanges(ctx context.Context, worktree *task.Worktree, c *call) (changes []fileChange, unlisted int, err error) {
	ctx, cancel := context.WithTimeout(ctx, captureLimit)
	defer cancel()
	steps, err := worktree.CallSteps(ctx, s.Session, func(other history.Call) bool { return other.ID == c.ID })
	if err != nil || len(steps) == 0 {
		return nil, 0, err
	}
	step := steps[len(steps)-1]
	for _, file := range step.Files[:min(len(step.Files), maxListed)] {
		change := fileChange{Call: c.ID, Tool: c.Tool, Path: text.Sanitize(file.Path), Notice: file.Note(), order: c.order}
		if mark := map[patch.Status]string{patch.Added: "new", patch.Deleted: "deleted"}[file.Status()]; mark != "" {
			change.Marks = append(change.Marks, mark)
		}
		if step.Shared {
			change.Marks = append(change.Marks, "shared")
		}
		change.setPatch(worktree.Patch(ctx, file, diffOptions()))
		changes = append(changes, change)
	}
	return changes, len(step.Files) - len(changes), nil
}

// liveChanges returns what a running script has changed so far.
func (s *session) liveChanges(id string) json.RawMessage {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.calls[id]; c != nil {
		return encode(c.script)
	}
	return encode(scriptChanges{})
}
