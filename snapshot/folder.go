package snapshot

import (
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"task-delta/snapshot/internal/disk"
	"task-delta/snapshot/store"
)

// State is what a snapshot found at a path. Each value is also its letter in the stored notes.
type State byte

const (
	absent    State = 0
	file      State = 'f'
	directory State = 'd'
	// Ignored is a path that Git's ignore rules hide, with everything below it.
	Ignored State = 'i'
	// Sparse is a tracked path that a sparse checkout leaves off the disk.
	Sparse State = 's'

	tooLarge    State = 'L'
	unreadable  State = 'U'
	special     State = 'S'
	restless    State = 'C'
	refusedName State = 'N'
	noCommit    State = 'R'
)

type flags uint16

// These are saved.
const (
	// unsure: the stamp does not vouch for the content or listing, so it must be read again.
	unsure flags = 1 << iota
	// secured: the raw bytes, loose objects and notes that a restorable snapshot needs are kept.
	secured
	// converted: id was worked out from the bytes on disk, with what the user's index now holds.
	converted
	// volatile: it can change with no event, or holds something that can.
	volatile
	// judged: excluded is up to date. A tracked file need not be judged.
	judged
	excluded
	skipWorktree
	holdsTracked
	holdsUncovered
	holdsDotGit
	isNested
	// borrowed: the folder's tree is the repository's, and is not in the private store.
	borrowed
)

// These last for one scan.
const (
	// pending: the entry must be looked at, whatever the watcher says.
	pending flags = 1 << (iota + 12)
	unread
	visited
	changed
)

func (f *flags) set(which flags, on bool) {
	if *f &^= which; on {
		*f |= which
	}
}

// entry is a name in a folder: on disk, in the user's index, or both.
type entry struct {
	name string
	// stamp holds only the mode, unless this is a file that was read.
	stamp disk.Stamp
	// folder is set if the name is a directory on disk, or has tracked paths below it.
	folder *folder
	// seed is the user's index entry, during a scan that has read that index.
	seed *store.IndexEntry

	// mode and id are what the tree holds here, if it holds a file.
	mode, trackedMode  filemode.FileMode
	id, trackedID, raw store.ID
	state              State
	flags              flags
}

func (e *entry) tracked() bool { return e.trackedMode != filemode.Empty }

func (e *entry) holdsTracked() bool { return e.folder != nil && e.folder.flags&holdsTracked != 0 }

// effectiveState includes what was found on entering a directory.
func (e *entry) effectiveState() State {
	if e.state == directory {
		return e.folder.state
	}
	return e.state
}

// leaveOut records that no content was read here. What could not be seen stays as the index has it.
func (e *entry) leaveOut(state State) {
	if state == absent && e.flags&skipWorktree != 0 {
		state = Sparse
	}
	e.state, e.stamp = state, disk.Stamp{Mode: e.stamp.Mode}
	e.mode, e.id, e.raw = filemode.Empty, store.ID{}, store.ID{}
	e.flags &^= unread | unsure | volatile | secured | converted
	if (state == Sparse || state.uncovered()) && !e.trackedID.IsZero() {
		e.mode, e.id = e.trackedMode, e.trackedID
	}
}

// folder is one folder's part of the private index.
type folder struct {
	// path is "" for the root, and otherwise ends in "/".
	path  string
	stamp disk.Stamp
	state State
	flags flags
	// ignoreRules and conversionRules identify the rules under which the entries were worked out.
	ignoreRules, conversionRules uint64
	// id is the folder's tree, or its commit if it is a nested repository, or zero if it holds no file.
	id, notes store.ID
	// entries are sorted by name.
	entries []entry

	// record is the folder as it was saved, until a scan decodes it.
	record  string
	unsaved bool
}

func (f *folder) nested() bool { return f.flags&isNested != 0 }

// find looks among the first n entries.
func (f *folder) find(name string, n int) *entry {
	position, found := slices.BinarySearchFunc(f.entries[:n], name, func(e entry, name string) int {
		return strings.Compare(e.name, name)
	})
	if !found {
		return nil
	}
	return &f.entries[position]
}

func (f *folder) sortEntries() {
	slices.SortFunc(f.entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
}

func (f *folder) child(e *entry) *folder {
	if e.folder == nil {
		e.folder = &folder{path: f.path + e.name + "/"}
	}
	return e.folder
}
