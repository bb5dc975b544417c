package snapshot_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"task-delta/internal/gittest"
	"task-delta/snapshot"
)

// eachSeed runs a property for a few fixed seeds, or for as many as SNAPSHOT_SEEDS says.
func eachSeed(t *testing.T, property func(*testing.T, *mutator)) {
	seeds := 8
	if n, err := strconv.Atoi(os.Getenv("SNAPSHOT_SEEDS")); err == nil {
		seeds = n
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			m := &mutator{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), t: t, repo: gittest.New(t)}
			if seed%4 == 3 {
				m.repo.Git("config", "core.autocrlf", "input")
			}
			property(t, m)
		})
	}
}

func TestRandomChangesEqualGit(t *testing.T) {
	eachSeed(t, func(t *testing.T, m *mutator) {
		for range 40 {
			m.mutate()
			wantGitsTree(t, m.repo, take(t, m.repo, snapshot.Request{Restorable: m.IntN(2) == 0, Publish: m.IntN(4) == 0}))
		}
		m.wantEveryObject(take(t, m.repo, snapshot.Request{Publish: true}))
	})
}

// mutator changes a repository at random. Few names are used, so that changes collide.
type mutator struct {
	*rand.Rand
	t    *testing.T
	repo *gittest.Repo
}

func (m *mutator) pick(choices ...string) string { return choices[m.IntN(len(choices))] }

func (m *mutator) path() string {
	var names []string
	for range 1 + m.IntN(3) {
		names = append(names, m.pick("a", "a", "a", "b", "b", "a.o", "a-b", "a0", "sp ace", "new\nline", "\xff\xfe", "日本", "-x", "[a]"))
	}
	return filepath.Join(names...)
}

// clear makes room for something new at path, without following a link on the way.
func (m *mutator) clear(path string) string {
	for i, c := range []byte(path) {
		if c == '/' {
			if info, err := os.Lstat(m.repo.Path(path[:i])); err != nil || !info.IsDir() {
				m.repo.Remove(path[:i])
				m.check(os.Mkdir(m.repo.Path(path[:i]), 0o755))
			}
		}
	}
	m.repo.Remove(path)
	return m.repo.Path(path)
}

func (m *mutator) existing(wanted func(os.DirEntry) bool) (string, bool) {
	var paths []string
	m.check(filepath.WalkDir(m.repo.Dir, func(path string, entry os.DirEntry, err error) error {
		if entry.Name() == ".git" {
			return filepath.SkipDir
		}
		if path != m.repo.Dir && wanted(entry) {
			paths = append(paths, path)
		}
		return err
	}))
	if len(paths) == 0 {
		return "", false
	}
	return m.pick(paths...), true
}

func anything(entry os.DirEntry) bool { return entry.Name() != ".gitignore" }
func regular(entry os.DirEntry) bool  { return entry.Type().IsRegular() && anything(entry) }

func (m *mutator) mutate() {
	for range 1 + m.IntN(5) {
		m.mutateOnce()
	}
}

func (m *mutator) mutateOnce() {
	action := m.pick("write", "write", "write", "write", "edit", "edit", "chmod", "link", "remove", "move", "ignore", "ignore", "git", "git", "git", "intend", "nest")
	switch action {
	case "write":
		m.check(os.WriteFile(m.clear(m.path()), []byte(m.pick("one\n", "two\n", "cr\r\n", "", "a\r\nb\n")), 0o644))
	case "edit":
		if path, ok := m.existing(regular); ok {
			info, err := os.Stat(path)
			m.check(err)
			m.check(os.WriteFile(path, []byte(strings.Repeat(m.pick("x", "y", "z"), int(info.Size()))), 0))
			m.check(os.Chtimes(path, info.ModTime(), info.ModTime()))
		}
	case "chmod":
		if path, ok := m.existing(regular); ok {
			m.check(os.Chmod(path, []os.FileMode{0o644, 0o755, 0o600}[m.IntN(3)]))
		}
	case "link":
		// No link loops: Git keeps tracked files that one has replaced.
		m.check(os.Symlink(m.pick(".", "..", "nowhere"), m.clear(m.path())))
	case "remove":
		if path, ok := m.existing(func(os.DirEntry) bool { return true }); ok {
			m.check(os.RemoveAll(path))
		}
	case "move":
		if path, ok := m.existing(anything); ok {
			aside := m.repo.Path("../aside")
			m.check(os.Rename(path, aside))
			m.check(os.Rename(aside, m.clear(m.path())))
		}
	case "ignore":
		var rules string
		for range m.IntN(4) {
			rules += m.pick("", "", "!") + m.pick("a", "b/", "/a", "*.o", "a/b", "**/b", "a/**", "*", "*/", "a?b", `\[a]`, "[ab]", ".gitignore") + "\n"
		}
		m.check(os.WriteFile(m.clear(filepath.Join(filepath.Dir(m.path()), ".gitignore")), []byte(rules), 0o644))
	case "intend":
		if path, ok := m.existing(regular); ok {
			m.git("--literal-pathspecs", "add", "--force", "--intent-to-add", path)
		}
	case "nest":
		path := m.clear(m.path())
		m.git("init", "--quiet", "--template=", path)
		m.git("-C", path, "commit", "--allow-empty", "--message", m.pick("one", "two"))
	case "git":
		action = m.pick("add -A", "add -A", "add -Af", "commit -m x", "commit -am x", "reset", "reset --hard", "status",
			"rm -rf --cached a", "stash", "stash pop", "checkout HEAD~1", "gc --prune=now")
		m.git(strings.Fields(action)...)
	}
	m.t.Log(action)
}

// git runs a command that may well not apply to the repository as it is.
func (m *mutator) git(args ...string) {
	_ = exec.Command("git", append([]string{"-C", m.repo.Dir}, args...)...).Run()
}

func (m *mutator) check(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

// wantEveryObject fails unless Git can read all of a published tree.
func (m *mutator) wantEveryObject(published snapshot.Snapshot) {
	m.repo.Git("archive", "--output=../archive.tar", published.Tree.String())
}
