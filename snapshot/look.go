package snapshot

import (
	"io/fs"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"task-delta/snapshot/internal/disk"
	"task-delta/snapshot/store"
)

// look brings one entry up to date, short of reading its content.
func (s *scan) look(f *folder, e *entry, dir disk.Folder, at *place, newRules bool) {
	dirty := at.dirty.below(e.name)
	if newRules {
		e.flags &^= judged
	}
	if f.state != directory {
		s.lookInVain(f, e)
		return
	}
	if e.state == absent && e.flags&pending == 0 && !e.tracked() && !e.holdsTracked() {
		return
	}
	switch hidden := s.hidden(f, e, at); {
	case hidden && e.state == Ignored:
		e.flags &^= pending
		return
	case hidden || e.state == Ignored:
		e.flags |= pending | unsure
	}
	if dirty != nil || e.flags&(pending|volatile) != 0 {
		s.stat(f, e, dir, at, dirty != nil && dirty.named)
	}
	if e.state == file && s.Restorable && e.flags&converted == 0 && at.rules.conversion != noConversion {
		e.flags |= unread // its raw bytes may not be its blob's
	}
	if e.seed = nil; e.folder == nil {
		e.flags &^= pending
	}
}

// lookInVain settles an entry whose folder is absent or cannot be entered.
func (s *scan) lookInVain(f *folder, e *entry) {
	before := *e
	if f.state != absent && (e.tracked() || e.holdsTracked()) {
		e.leaveOut(f.state)
	} else {
		e.leaveOut(absent)
	}
	if e.seed = nil; !e.holdsTracked() {
		e.folder = nil
	}
	if e.flags &^= pending; e.state != before.state || e.id != before.id || e.mode != before.mode {
		f.flags |= changed
	}
}

// hidden reports whether the ignore rules keep an entry, and all below it, out of the snapshot.
func (s *scan) hidden(f *folder, e *entry, at *place) bool {
	isFolder := e.stamp.Mode.IsDir()
	if e.tracked() && (!isFolder || e.trackedMode == filemode.Submodule) {
		return false
	}
	if e.flags&judged == 0 {
		e.flags |= judged
		// A Git directory under another name can lie in the working tree, and the store must not store itself.
		isStore := isFolder && strings.HasSuffix(s.repo.Dir, e.name) && s.absolute(f.path+e.name) == s.repo.Dir
		e.flags.set(excluded, at.excluded || isStore || at.rules.ignore.Match(f.path+e.name, isFolder))
	}
	return e.flags&excluded != 0 && !e.tracked() && (!isFolder || !e.holdsTracked())
}

// stat compares an entry with the disk. An event that named it means more than its stamp does.
func (s *scan) stat(f *folder, e *entry, dir disk.Folder, at *place, named bool) {
	stamp, err := dir.Lstat(e.name)
	beingWritten := false
	if s.watcher != nil && err == nil && stamp.Mode.IsRegular() {
		beingWritten = s.watcher.WatchFile(f.path + e.name)
		stamp, err = dir.Lstat(e.name) // it may have changed just before the watch
	}
	if err == nil && e.state == file && stamp == e.stamp && e.flags&unsure == 0 && !named && !beingWritten &&
		(s.index.objectsChecked || e.id == e.trackedID || s.repo.Owns(e.id)) {
		return
	}

	before := *e
	if err == nil {
		e.setMode(stamp.Mode)
	}
	switch {
	case err != nil:
		e.leaveOut(stateAfter(err))
	case s.hidden(f, e, at):
		e.leaveOut(Ignored)
	case !e.tracked() && s.refuses(e.name, stamp.Mode):
		e.leaveOut(refusedName)
	case stamp.Mode.IsDir():
		e.leaveOut(directory)
		if before.state != directory {
			e.flags |= pending
		}
		f.child(e)
	case stamp.Mode.Type()&^fs.ModeSymlink != 0:
		e.leaveOut(special)
	case s.tooLarge(e, stamp):
		e.leaveOut(tooLarge)
	case vouches(e.seed, stamp) && !beingWritten && !named:
		if e.id != e.seed.ID || before.stamp != stamp {
			e.id, e.raw = e.seed.ID, store.ID{}
			e.flags &^= converted
		}
		e.state, e.stamp, e.mode = file, stamp, s.modeOf(e, stamp)
		e.flags &^= unsure | secured | volatile
	default:
		isNew := e.state != file && (e.seed == nil || e.seed.Size != uint32(stamp.Size)) || e.state == file && e.stamp.Size != stamp.Size
		s.count(f, e, stamp, isNew)
		e.state, e.stamp = file, stamp
		e.flags |= unread | unsure
	}
	if e.state != directory && !e.holdsTracked() {
		e.folder = nil
	}
	if *e != before {
		f.flags |= changed
	}
}

func (s *scan) tooLarge(e *entry, stamp disk.Stamp) bool {
	return !e.tracked() && s.Limits.UntrackedFileSize > 0 && stamp.Size > s.Limits.UntrackedFileSize
}

// modeOf returns a file's mode in the tree. Where the disk cannot be trusted, the index decides.
func (s *scan) modeOf(e *entry, stamp disk.Stamp) filemode.FileMode {
	const ownerExecutes = 0o100
	switch {
	case stamp.Mode&fs.ModeSymlink != 0, !s.config.Symlinks && e.trackedMode == filemode.Symlink:
		return filemode.Symlink
	case s.config.FileMode && stamp.Mode&ownerExecutes != 0, !s.config.FileMode && e.trackedMode == filemode.Executable:
		return filemode.Executable
	}
	return filemode.Regular
}
