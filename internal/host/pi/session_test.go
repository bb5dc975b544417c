package pi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"task-delta/internal/gittest"
	"task-delta/internal/history"
	"task-delta/internal/service"
	"task-delta/internal/task"
	"task-delta/settings"
)

func TestMain(m *testing.M) { gittest.Main(m) }

// fakeShim is the other end of the protocol, with a write tool that takes absolute paths.
type fakeShim struct {
	*conn
	t    *testing.T
	stop func()
}

func openIn(dir string) func(context.Context) (*task.Worktree, error) {
	return func(ctx context.Context) (*task.Worktree, error) {
		return task.Open(ctx, dir, task.Options{Settings: settings.Default(), Service: service.Off})
	}
}

func startShim(t *testing.T, dir, agentDir string) *fakeShim {
	t.Helper()
	childIn, shimOut := io.Pipe()
	shimIn, childOut := io.Pipe()
	shim := &fakeShim{conn: newConn(shimOut), t: t}
	var ends sync.WaitGroup
	ends.Go(func() {
		defer childOut.Close()
		if err := Serve(context.Background(), dir, openIn(dir), childIn, childOut); err != nil {
			t.Error(err)
		}
	})
	ends.Go(func() {
		_ = shim.serve(context.Background(), shimIn, func(_ context.Context, _ string, params json.RawMessage) (any, error) {
			var call struct{ Input rehearsal }
			_ = json.Unmarshal(params, &call)
			return call.Input, nil
		})
	})
	shim.stop = func() {
		shimOut.Close()
		ends.Wait()
	}
	t.Cleanup(shim.stop)
	shim.event("hello", hello{Version: shimVersion(), Session: "s", Mode: "print", AgentDir: agentDir, Folder: agentDir})
	return shim
}

func (f *fakeShim) event(name string, params any) (reply outcome) {
	f.t.Helper()
	if err := f.ask(f.t.Context(), name, params, &reply); err != nil {
		f.t.Fatalf("%s: %v", name, err)
	}
	return reply
}

func (f *fakeShim) start(prompt string) {
	f.event("before_agent_start", object{"prompt": prompt})
	f.event("agent_start", nil)
}

func (f *fakeShim) use(event toolEvent, run func()) outcome {
	f.event("tool_call", event)
	run()
	defer f.event("tool_execution_end", event)
	return f.event("tool_result", event)
}

func recorded(t *testing.T, dir string) (summaries []string) {
	t.Helper()
	worktree, err := openIn(dir)(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer worktree.Close()
	tasks, err := worktree.Tasks(history.Query{})
	if err != nil {
		t.Fatal(err)
	}
	for _, found := range tasks {
		summaries = append(summaries, fmt.Sprint(found.Prompt, " ", found.FileCount, " ", found.Interrupted))
	}
	return summaries
}

func TestOneTaskSpansRetriesAndTheLastOutlivesPi(t *testing.T) {
	repo := gittest.Build(t, "small")
	shim := startShim(t, repo.Dir, t.TempDir())
	shim.start("retried")
	shim.use(toolEvent{ID: "1", Tool: "bash"}, func() { repo.Write("a", "a\n") })
	shim.event("agent_start", nil)
	shim.use(toolEvent{ID: "2", Tool: "bash"}, func() { repo.Write("b", "b\n") })
	shim.event("agent_settled", nil)
	shim.start("cut off")
	shim.use(toolEvent{ID: "3", Tool: "bash"}, func() { repo.Write("c", "c\n") })
	shim.stop()
	if got, want := recorded(t, repo.Dir), []string{"cut off 1 true", "retried 2 false"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestScriptShowsAWriteThatFailedLate(t *testing.T) {
	dir := t.TempDir()
	shim := startShim(t, dir, t.TempDir())
	shim.start("no repository")
	result := shim.use(toolEvent{ID: "s", Tool: toolCodemode}, func() {
		shim.use(toolEvent{ID: "s/1", Parent: "s", Tool: "helper"}, func() {
			for _, name := range []string{"written", "untouched"} {
				path := filepath.Join(dir, name)
				shim.use(toolEvent{ID: "s/1/" + name, Parent: "s/1", Tool: toolWrite, Failed: true, Input: encode(object{"path": path})}, func() {
					if name == "written" {
						gittest.At(t, dir).Write(name, "x\n")
					}
				})
			}
		})
	})
	lines, err := drawData(view{Data: encode(result.Details["taskDelta"])}, view{Width: 80}.labelledChanges)
	if got := strings.Join(lines, "\n"); err != nil || !strings.Contains(got, "File changes (1)") || !strings.Contains(got, "written [write · new · failed] +1 -0") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestGateFollowsLinksIntoItsScope(t *testing.T) {
	repo, agentDir := gittest.Build(t, "small"), t.TempDir()
	gittest.At(t, agentDir).Write("diffloop-config.json", `{"reviewScope": {"includePatterns": ["src/**"]}}`)
	for link, target := range map[string]string{"folder": "src", "dangling": "src/new.go", "loop": "loop"} {
		if err := os.Symlink(target, repo.Path(link)); err != nil {
			t.Skip(err)
		}
	}
	shim := startShim(t, repo.Path("docs"), agentDir)
	shim.start("gated")
	for name, gated := range map[string]bool{"src/main.go": true, "folder/new/a.go": true, "dangling": true, "loop": false, "README.md": false} {
		reply := shim.event("tool_call", toolEvent{ID: name, Tool: toolWrite, Input: encode(object{"path": repo.Path(name)})})
		if blocked := reply.Result != nil; blocked != gated {
			t.Errorf("%s: blocked is %v", name, blocked)
		}
	}
}

func FuzzServe(f *testing.F) {
	for _, seed := range []string{
		`{"id":2,"call":"draw","params":{"kind":"codemode","width":9,"data":{"changes":[{"path":"a","hunks":[{"old":1,"new":1,"lines":["-a b","+a c",""]}]}]}}}`,
		`{"id":2,"call":"draw","params":{"kind":"task-delta","width":-1,"data":{"text":"1 file changed +1 -0 \u001b[2J"}}}`,
		`{"id":2,"call":"tool_call","params":{"id":"a","parent":"a","tool":"edit","input":[]}}` + "\n" + `{"reply":1,"result":7}` + "\n" + `{"reply":1}`,
		`{"id":2,"call":"session_tree","params":{"to":"a"}}` + "\n" + `{"progress":1}` + "\n" + `{"cancel":2}`,
		"{",
	} {
		f.Add(seed)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, input string) {
		var out bytes.Buffer
		noRepository := func(context.Context) (*task.Worktree, error) { return nil, errors.New("no repository") }
		s := newSession(t.Context(), dir, noRepository, &out)
		if _, err := s.greet(t.Context(), hello{Version: shimVersion(), Mode: modeTUI, AgentDir: dir, Folder: dir}); err != nil {
			t.Fatal(err)
		}
		_ = s.serve(t.Context(), strings.NewReader(input)) // Bad input may end it, but must not crash or hang it.
		for line := range bytes.Lines(out.Bytes()) {
			var m message
			if err := json.Unmarshal(line, &m); err != nil || strings.Contains(m.Error, "internal error") {
				t.Errorf("wrote %q", line)
			}
		}
	})
}
