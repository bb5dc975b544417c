package snapshot

import (
	"io/fs"
	"runtime"
	"strings"

	"golang.org/x/text/unicode/norm"

	"task-delta/snapshot/internal/disk"
)

// list adds the names that have appeared in a folder, if its stamp says that any may have.
func (s *scan) list(f *folder, dir disk.Folder) error {
	stamp, err := dir.Stamp()
	if err != nil || stamp == f.stamp && f.flags&unsure == 0 {
		return err
	}
	listing, err := dir.List()
	if err != nil {
		return err
	}
	f.stamp = stamp
	f.flags = f.flags&^holdsDotGit | changed
	f.flags.set(unsure, s.racy(stamp))

	known := len(f.entries)
	// An ignored name is never looked at, so only the listing can show that it has gone.
	for i := range f.entries {
		if e := &f.entries[i]; e.state == Ignored {
			e.state = absent
		}
	}
	var respelled map[string]int
	if s.config.IgnoreCase {
		respelled = f.trackedByFoldedName()
	}
	for _, listed := range listing {
		name := listed.Name()
		if name == ".git" || s.config.IgnoreCase && strings.EqualFold(name, ".git") {
			f.flags |= holdsDotGit
			continue
		}
		if runtime.GOOS == "darwin" && s.config.PrecomposeUnicode {
			name = norm.NFC.String(name)
		}
		e := f.find(name, known)
		if e == nil && respelled != nil {
			// Git keeps the index's spelling of a name that the file system takes for the same.
			if i, ok := respelled[strings.ToLower(name)]; ok && (!listed.IsDir() || exists(dir, f.entries[i].name)) {
				e = &f.entries[i]
			}
		}
		if e == nil {
			f.entries = append(f.entries, entry{name: name})
			e = &f.entries[len(f.entries)-1]
		}
		if e.state == absent {
			e.setMode(listed.Type())
			e.flags |= pending
			if !e.tracked() && !e.holdsTracked() {
				e.state = Ignored // until it is judged
			}
		}
	}
	if len(f.entries) > known {
		f.sortEntries()
	}
	return nil
}

func exists(dir disk.Folder, name string) bool {
	_, err := dir.Lstat(name)
	return err == nil
}

func (f *folder) trackedByFoldedName() map[string]int {
	positions := make(map[string]int, len(f.entries))
	for i := range f.entries {
		if e := &f.entries[i]; e.tracked() || e.holdsTracked() {
			positions[strings.ToLower(e.name)] = i
		}
	}
	return positions
}

// setMode notes what kind of thing is at the name. Some ignore rules are only for folders.
func (e *entry) setMode(mode fs.FileMode) {
	if mode.IsDir() != e.stamp.Mode.IsDir() {
		e.flags &^= judged
	}
	e.stamp.Mode = mode
}

// refuses reports whether Git would refuse to add a name, because some file system takes it for ".git".
func (s *scan) refuses(name string, mode fs.FileMode) bool {
	if strings.EqualFold(name, ".git") || mode&fs.ModeSymlink != 0 && strings.EqualFold(name, ".gitmodules") {
		return true
	}
	if s.config.ProtectNTFS {
		for part := range strings.SplitSeq(name, `\`) {
			part, _, _ = strings.Cut(part, ":")
			if part = strings.TrimRight(part, ". "); strings.EqualFold(part, ".git") || strings.EqualFold(part, "git~1") {
				return true
			}
		}
	}
	return false
}
