package snapshot

import (
	"context"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"task-delta/snapshot/store"
)

// builder re-encodes the trees and notes above each change.
type builder struct {
	*scan
	entries []store.TreeEntry
	buffer  []byte
	writes  []func() error
	// loose lists the repository's loose objects, which pinning its packs does not protect.
	loose func() map[store.ID]bool
}

func (s *scan) buildTrees(ctx context.Context) error {
	b := &builder{scan: s, loose: sync.OnceValue(s.repo.LooseObjects)}
	b.build(s.index.root)
	s.index.objectsChecked = true
	return inParallel(ctx, len(b.writes), func(i int) error { return b.writes[i]() })
}

// build brings a visited folder's tree up to date, and reports whether anything in it changed.
func (b *builder) build(f *folder) bool {
	stale := f.flags&changed != 0
	var inherited flags
	for i := range f.entries {
		e := &f.entries[i]
		if e.folder != nil {
			if e.folder.flags&visited != 0 && b.build(e.folder) {
				stale = true
			}
			inherited |= e.folder.flags & (volatile | holdsUncovered)
		}
		if inherited |= e.flags & volatile; e.state != file && e.effectiveState().uncovered() {
			inherited |= holdsUncovered
		}
	}
	f.flags = f.flags&^(visited|changed|holdsUncovered) | inherited

	if stale = stale || b.mayHaveLostTree(f); stale {
		f.flags &^= secured
		if !f.nested() {
			b.encodeTree(f)
		}
	}
	if b.Restorable && f.flags&secured == 0 {
		b.secure(f)
		stale = true
	}
	f.unsaved = f.unsaved || stale
	return stale
}

func (b *builder) mayHaveLostTree(f *folder) bool {
	if f.flags&borrowed != 0 {
		return b.userIndex != nil && !b.userIndex.Trees[f.id]
	}
	return !b.index.objectsChecked && !f.id.IsZero() && !f.nested() && !b.repo.Owns(f.id)
}

func (b *builder) encodeTree(f *folder) {
	b.entries = b.entries[:0]
	for i := range f.entries {
		switch e := &f.entries[i]; {
		case e.mode != filemode.Empty:
			b.entries = append(b.entries, store.TreeEntry{Name: e.name, Mode: e.mode, ID: e.id})
		case e.folder == nil || e.folder.id.IsZero():
		case e.folder.nested():
			b.entries = append(b.entries, store.TreeEntry{Name: e.name, Mode: filemode.Submodule, ID: e.folder.id})
		default:
			b.entries = append(b.entries, store.TreeEntry{Name: e.name, Mode: filemode.Dir, ID: e.folder.id})
		}
	}
	if len(b.entries) == 0 && f.path != "" {
		f.id = store.ID{}
		f.flags &^= borrowed
		return
	}
	b.buffer = store.AppendTree(b.buffer[:0], b.entries)
	id := b.repo.Hash(plumbing.TreeObject, b.buffer)
	if b.userIndex != nil {
		f.flags.set(borrowed, b.userIndex.Trees[id])
	} else if id != f.id {
		f.flags &^= borrowed
	}
	if f.id = id; f.flags&borrowed == 0 {
		b.write(id, plumbing.TreeObject)
	}
}

// write stores the buffer later, together with the other objects.
func (b *builder) write(id store.ID, kind plumbing.ObjectType) {
	content := append([]byte(nil), b.buffer...)
	b.writes = append(b.writes, func() error { return b.repo.Write(id, kind, content) })
}

// secure writes a folder's notes, and copies the loose objects that it borrows.
func (b *builder) secure(f *folder) {
	keep := func(id store.ID) {
		if b.loose()[id] {
			b.writes = append(b.writes, func() error { return b.repo.KeepLoose(id) })
		}
	}
	if f.flags |= secured; f.flags&borrowed != 0 {
		keep(f.id)
	}
	b.buffer = b.buffer[:0]
	for i := range f.entries {
		e := &f.entries[i]
		if e.state == file && e.flags&secured == 0 {
			if e.flags |= secured; e.id == e.trackedID || e.raw == e.trackedID && e.tracked() {
				keep(e.trackedID)
			}
		}
		b.buffer = appendNote(b.buffer, e, b.index.perm)
	}
	// The note on a folder that is not there says it all.
	if f.notes = (store.ID{}); len(b.buffer) > 0 && f.state == directory {
		f.notes = b.repo.Hash(plumbing.BlobObject, b.buffer)
		b.write(f.notes, plumbing.BlobObject)
	}
}
