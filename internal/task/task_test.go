package task_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"task-delta/internal/gittest"
	"task-delta/internal/history"
	"task-delta/internal/service"
	"task-delta/internal/task"
	"task-delta/settings"
)

func TestMain(m *testing.M) { gittest.Main(m) }

// agent plays a coding agent in one session.
type agent struct {
	*gittest.Repo
	*task.Worktree
	t *testing.T
}

func newAgent(t *testing.T) agent {
	repo := gittest.Build(t, "small")
	worktree, err := task.Open(t.Context(), repo.Dir, task.Options{Settings: settings.Default(), Service: service.Off})
	a := agent{repo, worktree, t}
	a.check(err)
	t.Cleanup(worktree.Close)
	return a
}

func (a agent) check(err error) {
	a.t.Helper()
	if err != nil {
		a.t.Fatal(err)
	}
}

func (a agent) start(prompt string) task.Started {
	a.t.Helper()
	started, err := a.Start(a.t.Context(), task.Start{Prompt: prompt, ReportsCalls: true})
	a.check(err)
	return started
}

func (a agent) begin(call history.Call) { a.check(a.BeginCall(a.t.Context(), "", call)) }
func (a agent) end(id string)           { a.check(a.EndCall(a.t.Context(), "", id)) }

func (a agent) shell(id, script string) {
	a.begin(history.Call{ID: id, Tool: "bash"})
	a.Sh(script)
	a.end(id)
}

func (a agent) settle() task.Settled {
	a.t.Helper()
	settled, err := a.Settle(a.t.Context(), "", task.Ending{})
	a.check(err)
	return settled
}

// wantSteps compares the stored steps, each written as "CALL[ shared]: PATH +N -N ...".
func (a agent) wantSteps(id string, want ...string) {
	a.t.Helper()
	detail, err := a.Detail(id)
	a.check(err)
	var got []string
	for _, step := range detail.Steps {
		line := step.Call.ID
		if step.Outside() {
			line = "outside"
		} else if step.Shared {
			line += " shared"
		}
		line += ":"
		for _, change := range step.Files {
			line += fmt.Sprintf(" %s +%d -%d", change.Path, change.Insertions, change.Deletions)
		}
		got = append(got, line)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		a.t.Error(diff)
	}
}

func TestStepsKeepRepeatedChangesApart(t *testing.T) {
	a := newAgent(t)
	a.start("")
	a.shell("one", "echo 1 >f")
	a.shell("reads", "cat f")
	a.Sh("echo typed >>README.md")
	a.shell("two", "echo 2 >f; echo temporary >g")
	a.shell("three", "rm g")
	settled := a.settle()
	a.wantSteps(settled.Task.ID, "one: f +1 -0", "outside: README.md +1 -0", "two: f +1 -1 g +1 -0", "three: g +0 -1")
	if settled.Task.FileCount != 2 {
		t.Errorf("the net change is %v", settled.Detail.Files)
	}
}

func TestOverlappingCalls(t *testing.T) {
	a := newAgent(t)
	a.start("")
	a.begin(history.Call{ID: "write a", Tool: "write", Path: "a"})
	a.begin(history.Call{ID: "write b", Tool: "write", Path: "b"})
	a.begin(history.Call{ID: "shell", Tool: "bash"})
	a.Sh("echo a >a; echo b >b; echo c >c")
	a.end("write b")
	a.begin(history.Call{ID: "other shell", Tool: "bash"})
	a.Sh("echo d >d")
	a.end("other shell")
	a.end("shell")
	a.end("write a")
	a.wantSteps(a.settle().Task.ID, "write a: a +1 -0", "write b: b +1 -0", "shell shared: c +1 -0", "other shell shared: d +1 -0")
}

func TestATaskThatNeverEndedStopsAtItsLastStep(t *testing.T) {
	a := newAgent(t)
	a.start("first")
	a.shell("call", "echo agent >agent.txt")
	a.Sh("echo user >user.txt")
	recorded, err := a.start("second").Record(t.Context())
	a.check(err)
	if len(recorded) != 1 || !recorded[0].Task.Interrupted || recorded[0].Task.FileCount != 1 {
		t.Fatalf("recorded %+v", recorded)
	}
	a.wantSteps(recorded[0].Task.ID, "call: agent.txt +1 -0")
	if second := a.settle(); len(second.Detail.Files) != 0 {
		t.Errorf("the second task has %v", second.Detail.Files)
	}
}

func TestTheNextTaskStartsBeforeTheLastIsRecorded(t *testing.T) {
	a := newAgent(t)
	a.start("first")
	a.shell("call", "echo 1 >f")
	ended, err := a.End(t.Context(), "", task.Ending{})
	a.check(err)
	a.start("second")
	a.shell("call", "echo 2 >f")
	first, err := ended.Record(t.Context())
	a.check(err)
	a.wantSteps(first.Task.ID, "call: f +1 -0")
	second := a.settle()
	a.wantSteps(second.Task.ID, "call: f +1 -1")
	if first.Task.Overlapping || second.Task.Overlapping {
		t.Error("they are marked as overlapping")
	}
}

func TestARunningTaskShowsItsChangeSoFar(t *testing.T) {
	a := newAgent(t)
	id := a.start("").ID
	before := a.Revision()
	a.shell("call", "echo 1 >f")
	soFar, err := a.SoFar(t.Context(), id)
	a.check(err)
	if !soFar.Task.Running() || soFar.Task.Insertions != 1 || a.Revision() == before {
		t.Errorf("so far it is %+v", soFar.Task)
	}
	a.settle()
	if _, err := a.SoFar(t.Context(), id); !errors.Is(err, task.ErrNotRunning) {
		t.Errorf("after settling, the error is %v", err)
	}
}

func TestALongPromptIsCutBetweenCharacters(t *testing.T) {
	a := newAgent(t)
	a.start(strings.Repeat("日", history.MaxPromptBytes))
	a.Sh("touch f")
	found, err := a.Find(a.settle().Task.ID[:4])
	a.check(err)
	if len(found.Prompt) != history.MaxPromptBytes/3*3 || !utf8.ValidString(found.Prompt) {
		t.Errorf("%d bytes were kept", len(found.Prompt))
	}
}

func TestABaselineSurvivesCollectionInMidTask(t *testing.T) {
	for _, packing := range []string{"true", "git gc -q"} {
		a := newAgent(t)
		a.Sh(packing)
		a.start("")
		a.shell("call", `git checkout -q --orphan new; git rm -rqf .; echo x >README.md; git add README.md; git commit -qm new
			git branch -qD main; git reflog expire --expire=now --all; git gc -q --prune=now`)
		if settled := a.settle().Task; settled.Deletions != 73 || settled.Approximate {
			t.Errorf("after %q, the task is %+v", packing, settled)
		}
	}
}
