package task_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"task-delta/internal/history"
	"task-delta/internal/task"
)

var undoSeeds = flag.Int("undo-seeds", 4, "how many random histories of undo and redo to try")

// story is a random history of tasks, edits by the user, undos and redos.
type story struct {
	agent
	*rand.Rand
	tasks []history.Task
	// written holds a word from each of the user's edits that nobody has overwritten on purpose.
	written []string
	words   int
}

func TestRandomUndoAndRedoLoseNothing(t *testing.T) {
	for seed := range uint64(*undoSeeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			s := &story{agent: newAgent(t), Rand: rand.New(rand.NewPCG(seed, 0))}
			s.Write(".gitattributes", "b text=auto\n")
			s.performTask()
			for range 40 {
				[]func(){s.performTask, s.performTask, s.userEdits, s.userEdits, s.undoSomething, s.undoSomething, s.redoSomething}[s.IntN(7)]()
			}
		})
	}
}

// change alters one path, and returns the word that it wrote there, if any.
func (s *story) change() (word string) {
	names := []string{"a", "b", "d", "d/x", "d/e", "d/e/y", "docs/guide.txt", "docs/guide.txt"}
	name := names[s.IntN(len(names))]
	s.words++
	word = fmt.Sprintf("<%d>", s.words)
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		if info, err := os.Lstat(s.Path(folder)); err == nil && !info.IsDir() {
			s.Remove(folder)
		}
	}
	info, err := os.Lstat(s.Path(name))
	isFile := err == nil && info.Mode().IsRegular()
	switch kind := s.IntN(10); {
	case kind < 5 && isFile:
		lines := strings.SplitAfter(s.Read(name), "\n")
		s.Write(name, strings.Join(slices.Insert(lines, s.IntN(len(lines)), word+[]string{"\n", "\r\n"}[s.IntN(2)]), ""))
	case kind == 5 && isFile:
		s.check(os.Chmod(s.Path(name), []os.FileMode{0o600, 0o644, 0o755}[s.IntN(3)]))
		return ""
	case kind == 6:
		s.Remove(name)
		return ""
	case kind == 7:
		s.Remove(name)
		s.check(errors.Join(os.MkdirAll(s.Path(path.Dir(name)), 0o755), os.Symlink(word, s.Path(name))))
	default:
		s.Remove(name)
		s.Write(name, word+[]string{"\x00", "\n1\n2\n3\n4\n5\n6\n", "\n1\n2\n3\n4\n5\n6\n"}[s.IntN(3)])
	}
	return word
}

func (s *story) lost() (lost []string) {
	everything := strings.Join(slices.Collect(maps.Values(s.disk())), "")
	return slices.DeleteFunc(slices.Clone(s.written), func(word string) bool { return strings.Contains(everything, word) })
}

// forgetOverwritten stops following the words that an edit has removed on purpose.
func (s *story) forgetOverwritten() {
	lost := s.lost()
	s.written = slices.DeleteFunc(s.written, func(word string) bool { return slices.Contains(lost, word) })
}

func (s *story) performTask() {
	_, err := s.Start(s.t.Context(), task.Start{})
	s.check(err)
	for range 1 + s.IntN(3) {
		s.change()
	}
	if settled := s.settle(); len(settled.Detail.Files) > 0 {
		s.tasks = append(s.tasks, settled.Task)
	}
	s.forgetOverwritten()
}

func (s *story) userEdits() {
	if word := s.change(); word != "" {
		s.written = append(s.written, word)
	}
	s.forgetOverwritten()
}

// force applies a plan, unless it could not be made because a folder holds files that it may not touch.
func (s *story) force(plan *task.Plan, err error) (applied bool) {
	if err != nil && strings.Contains(err.Error(), "move that away") || errors.Is(err, task.ErrNothingToRedo) {
		return false
	}
	s.check(err)
	if before := s.disk(); plan.Refusal() != "" {
		s.wantFailure(s.Apply(s.t.Context(), plan, false), "nothing was changed")
		s.wantDisk(before)
	}
	s.check(s.Apply(s.t.Context(), plan, true))
	return true
}

func (s *story) undoSomething() {
	if len(s.tasks) == 0 {
		return
	}
	undo := task.Undo{Task: s.reread(s.tasks[max(0, len(s.tasks)-1-s.IntN(4))])}
	if detail, _ := s.Detail(undo.Task.ID); s.IntN(3) == 0 {
		undo.Paths = []string{detail.Files[s.IntN(len(detail.Files))].Path}
	}
	before := s.disk()
	if !s.force(s.PlanUndo(s.t.Context(), undo)) {
		s.wantDisk(before)
		return
	}
	s.wantNothingLost()
	s.redo()
	s.wantDisk(before)
	s.force(s.PlanUndo(s.t.Context(), undo))
}

func (s *story) redoSomething() {
	s.force(s.PlanRedo(s.t.Context(), ""))
	s.wantNothingLost()
}

func (s *story) wantNothingLost() {
	s.t.Helper()
	if lost := s.lost(); len(lost) > 0 {
		s.t.Fatalf("the user's %v is in no file:\n%q", lost, s.disk())
	}
}
