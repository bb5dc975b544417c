package main_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// meanwhile does something over and over, until it fails the test or is stopped.
func (u *user) meanwhile(do func() error) (stop func()) {
	var stopped atomic.Bool
	var group sync.WaitGroup
	group.Go(func() {
		for again := true; again; again = !stopped.Load() {
			if err := do(); err != nil {
				u.t.Error(err)
				return
			}
		}
	})
	stop = func() {
		stopped.Store(true)
		group.Wait()
	}
	u.t.Cleanup(stop)
	return stop
}

func TestEightAtOnceLoseAndMixNothing(t *testing.T) {
	const agents, rounds = 8, 4
	u := newUser(t)
	u.Git("config", "gc.auto", "0")
	var group sync.WaitGroup
	stopCommitting := u.meanwhile(func() error {
		return u.shell(`echo line >>docs/guide.txt; git commit -q -m mine docs/guide.txt; git repack -adq`)
	})
	stopPruning := u.meanwhile(func() error {
		_, err := u.try("prune")
		return err
	})
	for agent := range agents {
		group.Go(func() {
			if err := u.startSettleAndUndo(fmt.Sprint("agent", agent), rounds); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	stopCommitting()
	stopPruning()

	prompts := map[string]int{}
	for _, task := range u.log() {
		if prompts[task.Prompt]++; !strings.HasPrefix(task.Prompt, task.Session+" ") || !strings.Contains(task.paths(), task.Session) {
			t.Errorf("task %+v is mixed up", task)
		}
		if !task.Overlapping && strings.Count(task.paths(), "agent") > 1 {
			t.Errorf("task %+v has another's change, and no mark", task)
		}
	}
	for agent := range agents {
		u.same("an agent's file", u.Read(fmt.Sprint("agent", agent)), "0\n2\n")
		for round := range rounds {
			u.same("times that a task is in the log", prompts[fmt.Sprint("agent", agent, " ", round)], 1)
		}
	}
	u.Git("fsck", "--strict")
}

// startSettleAndUndo adds a line to the session's own file in each round, and takes every other back.
func (u *user) startSettleAndUndo(session string, rounds int) error {
	for round := range rounds {
		_, startErr := u.try("start", "--session", session, "--prompt", fmt.Sprint(session, " ", round))
		editErr := u.shell(fmt.Sprintf("echo %d >>%s", round, session))
		output, err := u.try("settle", "--session", session, "--format=json")
		var task delta
		if err := errors.Join(startErr, editErr, err, json.Unmarshal([]byte(output), &task)); err != nil {
			return err
		}
		if round%2 == 1 {
			if _, err := u.try("undo", task.ID, "--file", session); err != nil {
				return err
			}
		}
	}
	return nil
}

// shell is Sh for any goroutine.
func (u *user) shell(script string) error {
	command := exec.Command("sh", "-euc", script)
	command.Dir = u.Dir
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", script, err, output)
	}
	return nil
}

func TestFilesThatVanishAndGrowDuringAScan(t *testing.T) {
	u := newUser(t)
	u.Write(".gitattributes", "*.crlf text\n")
	turn := 0
	stop := u.meanwhile(func() error {
		turn++
		path := u.Path(fmt.Sprintf("churn/%d.%s", turn%3, []string{"crlf", "txt"}[turn%2]))
		err := errors.Join(os.MkdirAll(u.Path("churn"), 0o755), os.RemoveAll(path))
		switch turn % 7 {
		case 0:
			return errors.Join(err, os.RemoveAll(u.Path("churn")))
		case 1:
			return errors.Join(err, os.Mkdir(path, 0o755), os.WriteFile(path+"/inner.crlf", []byte("line\r\n"), 0o644))
		}
		file, createErr := os.Create(path)
		for range 50 {
			_, _ = file.WriteString(strings.Repeat("line\r\n", 100))
		}
		return errors.Join(err, createErr, file.Close())
	})
	for round := range 15 {
		task := u.task(fmt.Sprintf("echo %d >>README.md", round))
		for _, file := range task.Files[1:] {
			u.mentions(file.Path, "churn/")
		}
		u.same("the steady file", fmt.Sprint(task.Files[0].Path, task.Files[0].Insertions), "README.md1")
		u.mentions(u.run("show", "--format=patch"), fmt.Sprint("\n+", round))
	}
	stop()
	u.same("the tree once all is quiet", u.run("snapshot"), u.Tree())
	before := u.files()
	u.task("rm -rf churn; echo >>README.md")
	u.undoes(before)
}
