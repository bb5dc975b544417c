package snapshot

import (
	"sort"
	"strings"

	"task-delta/snapshot/internal/disk"
	"task-delta/snapshot/store"
)

// track merges into a folder the part of the user's index that lies below it.
func (f *folder) track(tracked []store.IndexEntry) {
	known := len(f.entries)
	if known == 0 {
		f.entries = make([]entry, 0, countNames(tracked, f.path))
	}
	stillHeld := map[*folder]bool{}
	for len(tracked) > 0 {
		name, _, isFolder := strings.Cut(tracked[0].Path[len(f.path):], "/")
		e := f.find(name, known)
		for i := len(f.entries) - 1; isFolder && e == nil && i >= known && strings.HasPrefix(f.entries[i].name, name); i-- {
			// In a conflict, one name can be both a file and a folder.
			if f.entries[i].name == name {
				e = &f.entries[i]
			}
		}
		if e == nil {
			f.entries = append(f.entries, entry{name: strings.Clone(name), flags: pending})
			e = &f.entries[len(f.entries)-1]
		}
		if isFolder {
			stillHeld[f.child(e)] = true
			tracked = tracked[len(trackedBelow(tracked, e.folder.path)):]
		} else {
			e.seed, tracked = &tracked[0], tracked[1:]
		}
	}
	if len(f.entries) > known {
		f.sortEntries()
	}
	for i := range f.entries {
		e := &f.entries[i]
		now := store.IndexEntry{}
		if e.seed != nil {
			now = *e.seed
		}
		// A blob that only the index kept alive may go now, and conversion depends on the index too.
		if e.trackedID != now.ID || e.trackedMode != now.Mode || (e.flags&skipWorktree != 0) != now.SkipWorktree {
			e.trackedID, e.trackedMode = now.ID, now.Mode
			e.flags.set(skipWorktree, now.SkipWorktree)
			e.flags = e.flags&^converted | pending | unsure
			f.flags |= changed
		}
		if e.folder != nil && e.holdsTracked() != stillHeld[e.folder] {
			e.folder.flags ^= holdsTracked
			e.folder.flags |= changed
			e.flags |= pending
			f.flags |= changed
		}
	}
}

func countNames(tracked []store.IndexEntry, folder string) (count int) {
	for ; len(tracked) > 0; count++ {
		path, step := tracked[0].Path, 1
		if slash := strings.IndexByte(path[len(folder):], '/'); slash >= 0 {
			step = len(trackedBelow(tracked, path[:len(folder)+slash+1]))
		}
		tracked = tracked[step:]
	}
	return count
}

// trackedBelow returns the entries whose paths begin with folder.
func trackedBelow(tracked []store.IndexEntry, folder string) []store.IndexEntry {
	tracked = tracked[sort.Search(len(tracked), func(i int) bool { return tracked[i].Path >= folder }):]
	return tracked[:sort.Search(len(tracked), func(i int) bool { return !strings.HasPrefix(tracked[i].Path, folder) })]
}

// vouches reports whether the user's index has the content of the file with this stamp.
// Git itself compares whole seconds, and so misses an edit whose mtime was put back.
func vouches(seed *store.IndexEntry, stamp disk.Stamp) bool {
	return seed != nil && seed.Ctime != 0 && seed.Ctime == stamp.Ctime && seed.Mtime == stamp.Mtime &&
		seed.Size == uint32(stamp.Size) && seed.Inode == uint32(stamp.Inode)
}

func (e *entry) asTracked(f *folder) store.IndexEntry {
	return store.IndexEntry{Path: f.path + e.name, Mode: e.trackedMode, ID: e.trackedID}
}
