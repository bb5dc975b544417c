package main

import (
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"task-delta/internal/gittest"
	"task-delta/snapshot/watch"
)

// served is a repository with a real service.
type served struct {
	*gittest.Repo
	t   *testing.T
	pid int
	// process becomes readable when the service exits.
	process int
}

func serve(t *testing.T, repo *gittest.Repo, command string) *served {
	if err := watch.Supported(repo.Dir); err != nil {
		t.Skip(err)
	}
	status := repo.Sh(command + " service start")
	found := regexp.MustCompile(`process (\d+)`).FindStringSubmatch(status)
	if found == nil || !strings.HasPrefix(status, "watching") {
		t.Fatalf("the status is %q", status)
	}
	s := &served{Repo: repo, t: t}
	s.pid, _ = strconv.Atoi(found[1])
	var err error
	if s.process, err = unix.PidfdOpen(s.pid, 0); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		s.signal(unix.SIGKILL)
		s.wantExit()
		_ = unix.Close(s.process)
	})
	return s
}

func (s *served) signal(signal unix.Signal) { _ = unix.PidfdSendSignal(s.process, signal, nil, 0) }

func (s *served) wantExit() {
	s.t.Helper()
	const milliseconds = 30_000
	n, err := unix.Poll([]unix.PollFd{{Fd: int32(s.process), Events: unix.POLLIN}}, milliseconds)
	if errors.Is(err, unix.EINTR) {
		s.wantExit()
	} else if n != 1 {
		s.t.Error("the service is still running")
	}
}

// wantGitsTree reports whether it was the service that answered: a scan leaves a private index.
func (s *served) wantGitsTree() (byService bool) {
	s.t.Helper()
	s.Remove(".git/task-delta/index")
	if got, want := s.Sh("task-delta snapshot"), s.Tree(); got != want {
		s.t.Fatalf("the tree is %s, and Git's %s", got, want)
	}
	_, err := os.Stat(s.Path(".git/task-delta/index"))
	return err != nil
}

// overflow does some work while the kernel's queue is full, so that its events are lost.
func (s *served) overflow(work func()) {
	s.signal(unix.SIGSTOP)
	defer s.signal(unix.SIGCONT)
	most, _ := strconv.Atoi(s.Sh("cat /proc/sys/fs/inotify/max_queued_events"))
	names := []string{s.Path("flood0"), s.Path("flood1")}
	s.Sh("touch flood0 flood1")
	for i := range most + 100 {
		_ = os.Chmod(names[i%2], 0o644)
	}
	work()
}

// race takes snapshots for as long as some work goes on.
func (s *served) race(work func()) {
	gittest.Race(work, func() { _ = exec.Command("task-delta", "-C", s.Dir, "snapshot").Run() })
}

func TestServiceEqualsGit(t *testing.T) {
	gittest.EachSeed(t, 4, func(t *testing.T, m *gittest.Mutator) {
		const rounds = 30
		s, answered := serve(t, m.Repo, "task-delta"), 0
		for round := range rounds {
			switch {
			case round%15 == 10:
				s.overflow(m.Mutate)
			case round%3 == 0:
				s.race(m.Mutate)
			default:
				m.Mutate()
			}
			if s.wantGitsTree() {
				answered++
			}
		}
		if answered < rounds*3/4 {
			t.Errorf("the service answered only %d times", answered)
		}
	})
}

func TestCommandsDoTheWorkOfAServiceThatCannot(t *testing.T) {
	t.Parallel()
	s := serve(t, gittest.Build(t, "small"), "task-delta")
	for _, signal := range []unix.Signal{unix.SIGSTOP, unix.SIGKILL} {
		s.signal(signal)
		s.Sh("echo edit >>README.md")
		s.wantGitsTree()
	}
	s.wantExit()
	if status := s.Sh("task-delta service status"); !strings.HasPrefix(status, "scanning: no service is running") {
		t.Errorf("the status is %q", status)
	}
	serve(t, s.Repo, "task-delta").wantGitsTree()
}

func TestServiceGivesWayToTheCallersEnvironment(t *testing.T) {
	t.Parallel()
	s := serve(t, gittest.Build(t, "small"), "task-delta")
	s.Sh("mkdir -p ../config/git; echo notes >../config/git/ignore; touch notes")
	if got, want := s.Sh(`XDG_CONFIG_HOME="$PWD/../config" task-delta snapshot`), s.Git("rev-parse", "HEAD^{tree}"); got != want {
		t.Errorf("the tree is %s, want %s", got, want)
	}
	if mode := s.Sh("stat -c %a .git/task-delta/service.sock"); mode != "600" {
		t.Errorf("the socket's mode is %s", mode)
	}
}

func TestServiceExits(t *testing.T) {
	for name, script := range map[string]string{
		"stopped":        "../task-delta service stop",
		"store removed":  "rm -r .git/task-delta",
		"worktree gone":  `rm -rf "$PWD"`,
		"worktree moved": `mv "$PWD" ../moved`,
		"upgraded":       "cp ../task-delta ../new; mv ../new ../task-delta",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := gittest.Build(t, "small")
			repo.Sh(`cp "$(command -v task-delta)" ..`)
			s := serve(t, repo, "../task-delta")
			s.Sh(script)
			s.wantExit()
		})
	}
}

func TestOnlyStartLeavesAServiceBehind(t *testing.T) {
	t.Parallel()
	repo := gittest.Build(t, "small")
	if err := watch.Supported(repo.Dir); err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { repo.Sh("task-delta service stop") })
	// A service takes its lock before anything else, and the file stays.
	const everStarted = "test -e .git/task-delta/service.lock"
	repo.Sh(`task-delta start; task-delta settle; mkdir many; cd many; touch $(seq 6000); cd ..
		task-delta snapshot; task-delta summarize; task-delta run true; TASK_DELTA_SERVICE=off task-delta start
		if ` + everStarted + `; then exit 1; fi
		task-delta start
		timeout 30 sh -c 'until task-delta service status | grep -q ^watching; do :; done'`)
}
