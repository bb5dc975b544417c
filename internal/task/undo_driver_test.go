package task_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/go-cmp/cmp"

	"task-delta/internal/history"
	"task-delta/internal/task"
)

// diskState is the mode and content of every file, link and folder in a working tree.
type diskState map[string]string

func (a agent) disk() diskState {
	a.t.Helper()
	state := diskState{}
	a.check(filepath.WalkDir(a.Repo.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		} else if entry.Name() == ".git" {
			return filepath.SkipDir
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			bytes, _ := os.ReadFile(path)
			content = string(bytes)
		}
		state[strings.TrimPrefix(path, a.Repo.Dir+"/")] = fmt.Sprint(info.Mode(), " ", content)
		return nil
	}))
	return state
}

func (a agent) wantDisk(want diskState) {
	a.t.Helper()
	if diff := cmp.Diff(want, a.disk()); diff != "" {
		a.t.Fatalf("the working tree (-want +got):\n%s", diff)
	}
}

func (a agent) wantFile(path, want string) {
	a.t.Helper()
	if got := a.Read(path); got != want {
		a.t.Fatalf("%s holds %q, want %q", path, got, want)
	}
}

func (a agent) wantFailure(err error, want string) {
	a.t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		a.t.Fatalf("got error %v, want one with %q", err, want)
	}
}

// perform records a task with one shell call for each script. The calls' IDs count from 1.
func (a agent) perform(scripts ...string) history.Task {
	a.t.Helper()
	a.start("a task")
	for i, script := range scripts {
		a.shell(fmt.Sprint(i+1), script)
	}
	return a.settle().Task
}

// reread returns a task with its marks as they are now.
func (a agent) reread(old history.Task) history.Task {
	a.t.Helper()
	now, err := a.Find(old.ID)
	a.check(err)
	return now
}

func (a agent) wantExtent(of history.Task, want history.Extent) {
	a.t.Helper()
	if of = a.reread(of); of.Undone != (want == history.FullyUndone) || of.PartlyUndone != (want == history.PartlyUndone) {
		a.t.Fatalf("undone is %t and partly undone %t, want %q", of.Undone, of.PartlyUndone, want)
	}
}

func (a agent) planUndo(undone history.Task, paths ...string) *task.Plan {
	a.t.Helper()
	return a.planned(a.PlanUndo(a.t.Context(), task.Undo{Task: a.reread(undone), Paths: paths}))
}

func (a agent) planned(plan *task.Plan, err error) *task.Plan {
	a.t.Helper()
	a.check(err)
	return plan
}

func (a agent) apply(plan *task.Plan) *task.Plan {
	a.t.Helper()
	a.check(a.Apply(a.t.Context(), plan, false))
	return plan
}

func (a agent) undo(undone history.Task, paths ...string) *task.Plan {
	a.t.Helper()
	return a.apply(a.planUndo(undone, paths...))
}

func (a agent) redo() {
	a.t.Helper()
	a.apply(a.planned(a.PlanRedo(a.t.Context(), "")))
}

func (a agent) move(moves ...task.Move) *task.Plan {
	a.t.Helper()
	for i := range moves {
		moves[i].Task = a.reread(moves[i].Task)
	}
	return a.apply(a.planned(a.PlanMoves(a.t.Context(), moves)))
}
