package browse_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"task-delta/internal/browse"
	"task-delta/internal/gittest"
	"task-delta/internal/history"
	"task-delta/internal/service"
	"task-delta/internal/task"
	"task-delta/overlay"
	"task-delta/overlay/theme"
	"task-delta/settings"
)

func TestMain(m *testing.M) { gittest.Main(m) }

// reviewer uses the overlay on a real repository.
type reviewer struct {
	*gittest.Repo
	t        *testing.T
	worktree *task.Worktree
	screen   *overlay.Headless
	sent     chan string
	painted  chan struct{}

	mu    sync.Mutex
	frame string
}

func newReviewer(t *testing.T) *reviewer {
	r := &reviewer{Repo: gittest.New(t), t: t, sent: make(chan string, 1), painted: make(chan struct{}, 1)}
	r.Sh("seq 30 >numbers; echo old >notes")
	r.Commit()
	preferences, err := settings.Load()
	r.check(err)
	r.worktree, err = task.Open(t.Context(), r.Dir, task.Options{Settings: preferences, Service: service.Off})
	r.check(err)
	t.Cleanup(r.worktree.Close)
	return r
}

func (r *reviewer) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *reviewer) record(start task.Start, script string) (id string) {
	r.t.Helper()
	_, err := r.worktree.Run(r.t.Context(), start, func() bool { r.Sh(script); return false })
	r.check(err)
	newest, err := r.worktree.Find("")
	r.check(err)
	return newest.ID
}

func (r *reviewer) open() *reviewer {
	options := browse.Options(r.worktree, browse.Host{Send: func(_, message string) (overlay.Sent, error) {
		r.sent <- message
		return overlay.Sent{Notice: "Sent."}, nil
	}})
	screen := overlay.StartHeadless(r.t.Context(), overlay.NewBrowser(options), 160, 40, theme.Theme{}, func(lines []string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.frame = ansi.Strip(strings.Join(lines, "\n"))
		select {
		case r.painted <- struct{}{}:
		default:
		}
	})
	r.screen = screen
	r.t.Cleanup(func() { r.check(screen.Wait()) })
	return r
}

func (r *reviewer) press(keys ...string) *reviewer {
	for _, key := range keys {
		r.screen.Key(key, "")
	}
	return r
}

// sees waits for a frame with all the texts, and none of those that begin with "!".
func (r *reviewer) sees(texts ...string) *reviewer {
	r.t.Helper()
	for deadline := time.After(time.Minute); ; {
		r.mu.Lock()
		frame, matches := r.frame, true
		r.mu.Unlock()
		for _, text := range texts {
			text, absent := strings.CutPrefix(text, "!")
			matches = matches && strings.Contains(frame, text) != absent
		}
		if matches {
			return r
		}
		select {
		case <-r.painted:
		case <-deadline:
			r.t.Fatalf("waited for %q on\n%s", texts, frame)
		}
	}
}

func (r *reviewer) holds(path, want string) {
	r.t.Helper()
	if got := r.Read(path); got != want {
		r.t.Fatalf("%s holds %q, want %q", path, got, want)
	}
}

const twoHunks = "seq 30 | sed 's/^3$/three/; s/^25$/twenty-five/' >numbers"

func TestAReviewIsKeptAndSent(t *testing.T) {
	t.Parallel()
	r := newReviewer(t)
	r.record(task.Start{Prompt: "Spell them"}, twoHunks+"; echo new >notes")
	whole := r.Read("numbers")
	r.open().sees("+new").press("right", "c")
	r.screen.Key("", "Why this?")
	r.press("enter", "space").sees("+three", "✓1/2").press("]", "x").sees("Undo one hunk of “Spell them”", "twenty-five")
	r.holds("numbers", whole)
	r.press("y").sees("Undone: 1 file changed +1 -1", "partly undone")
	r.holds("numbers", strings.Replace(whole, "twenty-five", "25", 1))

	const comment = "I reviewed your changes. Line numbers are from the files as you left them.\n\n1. notes\nWhy this?\n"
	r.press("m").sees("Sent.")
	if got, want := <-r.sent, comment+"\n2. numbers:25\n> -25\n> +twenty-five\nRejected: I have undone this change.\n"; got != want {
		t.Errorf("sent\n%s\nwant\n%s", got, want)
	}

	r.press("shift+u").sees("[ REDO ]").press("y").sees("Redone", "!partly undone")
	r.holds("numbers", whole)
	r.press("escape").check(r.screen.Wait())
	r.open().sees("✓1/2", "+new", "!Redone").press("m").sees("Sent.")
	if got := <-r.sent; got != comment {
		t.Errorf("after the rejection was redone, sent\n%s", got)
	}
}

