package task_test

import (
	"errors"
	"runtime"
	"strings"
	"testing"

	"task-delta/internal/history"
	"task-delta/internal/task"
	"task-delta/patch"
	"task-delta/snapshot/restore"
)

func TestUndoAndRedoAreExact(t *testing.T) {
	const mixedEndings = `printf 'a\r\nb\nc\r\n' >mixed; `
	cases := map[string]struct{ setUp, work string }{
		"shell edits":       {"", "sed s/hello/bye/ src/greet.go >new; mv new src/greet.go; mv README.md docs; rm src/main.go; chmod +x docs/guide.txt"},
		"new folders":       {"", "mkdir -p a/b/c; echo x >a/b/c/x"},
		"deleted folder":    {"", "rm -r src"},
		"emptied folder":    {"", "rm src/*"},
		"binary":            {`printf '\0one' >blob`, `printf '\0two' >blob; printf '\0' >other`},
		"empty files":       {": >empty", "rm empty; : >other"},
		"file to folder":    {"", "rm README.md; mkdir README.md; echo x >README.md/x"},
		"folder to file":    {"", "rm -r src; echo x >src"},
		"links":             {"ln -s README.md old; ln -s nowhere broken", "rm old broken; ln -s docs old; ln -s src new"},
		"file to link":      {"echo theirs >../target", "rm README.md; ln -s ../target README.md"},
		"folder to link":    {"echo theirs >build/main.go", "rm -r src; ln -s build src"},
		"private file":      {"echo key >key; chmod 600 key", "rm key"},
		"file made public":  {"echo key >key; chmod 600 key", "chmod 644 key"},
		"read-only file":    {"chmod 444 README.md", "rm -f README.md; echo x >README.md"},
		"private folder":    {"mkdir -m 700 keys; echo key >keys/a", "rm -r keys"},
		"text=auto":         {mixedEndings + "echo '* text=auto' >.gitattributes; git add -A; git commit -qm x", "echo d >>mixed"},
		"autocrlf":          {mixedEndings + "git config core.autocrlf true; git add -A; git commit -qm x", "rm mixed"},
		"only line endings": {mixedEndings + "echo '* text' >.gitattributes; git add -A; git commit -qm x", `printf 'a\nb\nc\n' >mixed`},
		"lossy filter": {
			"git config filter.up.clean 'tr a-z A-Z'; echo '*.f filter=up' >.gitattributes; echo miXed >a.f; git add -A; git commit -qm x",
			"echo other >a.f",
		},
		"ignored since":    {"echo x >notes", "rm notes; echo notes >>.gitignore"},
		"unignored":        {"echo key >a.log", ": >.gitignore"},
		"committed":        {"", "echo x >README.md; git commit -qam work"},
		"staged half":      {"echo staged >>README.md; git add README.md; echo not >>README.md", "echo x >README.md"},
		"odd names":        {`for n in 日本語 -dash '*' 'a b' "$(printf 'new\nline')"; do echo x >"./$n"; done`, `rm ./-dash '*'; for n in 日* a\ b new*; do echo y >"$n"; done`},
		"name not unicode": {`echo x >"$(printf 'caf\351')"`, `echo y >"$(printf 'caf\351')"; mkdir "$(printf '\377')"; echo z >"$(printf '\377')/z"`},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			if name == "name not unicode" && runtime.GOOS != "linux" {
				t.Skip("the file system refuses such names")
			}
			t.Parallel()
			a := newAgent(t)
			a.Sh(c.setUp)
			before := a.disk()
			done := a.perform(c.work)
			after := a.disk()
			const gitState = "cksum .git/index .git/HEAD .git/logs/HEAD; git for-each-ref; cat ../target 2>&1 || :"
			git := a.Sh(gitState)

			a.undo(done)
			a.wantDisk(before)
			a.wantExtent(done, history.FullyUndone)
			a.redo()
			a.wantDisk(after)
			a.wantExtent(done, history.NotUndone)
			if now := a.Sh(gitState); now != git {
				t.Errorf("Git's state went from\n%s\nto\n%s", git, now)
			}
		})
	}
}

func TestUndoSparesWhatTheTaskDidNotChange(t *testing.T) {
	a := newAgent(t)
	first := a.perform("echo data/ >>.gitignore; mkdir out; echo x >out/x; echo x >README.md")
	a.perform("echo second >src/main.go")
	a.Sh("mkdir data empty; echo mine >data/x; echo mine >out/r.json; echo mine >out/r.log")
	want := a.disk()
	delete(want, "out/x")
	want["README.md"] = strings.Replace(want["README.md"], " x\n", " # Project\n", 1)
	want[".gitignore"] = strings.TrimSuffix(want[".gitignore"], "data/\n")
	a.undo(first)
	a.wantDisk(want)
}

