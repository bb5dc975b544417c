// Package snapshot turns a working tree into a Git tree, and changes nothing of the user's.
//
// The tree is the one that "git add -A && git write-tree" would give on a copy of the index, except
// that the bytes on disk always count and that [Uncovered] paths are left out. A private index makes
// a snapshot cost one stat per file, and with a [Watcher] only what changed. It is a cache: losing
// it costs time, never correctness.
//
// Each snapshot walks the folders, reads the files whose stamps changed, and re-encodes the trees
// above them. Every object that it names is in the private store, or kept alive by the user's index.
package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"sync"

	"task-delta/snapshot/internal/disk"
	"task-delta/snapshot/store"
)

// Snapshot is the working tree at one moment.
type Snapshot struct {
	Tree store.ID `json:"tree"`
	// Notes holds what a Git tree cannot. Only a restorable snapshot has any; see [View].
	Notes store.ID `json:"notes,omitzero"`
	// Perm is the permission bits of a file that has no note.
	Perm      fs.FileMode `json:"perm"`
	Uncovered []Uncovered `json:"uncovered,omitempty"`
	// SparseCheckout is set if that is why [Sparse] paths are off the disk.
	SparseCheckout bool `json:"sparse_checkout,omitempty"`
}

// Request says what a snapshot is for.
type Request struct {
	Limits Limits
	// Restorable also keeps the raw bytes, permissions and ignored paths that a task needs,
	// and copies of the objects that "git gc" could remove.
	Restorable bool
	// Publish also places the tree's new objects in the repository, unreferenced.
	Publish bool
}

// Watcher learns from the kernel which paths may have changed. Paths are relative to the root.
// The Watch methods run concurrently, each just before its path is looked at.
type Watcher interface {
	// Changed returns what may have changed since the last call. If that is not known,
	// everything is looked at and watched anew.
	Changed() (paths []string, known bool)
	WatchFolder(path string)
	// WatchFile reports whether a process already has the file open for writing.
	WatchFile(path string) (beingWritten bool)
}

// Snapshotter takes snapshots of one working tree. It is safe for concurrent use.
type Snapshotter struct {
	repo    *store.Repository
	watcher Watcher

	mu    sync.Mutex
	index *index
	paths int
}

// New returns a snapshotter. With no watcher, each snapshot scans, and saves the private index.
func New(repo *store.Repository, watcher Watcher) *Snapshotter {
	return &Snapshotter{repo: repo, watcher: watcher}
}

// Take takes a snapshot.
func (s *Snapshotter) Take(ctx context.Context, request Request) (Snapshot, error) {
	if err := request.Limits.AllowRoot(s.repo.Root); err != nil {
		return Snapshot{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	snapshot, err := s.take(ctx, request)
	if errors.Is(err, store.ErrDamaged) {
		s.index = nil // the object has been dropped, and is stored again from its file
		snapshot, err = s.take(ctx, request)
	}
	if err != nil {
		s.index = nil // it is half updated
		return Snapshot{}, fmt.Errorf("taking a snapshot: %w", err)
	}
	if s.watcher == nil {
		s.index.save(s.repo)
	}
	return snapshot, nil
}

// Paths returns the number of paths that the last snapshot went through.
func (s *Snapshotter) Paths() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.paths
}

// Save writes the private index, which a snapshotter with a watcher otherwise keeps in memory.
func (s *Snapshotter) Save() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.index != nil {
		s.index.save(s.repo)
	}
}

func (s *Snapshotter) take(ctx context.Context, request Request) (Snapshot, error) {
	epoch, err := s.repo.Prepare()
	if err != nil {
		return Snapshot{}, err
	}
	config, err := s.repo.Config(ctx)
	if err != nil {
		return Snapshot{}, err
	}
	dirty := everything
	if s.watcher != nil {
		if paths, known := s.watcher.Changed(); known && s.index != nil && s.index.epoch == epoch {
			dirty = newDirtySet(paths)
		}
	}
	if s.index != nil && s.index.epoch != epoch {
		s.index = nil
		runtime.GC() // or a resident snapshotter would hold two indexes
	}
	if s.index == nil {
		s.index = loadIndex(s.repo, epoch)
	}

	err = s.scan(ctx, request, config, dirty)
	if errors.Is(err, errStale) {
		s.index = newIndex(s.repo, epoch)
		err = s.scan(ctx, request, config, everything)
	}
	if err != nil {
		return Snapshot{}, err
	}
	root := s.index.root
	snapshot := Snapshot{Tree: root.id, Perm: s.index.perm, Uncovered: root.listUncovered(nil, request.Limits)}
	if request.Restorable {
		snapshot.Notes, snapshot.SparseCheckout = root.notes, config.SparseCheckout
	}
	return snapshot, nil
}

// errStale says that the private index cannot be built upon, and must be seeded again.
var errStale = errors.New("the private index is out of date")

// scan brings the private index up to date.
func (s *Snapshotter) scan(ctx context.Context, request Request, config store.Config, dirty *dirtySet) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	scan := &scan{Request: request, repo: s.repo, config: config, index: s.index, watcher: s.watcher, fail: fail}
	var err error
	if scan.started, err = disk.Now(s.repo.EpochFile()); err != nil {
		return fmt.Errorf("cannot write to the Git directory (%w); check its permissions", err)
	}
	if stamp := disk.StampOf(s.repo.IndexFile()); stamp != s.index.userIndex || s.index.root.id.IsZero() {
		if scan.userIndex, err = s.repo.ReadIndex(ctx); err != nil {
			return err
		}
		if s.index.userIndex = stamp; scan.racy(stamp) {
			s.index.userIndex.Size = -1
		}
	}
	if err := scan.walk(ctx, dirty); err != nil {
		return err
	}
	if err := scan.readFiles(ctx); err != nil {
		return err
	}
	s.paths = int(scan.paths.Load())
	if err := scan.buildTrees(ctx); err != nil || !request.Publish {
		return err
	}
	return scan.publish(ctx)
}

var errWorktreeGone = errors.New("the working tree has gone or cannot be read; check its permissions")
