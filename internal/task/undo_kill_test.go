package task_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"task-delta/internal/gittest"
	"task-delta/internal/history"
	"task-delta/internal/service"
	"task-delta/internal/task"
	"task-delta/settings"
	"task-delta/snapshot/restore"
)

var (
	undoIn = flag.String("undo-in", "", "the repository in which a child of the test undoes a task")
	dieAt  = flag.Int("die-at", 0, "the number of the stage at which that child is killed")
)

// conflictedTask sets up an undo that backs up, merges, deletes, creates, and swaps a file and a folder.
func conflictedTask(t *testing.T) (agent, history.Task) {
	a := newAgent(t)
	done := a.perform(editTop + "; rm -r src; echo x >src; mkdir new; echo x >new/x")
	a.Sh(editBottom + "; echo mine >new/x")
	return a, done
}

// wantUndone checks the result of forcing the undo of a conflictedTask.
func (a agent) wantUndone(done history.Task) {
	a.t.Helper()
	a.wantGuide("line 1", "bottom")
	a.wantExtent(done, history.FullyUndone)
	const want = " M docs/guide.txt\n?? new/x.undo-conflict\nmine"
	if got := a.Sh("git status --porcelain -uall | sed 's/-[0-9-]*$//'; cat new/*"); got != want {
		a.t.Fatalf("after the undo:\n%s\nwant:\n%s", got, want)
	}
}

func stagesOfAnUndo(t *testing.T) (stages []restore.Stage) {
	a, done := conflictedTask(t)
	a.check(a.ApplyObserved(t.Context(), a.planUndo(done), func(stage restore.Stage) error {
		stages = append(stages, stage)
		return nil
	}))
	a.wantUndone(done)
	return stages
}

func TestUndoKilledAtEachStageRecovers(t *testing.T) {
	if *undoIn != "" {
		undoAndDie(t)
	}
	for i, stage := range stagesOfAnUndo(t) {
		t.Run(fmt.Sprint(i, "-", stage), func(t *testing.T) {
			t.Parallel()
			a, done := conflictedTask(t)
			before := a.disk()
			for _, finish := range []bool{false, true} {
				child := exec.Command(os.Args[0], "-test.run=^TestUndoKilledAtEachStageRecovers$", "-undo-in", a.Repo.Dir, "-die-at", fmt.Sprint(i))
				child.Env = append(os.Environ(), "TMPDIR="+t.TempDir())
				if output, _ := child.CombinedOutput(); child.ProcessState.ExitCode() != -1 {
					t.Fatalf("the child was not killed:\n%s", output)
				}
				halfDone := stage != restore.Secured && stage != restore.Committed
				if err := a.CheckInterrupted(t.Context()); errors.Is(err, task.ErrInterrupted) != halfDone {
					t.Fatalf("the next command is told: %v", err)
				}
				if halfDone {
					_, err := a.PlanUndo(t.Context(), task.Undo{Task: done})
					a.wantFailure(err, "undo --continue")
					a.apply(a.planned(a.PlanRecovery(t.Context(), finish)))
				}
				a.check(a.CheckInterrupted(t.Context()))
				if stage == restore.Committed || halfDone && finish {
					a.wantUndone(done)
					a.redo()
				}
				a.wantDisk(before)
				a.wantExtent(done, history.NotUndone)
			}
		})
	}
}

func undoAndDie(t *testing.T) {
	worktree, err := task.Open(t.Context(), *undoIn, task.Options{Settings: settings.Default(), Service: service.Off})
	a := agent{gittest.At(t, *undoIn), worktree, t}
	a.check(err)
	left := *dieAt
	t.Fatal(a.ApplyObserved(t.Context(), a.planUndo(history.Task{}), func(restore.Stage) error {
		if left--; left < 0 {
			self, _ := os.FindProcess(os.Getpid())
			a.check(self.Kill())
			select {}
		}
		return nil
	}))
}

func TestUndoThatFailsAtAnyStageChangesNothing(t *testing.T) {
	a, done := conflictedTask(t)
	before := a.disk()
	for i, stage := range stagesOfAnUndo(t) {
		if stage == restore.Committed {
			continue
		}
		left := i
		err := a.ApplyObserved(t.Context(), a.planUndo(done), func(restore.Stage) error {
			if left--; left == -1 {
				return syscall.ENOSPC
			}
			return nil
		})
		a.wantFailure(err, "every file is as it was")
		a.wantDisk(before)
		a.wantExtent(done, history.NotUndone)
		a.check(a.CheckInterrupted(t.Context()))
	}
}

func TestUndoThatCannotRollBackIsRecoverable(t *testing.T) {
	a, done := conflictedTask(t)
	before, replaced := a.disk(), 0
	err := a.ApplyObserved(t.Context(), a.planUndo(done), func(stage restore.Stage) error {
		if stage == restore.Replacing {
			replaced++
		}
		if replaced > 3 {
			return syscall.ENOSPC
		}
		return nil
	})
	a.wantFailure(err, "undo --abort")
	a.Write("since", "mine\n")
	a.apply(a.planned(a.PlanRecovery(t.Context(), false)))
	a.wantFile("since", "mine\n")
	a.Remove("since")
	a.wantDisk(before)
}

func TestUndoInAReadOnlyFolderChangesNothing(t *testing.T) {
	if os.Geteuid() <= 0 {
		t.Skip("this user can write to any folder")
	}
	// The first fails as files are staged, and the second once README has been deleted.
	for _, work := range []string{"echo x | tee README.md src/main.go", "echo x | tee README src/new.go"} {
		a := newAgent(t)
		done := a.perform(work)
		a.Sh("chmod a-w src")
		t.Cleanup(func() { a.Sh("chmod u+w src") })
		before := a.disk()
		a.wantFailure(a.Apply(t.Context(), a.planUndo(done), false), "permission denied; every file is as it was")
		a.wantDisk(before)
	}
}
