//go:build linux

package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gofrs/flock"

	"task-delta/internal/gittest"
)

// recipes fill an empty folder. Those that leave no repository there are then committed whole.
var recipes = map[string]string{
	// 200 files of the Go source tree.
	"small": `cd "$(go env GOROOT)/src" && find net/http encoding -name '*.go' | LC_ALL=C sort | head -200 | xargs cp --parents -t "$OLDPWD"`,
	"go":    `cp -r "$(go env GOROOT)/src/." .`,
	// Debian's linux-source-6.1 package, without the lines by which it ignores everything.
	"linux": `tar -xf /usr/src/linux-source-6.1.tar.xz --strip-components=1 && sed -i '\,^/\*$,d; \,^!/debian/$,d' .gitignore`,
	// Projects with their histories.
	"lazygit": `git clone --quiet https://github.com/jesseduffield/lazygit .`,
	"git":     `git clone --quiet https://github.com/git/git .`,
	"vite":    `git clone --quiet https://github.com/vitejs/vite .`,
}

// Repo is a repository to time commands in.
type Repo struct {
	*gittest.Repo
	b      *Bench
	random *rand.Rand
	// sources are the tracked files that Edit picks from.
	sources []string
}

// Repo returns a repository as it was committed, with no task-delta history: one that is in the
// folder of repositories already, or else one that a recipe builds. The group has it to itself.
func (b *Bench) Repo(name string) *Repo {
	dir := filepath.Join(b.repos, name)
	b.Check(os.MkdirAll(dir, 0o755))
	lock := flock.New(dir + ".lock")
	b.Check(lock.Lock())
	b.Cleanup(func() { _ = lock.Close() })
	repo := gittest.At(b, dir)
	if _, err := os.Stat(repo.Path(".git")); err != nil {
		repo.Sh(cmp.Or(recipes[name], "echo put a repository in $PWD >&2; false") + "\n" + fmt.Sprintf(`cd %q; test -d .git || {
			chmod -R u+w . && git init --quiet && git add --all && git -c gc.auto=0 commit --quiet --message=import && git repack -adq; }`, dir))
	}
	r := b.Adopt(repo)
	r.Reset()
	return r
}

// Adopt returns a repository that the group has made itself. Its service is stopped when the group ends.
func (b *Bench) Adopt(repo *gittest.Repo) *Repo {
	r := &Repo{Repo: repo, b: b, random: rand.New(rand.NewPCG(rand.Uint64(), 0))}
	b.Cleanup(func() { r.Delta("service", "stop") })
	return r
}

// Reset discards every change, and all that task-delta has stored.
func (r *Repo) Reset() {
	r.Delta("service", "stop")
	r.Sh(`rm -rf .git/task-delta .git/peer-index* && git reset --quiet --hard && git clean -qfdx && git prune && sleep 1 && git update-index --refresh && sync`)
}

// Delta runs task-delta, and returns what it printed.
func (r *Repo) Delta(args ...string) string {
	return strings.TrimSuffix(r.b.run(r.Dir, r.b.Binary, args...), "\n")
}

// Edit appends a new line to n source files, picked at random.
func (r *Repo) Edit(n int) {
	if r.sources == nil {
		r.sources = strings.Split(strings.TrimSuffix(r.Git("ls-files", "-z", "*.go", "*.c", "*.py", "*.rs", "*.ts", "*.java"), "\x00"), "\x00")
	}
	for _, i := range r.random.Perm(len(r.sources))[:n] {
		file, err := os.OpenFile(r.Path(r.sources[i]), os.O_WRONLY|os.O_APPEND, 0)
		r.b.Check(err)
		_, err = fmt.Fprintf(file, "// %x\n", r.random.Uint64())
		r.b.Check(cmp.Or(err, file.Close()))
	}
}

// Snapshots returns the work of a snapshot after some edits, for one of several ways to take it
// that race in one repository. Each first catches up with the others' edits, and must agree with them.
func (r *Repo) Snapshots(edits int, ways ...func() (tree string)) []Work {
	var last string
	var works []Work
	for _, take := range ways {
		works = append(works, Work{
			Prepare: func() {
				if tree := take(); last != "" && tree != last {
					r.b.Fatalf("one snapshot gave tree %s, and another %s", last, tree)
				}
				// Writing back the edits, and what the last snapshot stored, would take one of the cores.
				if r.Edit(edits); edits > 100 {
					syscall.Sync()
				}
			},
			Run: func() { last = take() },
		})
	}
	return works
}

// Snapshot is task-delta's way to take a snapshot.
func (r *Repo) Snapshot() string { return r.Delta("snapshot") }
