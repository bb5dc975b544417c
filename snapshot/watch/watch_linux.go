package watch

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"task-delta/snapshot/internal/disk"
)

const (
	changeEvents = unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_CLOSE_WRITE
	fileEvents   = changeEvents | unix.IN_OPEN | unix.IN_CLOSE_NOWRITE | unix.IN_DONT_FOLLOW
	// A folder's IN_OPEN is not used. It lies between two opens of one file, which the kernel would otherwise merge.
	folderEvents = changeEvents | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_OPEN |
		unix.IN_DONT_FOLLOW | unix.IN_ONLYDIR | unix.IN_EXCL_UNLINK

	// Beyond this many changed paths, looking at everything is no slower.
	mostChanged = 200_000
)

// Watcher watches the folders and files that a snapshot looks at. It is safe for concurrent use.
type Watcher struct {
	root   string
	mounts *mounts

	mu    sync.Mutex
	queue *queue
	// failure is why the watcher has given up for good.
	failure error
	watches map[int32]*watched
	limit   int
	added   int
	changed map[string]struct{}
	// opened holds the files that were opened since Changed was last called, and are open still.
	opened map[*watched]struct{}
	lost   bool
}

// watched is a folder or file. A file with hard links has several paths.
type watched struct {
	paths []string
	opens int
}

// New returns a watcher for the working tree at root. If it cannot watch, it never knows what changed.
func New(root string) *Watcher {
	w := &Watcher{
		root: root, mounts: watchMounts(root), limit: watchLimit(), lost: true,
		watches: map[int32]*watched{}, changed: map[string]struct{}{}, opened: map[*watched]struct{}{},
	}
	queue, err := newQueue()
	if w.queue = queue; err != nil {
		w.failure = fmt.Errorf("cannot start watching (%w); raise fs.inotify.max_user_instances", err)
		return w
	}
	go queue.whenReady(func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.drain()
	})
	return w
}

// watchLimit leaves a quarter of the user's watches to editors and the like.
func watchLimit() int {
	content, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches")
	most, _ := strconv.Atoi(strings.TrimSpace(string(content)))
	return most / 4 * 3
}

// Changed returns what may have changed since the last call, with every event so far taken into account.
func (w *Watcher) Changed() (paths []string, known bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.drain(); w.failure != nil {
		return nil, false
	}
	for file := range w.opened {
		w.mark(file, nil)
	}
	paths, known = slices.Collect(maps.Keys(w.changed)), !w.mounts.changed() && !w.lost
	w.changed, w.opened, w.lost = map[string]struct{}{}, map[*watched]struct{}{}, false
	return paths, known
}

// WatchFolder watches the names in a folder.
func (w *Watcher) WatchFolder(path string) {
	if err := Supported(w.root + "/" + path); err != nil && !disk.Gone(err) && !errors.Is(err, unix.EACCES) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.giveUp(err)
		return
	}
	w.add(path, folderEvents)
}

// WatchFile watches a regular file, and reports whether a process already has it open for writing.
func (w *Watcher) WatchFile(path string) (beingWritten bool) {
	if !w.add(path, fileEvents) {
		return false
	}
	file, _, err := disk.Open(w.root + "/" + path)
	if err != nil {
		return false
	}
	defer file.Close()
	return file.BeingWritten()
}

func (w *Watcher) add(path string, events uint32) (added bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	// A scan's own opening of files must not overflow the queue.
	if w.added++; w.added%1024 == 0 {
		w.drain()
	}
	if w.failure != nil {
		return false
	}
	id, err := unix.InotifyAddWatch(w.queue.fd, w.root+"/"+path, events)
	switch {
	case disk.Gone(err) || errors.Is(err, unix.EACCES):
		return false // its folder tells when that changes
	case errors.Is(err, unix.ENOSPC) || len(w.watches) >= w.limit:
		w.giveUp(errors.New("there are more files than watches to spare; raise fs.inotify.max_user_watches"))
		return false
	case err != nil:
		w.giveUp(fmt.Errorf("cannot watch %s: %w", path, err))
		return false
	}
	switch known := w.watches[int32(id)]; {
	case known == nil:
		w.watches[int32(id)] = &watched{paths: []string{path}}
	case events == folderEvents:
		known.paths[0] = path // it may have moved
	case !slices.Contains(known.paths, path):
		known.paths = append(known.paths, path)
	}
	return true
}

func (w *Watcher) drain() {
	if w.failure == nil {
		w.queue.drain(w.handle)
	}
}

func (w *Watcher) handle(id int32, mask uint32, name []byte) {
	subject := w.watches[id]
	switch {
	case mask&unix.IN_Q_OVERFLOW != 0:
		w.lost = true
	case subject == nil:
	case mask&unix.IN_IGNORED != 0:
		delete(w.watches, id)
	case mask&(unix.IN_OPEN|unix.IN_CLOSE_NOWRITE) == 0:
		w.mark(subject, name)
	}
	if subject == nil || len(name) > 0 || mask&unix.IN_ISDIR != 0 {
		return
	}
	if mask&unix.IN_OPEN != 0 {
		subject.opens++
		w.opened[subject] = struct{}{}
	} else if mask&unix.IN_CLOSE != 0 {
		if subject.opens = max(0, subject.opens-1); subject.opens == 0 {
			delete(w.opened, subject)
		}
	}
}

// mark notes a change to something watched, or to a name in it.
func (w *Watcher) mark(subject *watched, name []byte) {
	for _, path := range subject.paths {
		if path != "" && len(name) > 0 {
			path += "/"
		}
		if path += string(name); path != "" && len(w.changed) < mostChanged {
			w.changed[path] = struct{}{}
		}
	}
	w.lost = w.lost || len(w.changed) == mostChanged
}

// giveUp hands the watches back.
func (w *Watcher) giveUp(reason error) {
	if w.failure == nil {
		w.failure, w.watches = reason, nil
		go w.queue.file.Close() // it waits for the reader, which waits for the lock
	}
}

// Status returns the number of watches, or why there are none.
func (w *Watcher) Status() (watches int, failure error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.watches), w.failure
}

// Close stops watching.
func (w *Watcher) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.giveUp(os.ErrClosed)
	w.mounts.close()
}