func TestUndoingAFileAndThenTheTask(t *testing.T) {
	t.Parallel()
	r := newReviewer(t)
	r.record(task.Start{Prompt: "Spell them"}, twoHunks+"; echo new >notes; echo x >other")
	r.open().sees("+new").press("right", "end").sees("+x").press("u").sees("delete    other").press("y").sees("↶ +1")

	r.Write("notes", "mine\n")
	r.press("left", "u").sees("conflict  notes", "restore   numbers", "F force").press("y", "shift+f").sees("saved as notes.undo-conflict-")
	r.holds("notes", "old\n")
	if status := r.Git("status", "--porcelain"); !strings.HasPrefix(status, "?? notes.undo-conflict-") {
		t.Fatalf("Git's status is %q", status)
	} else {
		r.holds(strings.TrimPrefix(status, "?? "), "mine\n")
	}
}

func TestARunningTaskAndItsSteps(t *testing.T) {
	t.Parallel()
	r, ctx := newReviewer(t), t.Context()
	r.record(task.Start{Session: "one", Agent: "codex", Prompt: "Earlier"}, "echo x >x")
	r.open().sees("codex")
	_, err := r.worktree.Start(ctx, task.Start{Session: "two", Agent: "claude", Prompt: "Later", ReportsCalls: true})
	r.check(err)
	r.check(r.worktree.BeginCall(ctx, "two", history.Call{ID: "1", Tool: "Bash", Label: "make"}))
	r.Write("made", "built\n")
	r.check(r.worktree.EndCall(ctx, "two", "1"))
	r.Write("typed", "by hand\n")
	r.screen.Refresh()
	r.sees("running", "2 files +2 -0", "+built").press("t").sees("1 Bash make", "2 outside any call").press("a").sees("session two", "!Earlier")
}

func TestTheTotalIsOnlyTheSessions(t *testing.T) {
	t.Parallel()
	r := newReviewer(t)
	r.record(task.Start{}, "echo one >a; echo gone >b; seq 31 >numbers")
	r.Sh("echo mine >notes; seq 32 >numbers")
	r.record(task.Start{}, "echo two >a; rm b; seq 33 >numbers")
	r.open().sees("Σ Session, 2 tasks", "2 files ~+4 -0").press("up").sees("+two", "~+3 -0", "!notes", "!-one")
}

func TestDamageAndRepackingSpareOtherTasks(t *testing.T) {
	t.Parallel()
	r := newReviewer(t)
	r.record(task.Start{}, "echo new >notes")
	damaged := r.record(task.Start{}, "echo x >x")
	r.record(task.Start{}, twoHunks)
	r.check(os.WriteFile(filepath.Join(r.worktree.TaskDir(damaged), "changes.json"), []byte(`{"files":[{`), 0o600))
	r.open().sees("+three")
	r.Git("gc", "--quiet", "--prune=now")
	r.press("down").sees("is damaged").press("down").sees("-old", "+new")
}

func TestALargeTaskIsListedWhole(t *testing.T) {
	t.Parallel()
	r := newReviewer(t)
	id := r.record(task.Start{}, "for n in $(seq 100 399); do echo text $n >f$n; done")
	if first := r.worktree.FirstFiles(id, 2); len(first) != 2 || fmt.Sprint(first[1].Path, first[1].Insertions) != "f1011" {
		t.Errorf("the first files are %+v", first)
	}
	r.open().sees("+text 100", "1/300").press("right", "end").sees("+text 399")
}
