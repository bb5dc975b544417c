package task_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"task-delta/internal/gittest"
	"task-delta/internal/history"
	"task-delta/internal/service"
	"task-delta/internal/task"
	"task-delta/settings"
)

// steppedTask is a running task of an agent that reports its calls, in a store with a limit of 1 MiB.
type steppedTask struct {
	*task.Worktree
	t    *testing.T
	repo *gittest.Repo
}

func startStepped(t *testing.T) steppedTask {
	t.Parallel()
	s := steppedTask{t: t, repo: gittest.Build(t, "small")}
	preferences := settings.Default()
	preferences.RetentionSize = 1 << 20
	var err error
	s.Worktree, err = task.Open(t.Context(), s.repo.Dir, task.Options{Settings: preferences, Service: service.Off})
	s.check(nil, err)
	t.Cleanup(s.Close)
	s.check(s.Start(t.Context(), task.Start{ReportsCalls: true}))
	return s
}

func (s steppedTask) check(_ any, err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s steppedTask) call(id string, work func()) {
	s.check(nil, s.BeginCall(s.t.Context(), "", history.Call{ID: id, Tool: "shell", Label: "curl -u secret"}))
	work()
	s.check(nil, s.EndCall(s.t.Context(), "", id))
}

func TestOneTaskCannotFillTheDisk(t *testing.T) {
	s, ctx := startStepped(t), t.Context()
	const calls = 12
	before, noise := s.repo.Tree(), make([]byte, 200<<10)
	for i := range calls {
		_, _ = rand.Read(noise)
		s.call(fmt.Sprint(i), func() {
			s.repo.Write("src/main.go", string(noise))
			s.repo.Write("README.md", fmt.Sprintln(i))
		})
	}
	s.check(s.Prune(ctx, s.Retention()))
	settled, err := s.Settle(ctx, "", task.Ending{AtLastStep: true})
	s.check(nil, err)
	health, err := s.Health(ctx)
	if s.check(nil, err); health.Bytes > 3<<19 || len(health.Problems) > 0 || len(settled.Detail.Steps) != calls {
		t.Fatalf("%+v, with %d steps", health, len(settled.Detail.Steps))
	}
	for _, step := range settled.Detail.Steps {
		s.check(s.Objects().ReadBlob(ctx, step.Files[0].New.ID))
	}
	plan, err := s.PlanUndo(ctx, task.Undo{Task: settled.Task})
	s.check(nil, err)
	if s.check(nil, s.Apply(ctx, plan, false)); s.repo.Tree() != before {
		t.Fatal("undo did not bring the files back")
	}
}

func TestAnAbandonedTaskIsRecordedAndExpiresWithItsCommands(t *testing.T) {
	s, ctx := startStepped(t), t.Context()
	s.call("1", func() { s.repo.Write("agent", "a\n") })
	s.repo.Write("user", "later\n")
	journals, _ := filepath.Glob(filepath.Join(s.Dir(), "running", "*"))
	s.check(nil, os.Chtimes(journals[0], time.Time{}, time.Now().AddDate(0, 0, -8)))
	s.check(s.Prune(ctx, s.Retention()))
	closed, err := s.Find("")
	if s.check(nil, err); !closed.Interrupted || closed.FileCount != 1 {
		t.Fatalf("got %+v", closed)
	}

	s.check(s.Prune(ctx, task.Pruning{Named: func(history.Task) bool { return true }}))
	if left := s.repo.Sh("cat .git/task-delta/tasks/*/*"); strings.Contains(left, "secret") || !strings.Contains(left, `"agent"`) {
		t.Fatalf("the expired task has %s", left)
	}
}

func TestAProcessThatStaysOutlivesRepackingAndPruning(t *testing.T) {
	s, ctx := startStepped(t), t.Context()
	for i, repack := range []string{"gc --prune=now", "repack -d", "maintenance run --task=loose-objects", "repack -ad --write-midx"} {
		s.repo.Write("untracked/file", fmt.Sprintln(i%2))
		s.repo.Write("docs/guide.txt", fmt.Sprintln(i))
		s.repo.Sh("git commit -qam more; git " + repack + "; git prune-packed")
		s.check(s.Prune(ctx, task.Pruning{}))
		summary, err := s.Summarize(ctx, "HEAD~", "")
		if s.check(nil, err); len(summary.Files) != 2 || summary.To.String() != s.repo.Tree() {
			t.Fatalf("after git %s: %+v", repack, summary)
		}
		for _, change := range summary.Files {
			s.check(s.Objects().ReadBlob(ctx, change.New.ID))
		}
	}
}

func TestAStepBetweenTurnsOfPruningKeepsWhatItNeeds(t *testing.T) {
	s, ctx := startStepped(t), t.Context()
	const files = 30
	write := func() {
		for i := range files {
			s.repo.Write(fmt.Sprint("new/", i), fmt.Sprintln(i))
		}
	}
	// These objects are stored, and nothing needs them until the call makes the same files.
	write()
	s.check(s.Summarize(ctx, "HEAD", ""))
	s.repo.Remove("new")
	s.check(nil, s.BeginCall(ctx, "", history.Call{ID: "1", Tool: "shell"}))
	write()
	pruned := make(chan error, 1)
	go func() {
		_, err := s.Prune(ctx, task.Pruning{Turn: time.Nanosecond})
		pruned <- err
	}()
	for _, err := os.Stat(s.Objects().EpochFile()); err == nil && len(pruned) == 0; {
		runtime.Gosched()
		_, err = os.Stat(s.Objects().EpochFile())
	}
	s.check(nil, s.EndCall(ctx, "", "1"))
	s.check(nil, <-pruned)
	s.repo.Remove("new")
	settled, err := s.Settle(ctx, "", task.Ending{AtLastStep: true})
	if s.check(nil, err); settled.Task.Insertions != files || settled.Task.Approximate {
		t.Fatalf("got %+v", settled.Task)
	}
}
