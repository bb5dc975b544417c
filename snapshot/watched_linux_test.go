package snapshot_test

import (
	"context"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"task-delta/internal/gittest"
	"task-delta/snapshot"
	"task-delta/snapshot/watch"
)

// watched takes snapshots that look only where the kernel points.
type watched struct {
	*snapshot.Snapshotter
	t    *testing.T
	repo *gittest.Repo
}

func newWatched(t *testing.T, repo *gittest.Repo) *watched {
	if err := watch.Supported(repo.Dir); err != nil {
		t.Skip(err)
	}
	watcher := watch.New(repo.Dir)
	t.Cleanup(watcher.Close)
	w := &watched{snapshot.New(open(t, repo), watcher), t, repo}
	w.wantGitsTree()
	return w
}

func (w *watched) take(request snapshot.Request) snapshot.Snapshot {
	w.t.Helper()
	taken, err := w.Take(context.Background(), request)
	if err != nil {
		w.t.Fatal(err)
	}
	return taken
}

func (w *watched) wantGitsTree() {
	w.t.Helper()
	wantGitsTree(w.t, w.repo, w.take(snapshot.Request{Restorable: true}))
}

func TestWatchedRandomChangesEqualGit(t *testing.T) {
	gittest.EachSeed(t, 6, func(t *testing.T, m *gittest.Mutator) {
		w := newWatched(t, m.Repo)
		for range 30 {
			if m.IntN(3) == 0 {
				w.race(m.Mutate)
			} else {
				m.Mutate()
			}
			request := randomRequest(m)
			got := w.take(request)
			wantGitsTree(t, m.Repo, got)
			if scanned := take(t, m.Repo, request); scanned.Notes != got.Notes {
				t.Fatalf("the notes are %s, and a scan's %s", got.Notes, scanned.Notes)
			}
		}
		wantEveryObject(m.Repo, w.take(snapshot.Request{Publish: true}))
	})
}

// race takes snapshots for as long as some work goes on. They may fail, but must not mislead later ones.
func (w *watched) race(work func()) {
	gittest.Race(work, func() {
		if _, err := w.Take(context.Background(), snapshot.Request{Restorable: true}); err != nil {
			w.t.Log(err)
		}
	})
}

func TestWatchedLooksOnlyAtWhatChanged(t *testing.T) {
	repo := gittest.Build(t, "small")
	repo.Sh("mkdir many; cd many; touch $(seq 300)")
	w := newWatched(t, repo)
	w.wantGitsTree()
	repo.Sh("echo edit >>src/main.go")
	if w.wantGitsTree(); w.Paths() > 20 {
		t.Errorf("it went through %d paths", w.Paths())
	}
}

func TestWatchedSeesWhatFoldersAreNotToldOf(t *testing.T) {
	repo := gittest.Build(t, "small")
	w := newWatched(t, repo)
	for _, script := range []string{
		"ln README.md ../link", "echo through a link >>../link",
		"echo a >../outside; ln ../outside inside", "echo b >>../outside",
		"echo '*.go' >../ignore; touch src/new.go", `git config core.excludesFile "$PWD/../ignore"`, ": >../ignore",
		"git add -f build/out.bin", "echo tracked now >>build/out.bin",
		"mv src ../src", "echo moved away >>../src/main.go; mv ../src lib", "echo moved back >>lib/main.go",
		`printf 'a\r\n' >crlf`, "mkdir -p .git/info; echo '* text' >.git/info/attributes",
	} {
		t.Log(script)
		repo.Sh(script)
		w.wantGitsTree()
	}
}

func TestWatchedSeesWritesThroughMemoryMaps(t *testing.T) {
	repo := gittest.Build(t, "small")
	mapFile := func(path string) []byte {
		file, err := os.OpenFile(repo.Path(path), os.O_RDWR, 0)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		memory, err := unix.Mmap(int(file.Fd()), 0, 4, unix.PROT_WRITE, unix.MAP_SHARED)
		if err != nil {
			t.Fatal(err)
		}
		return memory
	}
	before := mapFile("README.md")
	before[0]++
	w := newWatched(t, repo)
	after := mapFile("src/main.go")
	for range 3 {
		w.wantGitsTree()
		before[0]++
		after[0]++
	}
	_, _ = unix.Munmap(before), unix.Munmap(after)
	w.wantGitsTree()
}
