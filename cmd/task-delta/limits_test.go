package main_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"task-delta/snapshot"
	"task-delta/snapshot/store"
)

func TestLargeFileThatKeepsChangingTakesNoSpace(t *testing.T) {
	u := newUser(t)
	u.set(`{"max_untracked_size": "64KiB"}`)
	for i := range 5 {
		u.run("start")
		u.writeNoise("huge.bin", 200<<10)
		u.Write("a", fmt.Sprint(i))
		u.same("what is not covered", fmt.Sprint(u.report("settle").Uncovered), "[{huge.bin untracked and over 64 KiB}]")
	}
	after := u.Read("huge.bin")
	u.run("undo")
	u.same("it is spared and not stored", []bool{u.Read("huge.bin") == after, u.storeSize() < 64<<10}, []bool{true, true})
}

func TestTooMuchIsRefusedBeforeAnyOfItIsStored(t *testing.T) {
	u := newUser(t)
	u.Sh("mkdir cache media; for i in 1 2 3 4 5 6; do echo $i >cache/$i; done")
	refused := func(phrases string) {
		for _, command := range []string{"start", "snapshot", "summarize"} {
			u.refused(phrases, command)
		}
		u.same("objects", u.matching("objects/??/*"), []string(nil))
	}
	u.set(`{"max_untracked_files": 5}`)
	refused(`"cache/"|.gitignore|max_untracked_files`)

	// At the default limits, with files that take no space.
	u.set("{}")
	for i := range 65 {
		u.Write(fmt.Sprint("media/", i), "")
		u.check(os.Truncate(u.Path(fmt.Sprint("media/", i)), 32<<20))
	}
	refused(`2 GiB|"media/"|max_snapshot_size`)

	u.Remove("media")
	u.env = append(u.env, "HOME="+u.Dir)
	refused("home folder|allow_home")
}

func TestStoreIsPrivateWhateverTheUmask(t *testing.T) {
	u := newUser(t)
	const key = "a-key-in-the-environment"
	u.Sh(`umask 000; export OPENAI_API_KEY=` + key + ` TASK_DELTA_SERVICE=off; git config core.sharedRepository all; git config core.autocrlf true
		task-delta run -- sh -c 'printf "a\r\n" >a'; task-delta undo; task-delta redo; task-delta prune; task-delta start`)
	u.check(filepath.Walk(u.stored(), func(path string, info os.FileInfo, err error) error {
		if err == nil && info.Mode().Perm() != map[bool]os.FileMode{true: 0o700, false: 0o600}[info.IsDir()] {
			t.Errorf("%s is %v", strings.TrimPrefix(path, u.gitDir), info.Mode())
		}
		return err
	}))
	u.same("the store holds the key", u.holds(key), false)
}

func TestGitDirectoryInsideTheWorktreeIsNotSnapshotted(t *testing.T) {
	t.Parallel()
	u := kind{setup: "git init -q --separate-git-dir=state"}.build(t)
	u.task("echo a >a")
	tree, size := u.report("summarize").To, u.storeSize()
	u.same("a task that does nothing", u.task(":").paths(), "")
	u.same("the tree", u.report("summarize").To, tree)
	if grown := u.storeSize() - size; grown > 4<<10 {
		t.Errorf("the store grew by %d bytes", grown)
	}
}

func TestLargeLooseObjectsAreNotCopied(t *testing.T) {
	u := newUser(t)
	u.writeNoise("asset", 100<<10)
	u.Commit()
	before, blob := u.files(), u.blobOf("asset")
	u.run("start")
	ours, oursErr := os.Stat(u.object(blob))
	gits, gitsErr := os.Stat(filepath.Join(u.gitDir, "objects", blob[:2], blob[2:]))
	u.check(errors.Join(oursErr, gitsErr))
	u.same("they are one file", os.SameFile(ours, gits), true)
	u.Sh("rm asset;" + rewriteHistory)
	u.run("settle")
	u.undoes(before, "--force")
}

func TestTheFileSystemsRootIsRefused(t *testing.T) {
	root := filepath.VolumeName(os.TempDir()) + string(filepath.Separator)
	if err := (snapshot.Limits{}).AllowRoot(root); !errors.As(err, new(*snapshot.LimitError)) {
		t.Errorf("got %v", err)
	}
}

func TestIgnoredFoldersAreNotEntered(t *testing.T) {
	u := newUser(t)
	repo, err := store.Open(t.Context(), u.Dir)
	u.check(err)
	defer repo.Close()
	paths := func() int {
		snapshotter := snapshot.New(repo, nil)
		_, err := snapshotter.Take(t.Context(), snapshot.Request{Restorable: true})
		u.check(err)
		return snapshotter.Paths()
	}
	u.Write("src/build/first", "")
	few := paths()
	for i := range 100 {
		u.Write(fmt.Sprintf("src/build/%d/%d", i%10, i), "")
	}
	u.same("paths gone through", paths(), few)
}
