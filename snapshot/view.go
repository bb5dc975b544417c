package snapshot

import (
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"task-delta/snapshot/store"
)

// View reads single paths of a restorable snapshot. It is not safe for concurrent use.
type View struct {
	repo     *store.Repository
	snapshot Snapshot
	notes    map[store.ID]map[string]note
	trees    map[store.ID][]store.TreeEntry
}

// View returns a view of the snapshot.
func (s Snapshot) View(repo *store.Repository) *View {
	return &View{repo, s, map[store.ID]map[string]note{}, map[store.ID][]store.TreeEntry{}}
}

// Hidden reports whether a snapshot could not see what was at a path: it was ignored or uncovered.
func (s State) Hidden() bool { return s == Ignored || s.uncovered() }

// Describe adds the raw bytes and permissions to what the tree has at path, and says what was found there.
func (v *View) Describe(ctx context.Context, path string, inTree store.File) (store.File, State, error) {
	n, err := v.note(ctx, path)
	if n.state == Sparse && !v.snapshot.SparseCheckout {
		// The user set skip-worktree to keep local edits from Git, and the file has been deleted.
		return store.File{}, absent, err
	}
	if n.state == file && inTree.Exists() {
		inTree.Perm = n.perm
		if inTree.Raw, err = v.repo.Blob(n.id); inTree.Raw == inTree.ID {
			inTree.Raw = store.ID{}
		}
	} else if inTree.Mode == filemode.Regular || inTree.Mode == filemode.Executable {
		inTree.Perm = usualPerm(v.snapshot.Perm, inTree.Mode)
	}
	return inTree, n.state, err
}

// At returns the file at path, which is the zero File if there is none, and what was found there.
func (v *View) At(ctx context.Context, path string) (store.File, State, error) {
	found := store.TreeEntry{Mode: filemode.Dir, ID: v.snapshot.Tree}
	for rest, more := path, true; more && found.Mode == filemode.Dir; {
		entries, err := remember(v.trees, found.ID, func() ([]store.TreeEntry, error) { return v.repo.ReadTree(ctx, found.ID) })
		if err != nil {
			return store.File{}, absent, err
		}
		var wanted store.TreeEntry
		if wanted.Name, rest, more = strings.Cut(rest, "/"); more {
			wanted.Mode = filemode.Dir
		}
		if position, ok := slices.BinarySearchFunc(entries, wanted, store.CompareEntries); ok {
			found = entries[position]
		} else {
			found = store.TreeEntry{}
		}
	}
	return v.Describe(ctx, path, store.File{Mode: found.Mode, ID: found.ID})
}

// FolderPerm returns a folder's permissions if they are unusual.
func (v *View) FolderPerm(ctx context.Context, path string) (perm fs.FileMode, unusual bool, err error) {
	n, err := v.note(ctx, path)
	return n.perm, n.state == directory && n.perm != usualPerm(v.snapshot.Perm, filemode.Dir), err
}

// note returns the note on path, or on the folder above it that hides it.
func (v *View) note(ctx context.Context, path string) (note, error) {
	n := note{state: directory, id: v.snapshot.Notes}
	for name := range strings.SplitSeq(path, "/") {
		if n.state.Hidden() || n.state == Sparse {
			break
		}
		if n.state != directory {
			return note{}, nil
		}
		notes, err := v.notesIn(ctx, n.id)
		if err != nil {
			return note{}, err
		}
		n = notes[name]
	}
	return n, nil
}

func (v *View) notesIn(ctx context.Context, id store.ID) (map[string]note, error) {
	return remember(v.notes, id, func() (map[string]note, error) { return readNotes(ctx, v.repo, id) })
}

func remember[T any](known map[store.ID]T, id store.ID, read func() (T, error)) (value T, err error) {
	value, ok := known[id]
	if !ok {
		if value, err = read(); err == nil {
			known[id] = value
		}
	}
	return value, err
}

// NotedDifferences returns the files whose raw bytes or permissions may differ in a later view,
// which their trees would not show.
func (v *View) NotedDifferences(ctx context.Context, later *View) ([]string, error) {
	var paths []string
	var compare func(folder string, from, to store.ID) error
	compare = func(folder string, from, to store.ID) error {
		if from == to {
			return nil
		}
		before, err := v.notesIn(ctx, from)
		if err != nil {
			return err
		}
		after, err := later.notesIn(ctx, to)
		if err != nil {
			return err
		}
		differ := func(name string) error {
			a, b := before[name], after[name]
			if a != b && (a.state == file || b.state == file) {
				paths = append(paths, folder+name)
			}
			return compare(folder+name+"/", a.folderNotes(), b.folderNotes())
		}
		for name := range before {
			if err := differ(name); err != nil {
				return err
			}
		}
		for name := range after {
			if _, done := before[name]; !done {
				if err := differ(name); err != nil {
					return err
				}
			}
		}
		return nil
	}
	err := compare("", v.snapshot.Notes, later.snapshot.Notes)
	return paths, err
}

func (n note) folderNotes() store.ID {
	if n.state != directory {
		return store.ID{}
	}
	return n.id
}
