package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"task-delta/internal/gittest"
)

func TestGlobalAndIncludedConfiguration(t *testing.T) {
	home := gittest.At(t, t.TempDir())
	t.Setenv("HOME", home.Dir)
	u := userOf(t, gittest.Build(t, "small"))
	home.Write(".gitconfig", "[include]\npath = shared\n[includeIf \"gitdir:**/repo/\"]\npath = ~/here\n[diff]\nnoprefix = true\n[color]\nui = always\n")
	home.Write("shared", "[core]\nautocrlf = true\n")
	home.Write(".config/git/ignore", "*.swp\n")
	u.Sh("echo swap >a.swp; echo backup >a.bak")
	u.journey(`printf 'new\r\n' >new.txt`)

	// An included file that appears later counts at once.
	home.Write("here", "[core]\nexcludesFile = ~/ignored\nautocrlf = false\n")
	home.Write("ignored", "*.bak\n")
	u.same("the tree", u.run("snapshot"), u.oracle().tree())
}

func TestVariablesThatPointAtAnotherRepository(t *testing.T) {
	u := newUser(t)
	decoy := userOf(t, gittest.Build(t, "every-change"))
	for name, path := range map[string]string{
		"GIT_DIR": ".git", "GIT_COMMON_DIR": ".git", "GIT_WORK_TREE": ".", "GIT_INDEX_FILE": ".git/index",
		"GIT_OBJECT_DIRECTORY": ".git/objects", "GIT_QUARANTINE_PATH": ".git/objects",
	} {
		u.env = append(u.env, name+"="+decoy.Path(path))
	}
	u.env = append(u.env, "GIT_PREFIX=src/", "GIT_NAMESPACE=other", "GIT_GLOB_PATHSPECS=1", "GIT_EXTERNAL_DIFF=false")
	before := decoy.filesIn(decoy.Dir)
	u.Write(".gitattributes", "* text=auto\n")
	u.journey(editEndings)
	u.same("the other repository", decoy.filesIn(decoy.Dir), before)
}

func TestFromInsideAGitHook(t *testing.T) {
	u := newUser(t)
	u.Sh(`git worktree add -q ../linked; mkdir .git/hooks
		printf '#!/bin/sh\ntask-delta -C src run -- sh -c "echo formatted >>main.go"\n' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`)
	linked := userOf(t, gittest.At(t, u.Path("../linked")))
	for _, committer := range []*user{u, linked} {
		committer.Sh("echo more >>README.md; git commit -q -m partial README.md")
		task := committer.report("show")
		u.same("the task", []string{task.paths(), task.To}, []string{"src/main.go", committer.Tree()})
		u.same("tasks", len(committer.log()), 1)
	}
}

func TestSomebodyElsesRepositoryIsRefused(t *testing.T) {
	u := newUser(t)
	u.task("echo a >a")
	if os.Chown(u.Dir, os.Getuid()+1, -1) != nil {
		// Only root can give a folder away. Git's own tests pretend in this way.
		u.env = append(u.env, "GIT_TEST_ASSUME_DIFFERENT_OWNER=1")
		u.Remove(".git/task-delta/repository.json")
	}
	before := u.filesIn(u.Dir)
	for _, command := range []string{"snapshot", "summarize", "start", "log", "show", "undo", "prune"} {
		u.refused("dubious ownership|safe.directory", command)
	}
	u.same("the repository", u.filesIn(u.Dir), before)

	u.env = append(u.env, "GIT_CONFIG_GLOBAL="+u.Path(".git/trust"))
	u.Write(".git/trust", "[safe]\ndirectory = *\n")
	u.same("tasks once it is trusted", len(u.log()), 1)
}

func TestPartialCloneNamesWhatItLacksAndNeverFetches(t *testing.T) {
	t.Parallel()
	for _, filter := range []string{"blob:none", "tree:0"} {
		u := kind{setup: allowClones + `git clone -q --filter=` + filter + ` "file://$PWD" ../clone`, dir: "../clone"}.build(t)
		before := u.filesIn(u.gitDir, "task-delta")
		for _, format := range []string{"text", "patch"} {
			u.refused("fetch", "summarize", "--from=HEAD~", "--to=HEAD", "--format", format)
		}
		u.same("the Git directory", u.filesIn(u.gitDir, "task-delta"), before)
		u.Git("diff", "HEAD~")
		u.same("the files once they are fetched", u.report("summarize", "--from=HEAD~").paths(), "README.md")
	}
}

func TestWorktreesKeepSeparateHistories(t *testing.T) {
	u := newUser(t)
	u.Sh("git worktree add -q ../linked; git clone -q --bare . ../remote")
	linked := userOf(t, gittest.At(t, u.Path("../linked")))
	before := linked.files()
	here, there := u.task("echo a >a"), linked.task("echo b >>README.md")
	u.same("the logs", [][]delta{u.log(), linked.log()}, [][]delta{{here}, {there}})
	u.run("prune", "--all")
	u.Sh("git gc -q --prune=now; git fetch -q ../remote; git fsck --strict")
	linked.undoes(before)
}

func TestNestedRepositoriesCountAsTheirCommits(t *testing.T) {
	u := newUser(t)
	u.Sh(addSubmodule + "git clone -q . nested; git init -q unborn; echo x >unborn/x")
	git := u.oracle()
	task := u.task("echo a >a; echo y >unborn/x; for r in lib nested; do echo more >>$r/README.md; git -C $r commit -qam more; done")
	u.same("the files", task.paths(), "a lib nested")
	u.same("what is not covered", fmt.Sprint(task.Uncovered), "[{unborn a nested repository without a commit}]")
	after := u.files()
	delete(after, "a")
	u.undoes(after)
	u.Remove("unborn")
	u.same("the tree", u.run("snapshot"), git.tree())
}

