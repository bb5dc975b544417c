package snapshot

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/sourcegraph/conc"

	"task-delta/snapshot/internal/disk"
	"task-delta/snapshot/store"
)

// scan is one pass over the working tree.
type scan struct {
	Request
	repo    *store.Repository
	config  store.Config
	index   *index
	watcher Watcher
	// userIndex is set only if the user's index changed since the last scan.
	userIndex *store.Index
	// started is by the clock that stamps files.
	started int64
	fail    context.CancelCauseFunc

	walkers conc.WaitGroup
	slots   chan struct{}
	paths   atomic.Int64

	mu      sync.Mutex
	reads   []read
	newness newness
}

// place is what a folder inherits from those above it.
type place struct {
	rules rules
	// state is directory if the folder is there to be entered.
	state    State
	excluded bool
	// gitlink is set if the user's index has a submodule here.
	gitlink store.ID
	tracked []store.IndexEntry
	dirty   *dirtySet
}

func (s *scan) absolute(path string) string {
	return s.repo.Root + string(filepath.Separator) + filepath.FromSlash(strings.TrimSuffix(path, "/"))
}

// racy reports whether a path could change again and keep its stamp.
func (s *scan) racy(stamp disk.Stamp) bool {
	if stamp.Ctime%int64(time.Second) == 0 {
		// This file system is coarser than the Git directory's may be.
		return stamp.Ctime+2*int64(time.Second) >= s.started
	}
	return stamp.Ctime >= s.started
}

// walk visits every folder that may have changed, and lists the files that must be read.
func (s *scan) walk(ctx context.Context, dirty *dirtySet) error {
	// More slots than cores keep a cold disk busy.
	s.slots = make(chan struct{}, 4*runtime.GOMAXPROCS(0))
	at := place{rules: s.outerRules(), state: directory, dirty: dirty}
	if s.userIndex != nil {
		at.tracked = s.userIndex.Entries
	}
	s.visit(ctx, s.index.root, at)
	s.walkers.Wait()
	if err := context.Cause(ctx); err != nil {
		return err
	}
	if s.index.root.state != directory {
		return errWorktreeGone
	}
	return nil
}

func (s *scan) visit(ctx context.Context, f *folder, at place) {
	s.slots <- struct{}{}
	defer func() { <-s.slots }()
	if ctx.Err() != nil {
		return
	}
	if f.record != "" && !s.index.decode(f) {
		s.fail(errStale)
		return
	}
	f.flags |= visited
	if s.userIndex != nil {
		f.track(at.tracked)
	}
	dir, entered := s.enter(ctx, f, &at)
	if entered {
		defer dir.Close()
	}

	if f.state == directory {
		at.rules = s.rulesIn(ctx, f, at.rules)
		// Which files keep their blobs under new attributes is for the user's index to say.
		if f.conversionRules != at.rules.conversionIdentity && slices.ContainsFunc(f.entries, func(e entry) bool { return e.state == file }) {
			s.fail(errStale)
			return
		}
	}
	if at.excluded {
		at.rules.ignoreIdentity = 1
	}
	newRules := f.ignoreRules != at.rules.ignoreIdentity || f.conversionRules != at.rules.conversionIdentity
	if newRules {
		f.ignoreRules, f.conversionRules = at.rules.ignoreIdentity, at.rules.conversionIdentity
		f.flags |= changed
	}
	for i := range f.entries {
		s.look(f, &f.entries[i], dir, &at, newRules)
	}
	if f.flags&changed != 0 {
		f.entries = slices.DeleteFunc(f.entries, func(e entry) bool {
			return e.state == absent && !e.tracked() && !e.holdsTracked()
		})
	}
	s.paths.Add(int64(len(f.entries)))
	s.queueReads(f, at.rules)
	for i := range f.entries {
		if e := &f.entries[i]; e.folder != nil {
			s.descend(ctx, e, &at, newRules)
		}
	}
}

func (s *scan) descend(ctx context.Context, e *entry, at *place, newRules bool) {
	child := e.folder
	below := place{rules: at.rules, state: e.state, excluded: e.flags&excluded != 0, dirty: at.dirty.below(e.name)}
	if e.flags&pending != 0 {
		below.dirty = everything
	}
	e.flags &^= pending
	if below.dirty == nil && !newRules && s.userIndex == nil && child.flags&volatile == 0 && (child.flags&secured != 0 || !s.Restorable) {
		return
	}
	if e.state != directory && !e.state.uncovered() {
		below.state = absent
	}
	if e.trackedMode == filemode.Submodule {
		below.gitlink = e.trackedID
	}
	below.tracked = trackedBelow(at.tracked, child.path)
	s.walkers.Go(func() { s.visit(ctx, child, below) })
}

// enter opens a folder and brings its list of names up to date. It does not enter a nested repository.
func (s *scan) enter(ctx context.Context, f *folder, at *place) (dir disk.Folder, entered bool) {
	was := *f
	f.state = at.state
	f.flags &^= isNested
	if at.state == directory {
		if s.watcher != nil && at.dirty != nil && at.dirty.all {
			s.watcher.WatchFolder(strings.TrimSuffix(f.path, "/"))
		}
		var err error
		if dir, err = disk.OpenFolder(s.absolute(f.path)); err == nil {
			entered = true
			err = s.list(f, dir)
		}
		if err != nil {
			f.state = stateAfter(err)
		}
	}
	if f.state != directory {
		f.stamp = disk.Stamp{}
		f.flags &^= holdsDotGit
	}
	mayBeNested := f.state == directory && f.path != "" && f.flags&holdsTracked == 0 && (f.flags&holdsDotGit != 0 || !at.gitlink.IsZero())
	if mayBeNested {
		s.enterNested(ctx, f, at.gitlink)
	}
	// What happens inside a ".git" is not watched.
	f.flags.set(volatile, mayBeNested)
	if f.state != was.state || f.nested() != was.nested() || f.id != was.id {
		f.flags |= changed
		at.dirty = everything
	} else if f.nested() {
		f.flags.set(changed, was.flags&changed != 0) // its listing does not count
	}
	return dir, entered
}

func (s *scan) enterNested(ctx context.Context, f *folder, gitlink store.ID) {
	commit, isRepository, err := store.NestedHead(ctx, s.absolute(f.path))
	if err != nil {
		s.fail(err)
	}
	if !isRepository && gitlink.IsZero() {
		return
	}
	if len(commit.Bytes()) != s.repo.IDSize() {
		commit = gitlink
	}
	if commit.IsZero() {
		f.state = noCommit
	}
	f.id, f.entries = commit, nil
	f.flags = f.flags&^borrowed | isNested | unsure
}

func stateAfter(err error) State {
	if disk.Gone(err) {
		return absent
	}
	return unreadable
}
