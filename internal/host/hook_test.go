package host

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"task-delta/internal/gittest"
)

func TestATaskIsRecordedWithItsStepsAndSummed(t *testing.T) {
	forEachAgent(t, func(t *testing.T, s speaker) {
		c := s.in(t, gittest.New(t))
		c.repo.Write("before.txt", "not the agent's\n")
		c.ask("chat", "")
		c.expect(finished, "")
		c.ask("edit", "")
		c.run("echo 1 >a")
		c.repo.Write("mine", "1\n")
		c.run("seq 2 >b")
		c.expect(finished, "3 files changed +4 -0 (task-delta show ")
		c.expect(finished, "")
		if got, want := describeSteps(c.wantTasks("edit: a b mine")), "[echo 1 >a] a, [] mine, [seq 2 >b] b"; got != want {
			t.Errorf("the steps are %q, want %q", got, want)
		}
	})
}

func TestAWriteIsCreditedWithItsOwnFileAlone(t *testing.T) {
	forEachAgent(t, func(t *testing.T, s speaker) {
		if s.write == "" {
			return
		}
		c := s.in(t, gittest.New(t))
		c.repo.Write("sub/old", "")
		c.dir = c.repo.Path("sub")
		c.ask("write", "")
		c.tool, c.path, c.callID = s.write, "new", "call"
		c.expect(callBegan, "")
		c.repo.Sh("echo 1 >sub/new; echo 1 >mine")
		c.expect(callEnded, "")
		c.expect(finished, "2 files changed")
		if got, want := describeSteps(c.wantTasks("write: mine sub/new")), "[sub/new] sub/new, [] mine"; got != want {
			t.Errorf("the steps are %q, want %q", got, want)
		}
	})
}

func TestATaskWithNoEndIsClosedAtItsLastStep(t *testing.T) {
	forEachAgent(t, func(t *testing.T, s speaker) {
		c := s.in(t, gittest.New(t))
		c.ask("first", "")
		c.run("echo 1 >a")
		c.repo.Write("mine", "typed after the interrupt\n")
		c.ask("second", "1 file changed +1 -0, interrupted")
		c.run("echo 1 >b")
		c.repo.Write("mine", "typed before leaving\n")
		c.expect(sessionEnded, "1 file changed +1 -0, interrupted")
		c.wantTasks("second: b interrupted", "first: a interrupted")
	})
}

func TestAReportedInterruptIsSummedWhereTheUserSeesIt(t *testing.T) {
	forEachAgent(t, func(t *testing.T, s speaker) {
		if s.names[aborted] == "" {
			return
		}
		c := s.in(t, gittest.New(t))
		c.ask("first", "")
		c.run("echo 1 >a")
		now, later := "1 file changed +1 -0, interrupted", ""
		if s.agent.Name == "claude" {
			now, later = later, now
		}
		c.expect(aborted, now)
		c.wantTasks("first: a interrupted")
		c.ask("second", later)
		c.expect(finished, "")
	})
}

func TestASecondStartLosesNothing(t *testing.T) {
	forEachAgent(t, func(t *testing.T, s speaker) {
		c := s.in(t, gittest.New(t))
		c.ask("edit", "")
		c.expect(prompted, "")
		c.run("echo 1 >a")
		c.send(c.say(prompted, c.moment))
		c.run("echo 1 >b")
		c.expect(finished, "changed")
		if s.agent.Name == "gemini" { // it has no turns by which to know a repeat
			c.wantTasks("edit: b", "edit: a interrupted")
		} else {
			c.wantTasks("edit: a b")
		}
	})
}

func TestOrphanEndsAreHarmlessAndAMissingStartIsMadeUpFor(t *testing.T) {
	forEachAgent(t, func(t *testing.T, s speaker) {
		c := s.in(t, gittest.New(t))
		c.repo.Write("mine", "1\n")
		c.turn, c.tool = "1", s.shell
		for _, meaning := range []kind{callEnded, finished, sessionEnded} {
			c.expect(meaning, "")
		}
		c.run("echo 1 >a")
		c.expect(finished, "1 file changed")
		c.wantTasks(": a")
	})
}

func TestADamagedSessionRecordLosesNoChange(t *testing.T) {
	forEachAgent(t, func(t *testing.T, s speaker) {
		c := s.in(t, gittest.New(t))
		c.ask("edit", "")
		c.run("echo 1 >a")
		c.repo.Write(".git/task-delta/hooks/"+digest(c.session), "\x00{")
		c.expect(finished, "1 file changed +1 -0")
	})
}