func TestFilesAreNotMadeOrDeletedByAGitFolderComingOrGoing(t *testing.T) {
	u := newUser(t)
	u.Sh("git clone -q . template; echo draft >template/draft; mkdir plain; echo a >plain/a; echo b >plain/b")
	u.Sh("git -C template rm -rq src docs .gitignore")
	before := u.files()
	task := u.task("rm -rf template/.git; cd plain; rm b; git init -q; git add a; git commit -qm first")
	u.same("the files", task.paths(), "plain plain/b template")
	u.same("paths not covered", len(task.Uncovered), 3)
	delete(before, "plain/b") // undo does not write into another repository
	u.undoes(before)
}

func TestLocalEditsBehindSkipWorktreeComeBack(t *testing.T) {
	u := newUser(t)
	u.Sh("git update-index --skip-worktree README.md docs/guide.txt src/main.go; echo local | tee -a README.md docs/guide.txt src/main.go")
	before := u.files()
	task := u.task("rm -r README.md docs; echo more >>src/main.go")
	u.same("the files", fmt.Sprint(task.Files), "[{README.md deleted 0 2 false false} {docs/guide.txt deleted 0 61 false false} {src/main.go modified 1 0 false false}]")
	u.undoes(before)
}

func TestRepositoryThatIsMovedOrCopiedDuringATask(t *testing.T) {
	u := newUser(t)
	u.Git("gc", "--quiet")
	before := u.files()
	u.run("start")
	u.Sh("echo more >>README.md; cp -Rp . ../copy; mv \"$PWD\" ../moved")
	for _, name := range []string{"copy", "moved"} {
		there := userOf(t, gittest.At(t, filepath.Join(filepath.Dir(u.Dir), name)))
		u.same("the files", there.report("settle").paths(), "README.md")
		there.undoes(before)
	}
}

const rewriteHistory = `git checkout -q --orphan fresh; git commit -qam fresh; git branch -qD main; git branch -m main
	git reflog expire --expire=now --all; git gc -q --prune=now`

func TestPacksAreHeldOnlyForTheTasksThatNeedThem(t *testing.T) {
	u := newUser(t)
	u.Git("gc", "--quiet")
	before := u.files()
	u.run("start", "--session=first")
	u.Sh("echo other >README.md; git rm -qr src;" + rewriteHistory)
	u.run("prune")
	u.run("start", "--session=second")
	u.same("packs", len(u.matching("pinned/pack/*.pack")), 2)
	u.run("settle", "--session=first")
	u.same("packs", len(u.matching("pinned/pack/*.pack")), 1)
	u.undoes(before, "--force", u.report("show").ID)
	u.run("settle", "--session=second")
	u.same("packs are held", exists(u.stored("pinned")), false)
}

func TestFailingFilterIsReportedAndNotRerunOnUnchangedFiles(t *testing.T) {
	u := newUser(t)
	u.Sh(`git config filter.count.clean 'echo >>.git/runs; ! test -f .git/broken && cat'; git config filter.count.required true
		echo '*.dat filter=count' >.gitattributes; echo a >a.dat; touch .git/index.lock`)
	for i := range 5 {
		u.task(fmt.Sprint("touch a.dat; echo ", i, " >>README.md"))
	}
	u.same("runs of the filter", u.Read(".git/runs"), "\n")

	u.Sh("touch .git/broken; echo b >a.dat")
	u.refused("a.dat|filter", "start")
	u.Sh("rm .git/broken; echo unrecorded >>README.md")
	u.refused("could not be captured", "undo")
	u.same("the next task", u.task("echo c >a.dat").paths(), "a.dat")
}

func TestFilesThatLFSHoldsAreNotCopied(t *testing.T) {
	t.Parallel()
	for name, setup := range map[string]string{
		"as checked out": "", "touched since": "touch *.dat", "stored elsewhere": "mv .git/lfs .git/big; git config lfs.storage big",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := kind{needs: needsLFS, setup: lfsFiles + setup}.build(t)
			before := u.files()
			u.run("start")
			u.same("copies", []bool{exists(u.object(u.blobOf("big.dat"))), exists(u.object(u.blobOf("same.dat")))}, []bool{false, false})
			u.run("prune")
			u.Sh(editLFS + "; rm -rf .git/lfs .git/big")
			u.same("the files", u.report("settle").paths(), "big.dat gone.dat new.dat small.dat")
			u.run("prune")
			u.same("links", u.matching("objects/*/*.lfs"), []string(nil))
			u.undoes(before)
		})
	}
}

func TestPulledWorkIsNotTheAgents(t *testing.T) {
	t.Parallel()
	u := kind{setup: "git clone -q . ../clone", dir: "../clone"}.build(t)
	pull := "echo theirs >>../repo/README.md; git -C ../repo commit -qam theirs; git pull -q --ff-only"
	u.task("echo a >a")
	u.Sh(pull)
	u.same("a task after a pull", u.task(":").paths(), "")
	task := u.task(pull + "; echo mine >>a")
	u.same("a task with a pull", []any{task.HeadMoved, task.paths(), task.Files[0].Upstream, task.Files[1].Upstream}, []any{true, "README.md a", true, false})
	u.refused("HEAD moved", "undo")
}