func TestUndoLeavesIgnoredFilesAndRepositoriesAlone(t *testing.T) {
	a := newAgent(t)
	older := a.perform("echo x >older")
	done := a.perform("echo x >made; echo x >README.md; git init -q nested; git -C nested commit -q --allow-empty -m x")
	a.Sh("echo made >>.gitignore")
	if plan := a.undo(done); len(plan.LeftAlone) != 2 || len(plan.Files) != 1 {
		t.Errorf("changed %v and left %v alone", plan.Files, plan.LeftAlone)
	}
	a.Sh("test -f made -a -d nested/.git")
	a.wantExtent(done, history.PartlyUndone)
	if next, err := a.NextToUndo(t.Context()); err != nil || next.ID != older.ID {
		t.Errorf("next to undo is %q (%v), want the older task", next.ID, err)
	}
}

const (
	editTop    = "sed 's/^line 1$/top/' docs/guide.txt >../new; cat ../new >docs/guide.txt"
	editBottom = "sed 's/^line 50$/bottom/' docs/guide.txt >../new; cat ../new >docs/guide.txt"
)

func (a agent) wantGuide(top, bottom string) {
	a.t.Helper()
	if lines := strings.Split(a.Read("docs/guide.txt"), "\n"); lines[0] != top || lines[49] != bottom || len(lines) != 61 {
		a.t.Fatalf("the guide is %q, want %q at its top and %q on line 50", lines, top, bottom)
	}
}

func TestLaterWorkIsMerged(t *testing.T) {
	a := newAgent(t)
	done := a.perform(editTop)
	a.Sh(editBottom + "; chmod 600 docs/guide.txt")
	before := a.disk()
	if plan := a.undo(done); !plan.Files[0].Merged {
		t.Error("the plan does not say that the file is merged")
	}
	a.wantGuide("line 1", "bottom")
	if state := a.disk()["docs/guide.txt"]; !strings.HasPrefix(state, "-rw------- ") {
		t.Errorf("the file is no longer private: %.10s", state)
	}
	a.redo()
	a.wantDisk(before)
}

func TestConflictWritesNothingUnlessForced(t *testing.T) {
	for name, c := range map[string]struct{ work, later, mine string }{
		"same line":          {editTop, "echo mine >docs/guide.txt", "docs/guide.txt"},
		"added, then edited": {"echo x >new", "echo mine >new", "new"},
		"deleted, then made": {"rm src/main.go", "echo mine >src/main.go", "src/main.go"},
		"binary":             {`printf '\0' >src/main.go`, "echo mine >src/main.go", "src/main.go"},
		"file for a folder":  {"rm -r src", "echo mine >src", "src"},
		"folder for a file":  {"rm -r src/main.go; mkdir src/main.go; echo x >src/main.go/x", "echo mine >src/main.go/x", "src/main.go/x"},
		"edited, then gone":  {editTop, "rm docs/guide.txt", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := newAgent(t)
			done := a.perform(c.work + "; echo x >README.md")
			a.Sh(c.later)
			before, plan := a.disk(), a.planUndo(done)
			a.wantFailure(a.Apply(t.Context(), plan, false), "later work is in the way in 1 file")
			a.wantDisk(before)

			a.check(a.Apply(t.Context(), plan, true))
			a.wantFile("README.md", "# Project\n")
			saved := ""
			for _, file := range plan.Files {
				if file.Backup != "" {
					a.wantFile(file.Backup, "mine\n")
					saved = file.Path
				}
			}
			if saved != c.mine {
				t.Errorf("saved %q, want %q", saved, c.mine)
			}
			a.redo()
			a.wantDisk(before)
		})
	}
}

func TestAFileIsRecheckedJustBeforeItIsReplaced(t *testing.T) {
	for _, meanwhile := range []string{"echo mine >src/main.go", "mv src ../moved; ln -s ../moved src", "echo mine >src/greet.go"} {
		a := newAgent(t)
		plan := a.planUndo(a.perform("echo x >README.md; echo x >src/main.go; rm src/greet.go"))
		a.Sh(meanwhile)
		before := a.disk()
		if err := a.Apply(t.Context(), plan, true); !errors.Is(err, restore.ErrChanged) {
			t.Fatalf("after %q: %v", meanwhile, err)
		}
		a.wantDisk(before)
		a.Sh("test ! -e ../moved || test \"$(ls -A ../moved; cat ../moved/*)\" = 'main.go\nx'")
	}
}

func TestUndoOfFilesAndHunks(t *testing.T) {
	a := newAgent(t)
	before := a.disk()
	done := a.perform(editTop + ";" + editBottom + "; echo x >src/main.go; echo x >src/new.go")
	after := a.disk()
	detail, err := a.Detail(done.ID)
	a.check(err)
	guide, err := a.Patch(t.Context(), detail.Files[0], patch.Options{})
	a.check(err)
	undoHunk := func(i int) {
		a.apply(a.planned(a.PlanUndo(t.Context(), task.Undo{Task: a.reread(done), Paths: []string{"docs/guide.txt"}, Hunk: &guide.Hunks[i]})))
	}

	undoHunk(1)
	a.wantGuide("top", "line 50")
	a.undo(done, "src")
	a.wantExtent(done, history.PartlyUndone)
	undoHunk(0)
	a.wantDisk(before)
	a.wantExtent(done, history.FullyUndone)
	for range 3 {
		a.redo()
	}
	a.wantDisk(after)
	a.wantExtent(done, history.NotUndone)

	// What was taken back already is not taken back again.
	a.undo(done, "src/main.go")
	a.Write("src/main.go", "mine\n")
	a.undo(done)
	a.wantFile("src/main.go", "mine\n")
	a.wantExtent(done, history.FullyUndone)
}

