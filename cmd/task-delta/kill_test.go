//go:build unix

package main_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

var killRounds = flag.Int("kill-rounds", 12, "how many times each command is killed")

// killer ends commands at moments that are spread over the time that they take.
type killer struct {
	*user
	random *rand.Rand
	usual  map[string]time.Duration
	killed int
}

// cutShort lets the first run of each command finish, to time it.
func (k *killer) cutShort(args ...string) (finished bool) {
	k.t.Helper()
	var stderr strings.Builder
	command := k.command(args...)
	command.Stderr = &stderr
	k.check(command.Start())
	began := time.Now()
	if usual := k.usual[args[0]]; usual > 0 {
		defer time.AfterFunc(time.Duration(k.random.Int64N(int64(usual))), func() { _ = command.Process.Kill() }).Stop()
	}
	if err := command.Wait(); command.ProcessState.Exited() {
		if err != nil {
			k.t.Fatalf("%q: %v: %s", args, err, &stderr)
		}
		k.usual[args[0]] = time.Since(began)
		return true
	}
	k.killed++
	return false
}

func TestKillAnyCommandAtAnyMoment(t *testing.T) {
	u := newUser(t)
	u.Sh("echo '*.crlf text' >.gitattributes;" + addSubmodule + "git repack -dq")
	k := &killer{user: u, random: rand.New(rand.NewPCG(1, 2)), usual: map[string]time.Duration{}}
	gitsOwn := u.filesIn(u.gitDir, "task-delta", "objects")
	var recorded []string
	for round := range *killRounds {
		const files = 8
		before := u.files()
		if !k.cutShort("start") {
			u.run("start")
		}
		for i := range files {
			u.Write(fmt.Sprintf("folder%d/file.crlf", i), fmt.Sprintf("round %d\r\nfile %d\n", round, i))
		}
		after := u.files()
		k.cutShort("snapshot")
		k.cutShort("summarize")
		k.cutShort("prune")
		if !k.cutShort("settle") {
			if _, err := u.try("settle"); err != nil {
				u.mentions(err.Error(), "no task is running") // it had got as far as the log
			}
		}
		task := u.report("show")
		u.same("the number of files", len(task.Files), files)
		u.same("the tree", task.To, u.Tree())
		recorded = slices.Insert(recorded, 0, task.ID)

		if !k.cutShort("undo") {
			if _, err := u.try("undo", "--continue"); err != nil && !u.report("show").Undone {
				u.run("undo")
			}
		}
		u.same("the files after undo", u.files(), before)
		if !k.cutShort("redo") {
			if _, _ = u.try("undo", "--abort"); u.report("show").Undone {
				u.run("redo")
			}
		}
		u.same("the files after redo", u.files(), after)
		if round%3 == 2 {
			k.cutShort("prune", recorded[1], recorded[2])
		}
	}
	if k.killed == 0 {
		t.Fatal("no command was killed")
	}

	var logged []string
	for _, task := range u.log() {
		if logged = append(logged, task.ID); !task.Expired {
			u.mentions(u.run("show", task.ID, "--format=patch"), "+round")
		}
	}
	u.same("the log", logged, recorded)
	u.same("the Git directory", u.filesIn(u.gitDir, "task-delta", "objects"), gitsOwn)
	u.Git("fsck", "--strict")
	u.run("prune", "--all")
	u.same("objects left", u.matching("objects/??/*"), []string(nil))
}

// stall makes Git's conversion of *.slow wait, and returns a function that waits until it does.
func (u *user) stall() (stalled func(), release func()) {
	pipe := u.Path(".git/stall")
	u.check(syscall.Mkfifo(pipe, 0o600))
	u.Sh(`echo '*.slow filter=slow' >.gitattributes; git config filter.slow.clean 'test ! -p .git/stall || cat .git/stall >/dev/null; cat'`)
	var writer *os.File
	stalled = func() {
		u.await("the filter", func() bool {
			writer, _ = os.OpenFile(pipe, os.O_WRONLY|syscall.O_NONBLOCK, 0)
			return writer != nil
		})
	}
	release = sync.OnceFunc(func() { _, _ = os.Remove(pipe), writer.Close() })
	u.t.Cleanup(release)
	return stalled, release
}

func TestLocksAndLeftoversGoWithAKilledCapture(t *testing.T) {
	u := newUser(t)
	stalled, _ := u.stall()
	u.Write("a.slow", "a\n")
	holder := u.command("start")
	u.check(holder.Start())
	stalled()
	u.check(holder.Process.Kill())
	_ = holder.Wait()
	u.same("half-written folders", len(u.matching("objects/tmp_obj_*")), 1)

	// Git and its filter are still there, waiting.
	u.Remove("a.slow")
	u.same("the next task", u.task("echo b >b").paths(), "b")
	u.same("half-written folders", len(u.matching("objects/tmp_obj_*")), 0)
}

func TestKilledRunIsRecordedByTheNextStart(t *testing.T) {
	u := newUser(t)
	before := u.files()
	if _, err := u.try("run", "--", "sh", "-c", "echo a >a; kill -KILL $PPID"); err == nil {
		t.Fatal("it was not killed")
	}
	u.run("start")
	task := u.report("show")
	u.same("the task", []any{task.paths(), task.Interrupted}, []any{"a", true})
	u.undoes(before)
}

func TestKillTheServiceAtAnyMoment(t *testing.T) {
	u := newUser(t)
	u.env = nil
	t.Cleanup(func() { _, _ = u.try("service", "stop") })
	random := rand.New(rand.NewPCG(3, 4))
	var usual time.Duration
	for round := range *killRounds {
		status := u.run("service", "start")
		found := regexp.MustCompile(`process (\d+)`).FindStringSubmatch(status)
		if found == nil {
			t.Skip(status)
		}
		service, _ := strconv.Atoi(found[1])
		kill := sync.OnceFunc(func() { _ = syscall.Kill(service, syscall.SIGKILL) })
		began := time.Now()
		if round > 0 {
			time.AfterFunc(time.Duration(random.Int64N(int64(usual))), kill)
		}
		task := u.task(fmt.Sprintf("echo %d >>README.md; mkdir new%[1]d; echo >new%[1]d/file", round))
		usual = time.Since(began)
		kill()
		u.same("the files", task.paths(), fmt.Sprintf("README.md new%d/file", round))
		u.same("the tree", task.To, u.Tree())
		u.await("the service to die", func() bool { return strings.Contains(u.run("service", "status"), "no service") })
	}
}