func TestAgentsKeepSeparateSessionsAndOverlapsAreMarked(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit()
	linked := gittest.At(t, repo.Dir+"-linked")
	repo.Git("worktree", "add", "--quiet", linked.Dir)
	all := speakers()
	first, second, apart := all[0].in(t, repo), all[1].in(t, repo), all[2].in(t, linked)
	first.ask("first", "")
	apart.ask("apart", "")
	first.run("echo 1 >a")
	second.ask("second", "")
	second.run("echo 1 >b")
	apart.run("echo 1 >c")
	second.expect(finished, "1 file changed +1 -0, overlapping")
	first.expect(finished, "overlapping")
	apart.expect(finished, "1 file changed +1 -0 (")
	first.wantTasks("first: a b overlapping")
	second.wantTasks("second: b overlapping")
	apart.wantTasks("apart: c")
}

func TestCallsAtTheSameTimeEachGetAStep(t *testing.T) {
	forEachAgent(t, func(t *testing.T, s speaker) {
		c := s.in(t, gittest.New(t))
		c.ask("edit", "")
		var calls sync.WaitGroup
		for i := range 6 {
			copied := *c
			calls.Go(func() { copied.run(fmt.Sprintf("echo 1 >%d", i)) })
		}
		calls.Wait()
		c.expect(finished, "6 files changed +6 -0")
		for _, step := range c.wantTasks("edit: 0 1 2 3 4 5").Steps {
			if step.Outside() || step.Call.Label == "" {
				t.Errorf("no call answers for %s", step.Files[0].Path)
			}
		}
	})
}

func TestATaskSettlesAfterTheAgentHasLeftItsFolder(t *testing.T) {
	forEachAgent(t, func(t *testing.T, s speaker) {
		c := s.in(t, gittest.New(t))
		c.ask("edit", "")
		c.run("echo 1 >a")
		c.dir = t.TempDir()
		c.run("echo 1 >b")
		c.expect(finished, "2 files changed")
		c.wantTasks("edit: a b")
	})
}

func TestOutsideARepositoryEachSessionIsToldOnce(t *testing.T) {
	forEachAgent(t, func(t *testing.T, s speaker) {
		folder := gittest.At(t, t.TempDir())
		for range 2 {
			c := s.in(t, folder)
			c.ask("first", "not in a Git repository")
			c.run("true")
			c.expect(finished, "")
			c.ask("second", "")
		}
		if left := must(os.ReadDir(folder.Dir)); len(left) > 0 {
			t.Errorf("the hook left %v", left)
		}
	})
}

func TestAFailureIsShownOnceAndLogged(t *testing.T) {
	forEachAgent(t, func(t *testing.T, s speaker) {
		c := s.in(t, gittest.New(t))
		c.hook.Options.Settings.MaxUntrackedFiles = 1
		c.repo.Sh("touch a b")
		c.ask("edit", "this task is not being recorded")
		c.run("rm b")
		c.run("echo 1 >a")
		c.expect(finished, "")
		c.wantTasks()
		if !slices.ContainsFunc(Failures(), func(f Failure) bool { return f.Dir == c.dir && f.Agent == s.agent.Name }) {
			t.Errorf("the log lacks the failure: %+v", Failures())
		}
		c.ask("again", "")
		c.run("echo 2 >a")
		c.expect(finished, "1 file changed +1 -1")
	})
}

func TestBadInputIsOnlyAMessage(t *testing.T) {
	forEachAgent(t, func(t *testing.T, s speaker) {
		c := s.in(t, gittest.New(t))
		for _, payload := range []string{"", "{", "[]", "\x1b[2J", `{"cwd": 1, "directory": 1}`} {
			if got := c.send([]byte(payload)); !strings.Contains(got, "reading the event") || strings.ContainsAny(got, "\x1b\n") {
				t.Errorf("%q gave %q", payload, got)
			}
		}
		if got := c.send(slices.Concat([]byte("\ufeff"), c.say(prompted, c.moment), []byte("\r\n"))); got != "" {
			t.Errorf("a byte-order mark gave %q", got)
		}
		c.dir = c.repo.Path("gone")
		c.ask("edit", "cannot enter the folder")
	})
}

func TestTheFailureLogIsBounded(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	for i := range 3 * keptFailures {
		logFailure("claude", "", fmt.Errorf("%d %s", i, strings.Repeat("x", 2*longestFailure)))
	}
	failures := Failures()
	last := failures[len(failures)-1].Message
	if len(failures) > keptFailures || len(last) > longestFailure+3 || !strings.HasPrefix(last, "299 ") {
		t.Errorf("%d failures are kept, the last of them %q", len(failures), last)
	}
}

func TestWorkThatPanicsOrHangsIsGivenUpInTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		_, err := within(t.Context(), began, leavingLimit, func(context.Context) (int, error) { panic("oops") })
		if err == nil || !strings.Contains(err.Error(), "oops") {
			t.Errorf("a panic gave %v", err)
		}
		stuck := make(chan int)
		defer close(stuck)
		_, err = within(t.Context(), began, leavingLimit, func(context.Context) (int, error) { return <-stuck, nil })
		if !errors.Is(err, errTooSlow) || time.Since(began) >= leavingLimit {
			t.Errorf("a hang gave %v after %v", err, time.Since(began))
		}
	})
}