func TestChangesOutsideCallsStayUnlessAskedFor(t *testing.T) {
	a := newAgent(t)
	before := a.disk()
	a.start("edit")
	a.shell("1", editTop)
	a.Sh(editBottom + "; echo mine >mine")
	done := a.settle().Task

	plan := a.undo(done)
	a.wantGuide("line 1", "bottom")
	a.wantFile("mine", "mine\n")
	if len(plan.LeftAlone) != 2 || plan.LeftAlone[0].Reason != task.PartlyChangedOutside || plan.LeftAlone[1].Reason != task.ChangedOutside {
		t.Errorf("left alone: %v", plan.LeftAlone)
	}
	a.undo(done, "mine")
	a.Sh("test ! -e mine")
	a.apply(a.planned(a.PlanUndo(t.Context(), task.Undo{Task: a.reread(done), Outside: true})))
	a.wantDisk(before)
}

func TestMovesReachAnyCallOfAnyBranch(t *testing.T) {
	a := newAgent(t)
	root := a.disk()
	trunk := a.perform("echo 1 >a; echo x >passing", "echo 2 >a; rm passing", "echo 3 >a")
	fork := a.disk()
	left := a.perform("echo left >a; rm README.md")
	leftTip := a.disk()
	a.move(task.Move{Task: left, Reverse: true})
	a.wantDisk(fork)
	right := a.perform("echo right >a; echo x >b")
	rightTip := a.disk()

	a.move(task.Move{Task: right, Reverse: true}, task.Move{Task: left})
	a.wantDisk(leftTip)
	a.wantExtent(right, history.FullyUndone)
	a.wantExtent(left, history.NotUndone)

	plan := a.move(task.Move{Task: left, Reverse: true}, task.Move{Task: trunk, Reverse: true, Steps: []int{1, 2}})
	a.wantFile("a", "1\n")
	a.wantFile("passing", "x\n")
	a.wantExtent(trunk, history.PartlyUndone)
	if net := plan.Files[1]; net.Path != "a" || net.Insertions != 1 || net.Deletions != 1 {
		t.Errorf("the net change is %+v", net)
	}
	a.move(task.Move{Task: trunk, Reverse: true, Steps: []int{0}})
	a.wantDisk(root)
	a.wantExtent(trunk, history.FullyUndone)

	a.move(task.Move{Task: trunk, Steps: []int{0}})
	a.move(task.Move{Task: trunk}, task.Move{Task: right})
	a.wantDisk(rightTip)
	if _, err := a.PlanRedo(t.Context(), trunk.ID); !errors.Is(err, task.ErrNothingToRedo) {
		t.Errorf("redo of a task that is in effect again: %v", err)
	}
}

func TestMovingOverAnUndoneTaskChangesNothing(t *testing.T) {
	a := newAgent(t)
	first, second := a.perform(editTop), a.perform("sed 's/^top$/higher/' docs/guide.txt >../new; cat ../new >docs/guide.txt")
	a.undo(second)
	a.Sh(editBottom)
	a.move(task.Move{Task: second, Reverse: true}, task.Move{Task: first, Reverse: true})
	a.wantGuide("line 1", "bottom")
}

func TestRedoOfOneTaskAmongSeveral(t *testing.T) {
	a := newAgent(t)
	first, second := a.perform("echo x >a"), a.perform("echo x >b")
	a.undo(first)
	a.undo(second)
	a.apply(a.planned(a.PlanRedo(t.Context(), first.ID)))
	a.Sh("test -f a -a ! -e b")
	a.redo()
	a.Sh("test -f a -a -f b")
}

func TestEditsAfterAStoppedCallAreNotTheAgents(t *testing.T) {
	a := newAgent(t)
	a.start("stopped")
	a.shell("1", "echo x >theirs")
	a.begin(history.Call{ID: "2", Tool: "bash"})
	a.Write("mine", "mine\n")
	_, err := a.NextToUndo(t.Context())
	unsettled, ok := errors.AsType[task.UnsettledError](err)
	if !ok {
		t.Fatalf("next to undo: %v", err)
	}
	settled, err := a.SettleStopped(t.Context(), unsettled.Task.ID)
	a.check(err)
	if plan := a.undo(settled.Task); len(plan.LeftAlone) != 1 {
		t.Errorf("left alone: %v", plan.LeftAlone)
	}
	a.Sh("test -f mine -a ! -e theirs")
}
