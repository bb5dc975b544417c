package gittest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// EachSeed runs a property for a few fixed seeds, or for as many as SEEDS says.
func EachSeed(t *testing.T, seeds int, property func(*testing.T, *Mutator)) {
	if n, err := strconv.Atoi(os.Getenv("SEEDS")); err == nil {
		seeds = n
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			m := &Mutator{rand.New(rand.NewPCG(uint64(seed), 0)), New(t), t.Log}
			if seed%4 == 3 {
				m.Git("config", "core.autocrlf", "input")
			}
			property(t, m)
		})
	}
}

// Race calls rival over and over for as long as work goes on.
func Race(work, rival func()) {
	var over atomic.Bool
	var racer sync.WaitGroup
	defer racer.Wait()
	defer over.Store(true)
	racer.Go(func() {
		for !over.Load() {
			rival()
		}
	})
	work()
}

// Mutator changes a repository at random. Few names are used, so that changes collide.
type Mutator struct {
	*rand.Rand
	*Repo
	log func(...any)
}

func (m *Mutator) pick(choices ...string) string { return choices[m.IntN(len(choices))] }

func (m *Mutator) path() string {
	var names []string
	for range 1 + m.IntN(3) {
		names = append(names, m.pick("a", "a", "a", "b", "b", "a.o", "a-b", "a0", "sp ace", "new\nline", "\xff\xfe", "日本", "-x", "[a]"))
	}
	return filepath.Join(names...)
}

// clear makes room for something new at path, without following a link on the way.
func (m *Mutator) clear(path string) string {
	for i, c := range []byte(path) {
		if c == '/' {
			if info, err := os.Lstat(m.Path(path[:i])); err != nil || !info.IsDir() {
				m.Remove(path[:i])
				m.check(os.Mkdir(m.Path(path[:i]), 0o755))
			}
		}
	}
	m.Remove(path)
	return m.Path(path)
}

func (m *Mutator) existing(wanted func(os.DirEntry) bool) (string, bool) {
	var paths []string
	m.check(filepath.WalkDir(m.Dir, func(path string, entry os.DirEntry, err error) error {
		if entry.Name() == ".git" {
			return filepath.SkipDir
		}
		if path != m.Dir && wanted(entry) {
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

// Mutate makes a few changes.
func (m *Mutator) Mutate() {
	for range 1 + m.IntN(5) {
		m.mutateOnce()
	}
}

func (m *Mutator) mutateOnce() {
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
			aside := m.Path("../aside")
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
			m.try("--literal-pathspecs", "add", "--force", "--intent-to-add", path)
		}
	case "nest":
		path := m.clear(m.path())
		m.try("init", "--quiet", "--template=", path)
		m.try("-C", path, "commit", "--allow-empty", "--message", m.pick("one", "two"))
	case "git":
		action = m.pick("add -A", "add -A", "add -Af", "commit -m x", "commit -am x", "reset", "reset --hard", "status",
			"rm -rf --cached a", "stash", "stash pop", "checkout HEAD~1", "gc --prune=now")
		m.try(strings.Fields(action)...)
		if action == "stash pop" && strings.Contains(m.Git("ls-files", "--unmerged"), "160000 ") {
			m.Git("reset", "--quiet") // "git add" refuses a submodule in conflict, so there would be no oracle
		}
	}
	m.log(action)
}

// try runs a Git command that may well not apply to the repository as it is.
func (m *Mutator) try(args ...string) {
	_ = exec.Command("git", append([]string{"-C", m.Dir}, args...)...).Run()
}
