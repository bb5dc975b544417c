package pi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"sync"
	"sync/atomic"

	"task-delta/internal/review"
	"task-delta/internal/task"
	"task-delta/overlay/text"
)

const modeTUI = "tui"

type object = map[string]any

// hello is the shim's first call.
type hello struct {
	Version, Session, Mode string
	// AgentDir holds Pi's settings, and Folder the shim.
	AgentDir, Folder string
	PiG              bool
	Kept             kept
}

// kept is the state that outlives this process: the shim holds a copy, and gives it to the next one.
type kept struct {
	// Gated is the one field that the shim reads: with it set, no answer means no edit.
	Gated       bool `json:"gated"`
	PlanOffered bool
	// FilesAt is the leaf that the files match, while the user has moved away from it without them.
	FilesAt *string
	running
}

// running is the state of the current task.
type running struct {
	// Prompt is held until the baseline is taken.
	Prompt string
	// Begun is set from Pi's start of the task. Task is set once it has a baseline, and Failed if it gets none.
	Begun, Failed bool
	Task          string
	Marked        bool

	WasGated, RestApproved bool
	Plan                   *review.Plan
	// Ungated lists the edits and writes that came while the gate was off.
	Ungated []string
	// Denied is the call that the user denied.
	Denied string
}

// session is one Pi session.
type session struct {
	hello
	pi  *conn
	dir string
	// lifetime is for work that goes on after a reply.
	lifetime context.Context
	greeted  atomic.Bool

	openWorktree func(context.Context) (*task.Worktree, error)
	opening      sync.Mutex
	worktree     atomic.Pointer[task.Worktree]
	reviewing    sync.Mutex

	screens    sync.Map // of *overlay.Headless
	lastScreen atomic.Int64
	browsing   atomic.Bool
	warned     sync.Map // of string

	mu sync.Mutex
	// baseline and recorded are closed when the latest such work is over.
	baseline, recorded chan struct{}
	calls              map[string]*call
	callsBegun         int
}

// Serve speaks for the Pi session that runs in dir, until its input ends.
// Open finds the worktree that holds dir.
func Serve(ctx context.Context, dir string, open func(context.Context) (*task.Worktree, error), in io.Reader, out io.Writer) error {
	return newSession(ctx, dir, open, out).serve(ctx, in)
}

func newSession(ctx context.Context, dir string, open func(context.Context) (*task.Worktree, error), out io.Writer) *session {
	over := make(chan struct{})
	close(over)
	return &session{
		pi: newConn(out), dir: realPath(dir), openWorktree: open, lifetime: context.WithoutCancel(ctx),
		baseline: over, recorded: over, calls: map[string]*call{},
	}
}

func (s *session) serve(ctx context.Context, in io.Reader) error {
	err := s.pi.serve(ctx, in, s.handle)
	if s.greeted.Load() {
		// Pi may have been killed in mid-task.
		_, finishErr := s.shutDown(s.lifetime, struct{}{})
		err = errors.Join(err, finishErr)
	}
	if worktree := s.worktree.Load(); worktree != nil {
		worktree.Close()
	}
	return err
}

func (s *session) handle(ctx context.Context, call string, params json.RawMessage) (any, error) {
	if call == "hello" {
		return with(ctx, params, s.greet)
	}
	if !s.greeted.Load() {
		return nil, errors.New("the first call must be hello")
	}
	switch call {
	case "session_start":
		return with(ctx, params, s.warmUp)
	case "before_agent_start":
		return with(ctx, params, s.announce)
	case "agent_start":
		return with(ctx, params, s.begin)
	case "tool_call":
		return with(ctx, params, s.beforeCall)
	case "tool_result":
		return with(ctx, params, s.afterCall)
	case "tool_execution_end":
		return with(ctx, params, s.closeCall)
	case "agent_settled":
		return with(ctx, params, s.settle)
	case "session_before_tree", "session_before_fork":
		return with(ctx, params, s.awaitRecords)
	case "session_tree":
		return with(ctx, params, s.followTree)
	case "session_shutdown":
		return with(ctx, params, s.shutDown)
	case "draw":
		return with(ctx, params, s.draw)
	case planTool:
		return with(ctx, params, s.setPlan)
	case "git-summary":
		return with(ctx, params, s.browse)
	case "task-delta-settings":
		return with(ctx, params, s.chooseModel)
	case "undo-task":
		return with(ctx, params, s.undoTask)
	case "redo-task":
		return with(ctx, params, s.redoTask)
	case "diffloop":
		return with(ctx, params, s.diffloop)
	}
	return nil, fmt.Errorf("unknown call %q", call)
}

func with[Params any](ctx context.Context, raw json.RawMessage, handle func(context.Context, Params) (any, error)) (any, error) {
	var params Params
	if raw != nil {
		if err := json.Unmarshal(raw, &params); err != nil {
			return nil, fmt.Errorf("reading a call from Pi: %w", err)
		}
	}
	return handle(ctx, params)
}

// command is a slash command as the user gave it.
type command struct {
	Args string
	Idle bool
}

func (s *session) greet(_ context.Context, h hello) (any, error) {
	if h.Version != shimVersion() {
		return nil, errors.New(`this extension was written by another version of task-delta; run "task-delta install pi", then /reload`)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.greeted.Load() {
		return nil, errors.New("hello came twice")
	}
	s.hello = h
	s.greeted.Store(true)
	return nil, nil
}

func (s *session) state() kept {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.Kept
}

// keep changes the state, and sends the shim its copy.
func (s *session) keep(change func(*kept)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.Kept
	if change(&s.Kept); !reflect.DeepEqual(s.Kept, before) {
		s.pi.tell("keep", s.Kept)
	}
}

// root is the top of the repository, or Pi's folder when there is none.
func (s *session) root() string {
	if worktree := s.worktree.Load(); worktree != nil {
		return worktree.Root()
	}
	return s.dir
}

func (s *session) absolute(name string) string { return filepath.Join(s.root(), name) }

// name returns a file's path from the root, or its absolute path if it lies elsewhere.
func (s *session) name(file string) string {
	name, inside := within(s.root(), file)
	if !inside && file != "" {
		name, _ = within(s.root(), realPath(file))
	}
	return name
}

func (s *session) notify(message string) {
	s.pi.tell("notify", object{"message": text.SanitizeLines(message), "level": "info"})
}

func (s *session) warn(err error) {
	s.pi.tell("notify", object{"message": "task-delta: " + printable(err), "level": "warning"})
}

func (s *session) warnOnce(err error) {
	if _, repeated := s.warned.LoadOrStore(err.Error(), nil); !repeated {
		s.warn(err)
	}
}
