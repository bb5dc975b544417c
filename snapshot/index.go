package snapshot

import (
	"encoding/binary"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"unsafe"

	"github.com/gofrs/flock"

	"task-delta/snapshot/internal/disk"
	"task-delta/snapshot/store"
)

// index is the private index. On disk it is a run of checksummed frames: the first has every
// folder, and each later one the folders that a snapshot changed. So saving costs what changed,
// and a frame torn by a kill is simply not read.
type index struct {
	epoch string
	// userIndex is the stamp of the user's index when it was last read.
	userIndex disk.Stamp
	// perm is what a new file's permissions usually are here.
	perm fs.FileMode
	root *folder

	idSize int
	// records holds the saved folders by path, until the first scan has taken them.
	records map[string]string
	// spare is memory for the entries of those folders, and spareUsed how much of it has been asked for.
	spare     []entry
	spareUsed atomic.Int64
	// objectsChecked is set once a scan has seen that the private objects it names are there.
	objectsChecked bool
	// file is the index file as last read or written; room is how much may still be appended to it.
	file           disk.Stamp
	room           int
	savedUserIndex disk.Stamp
}

const (
	indexFormat = "task-delta index 1\n"
	frameHeader = 8
	// usualEntrySize is that of a saved file with a short name.
	usualEntrySize = 88
)

func indexFile(repo *store.Repository) string { return filepath.Join(repo.Dir, "index") }

func newIndex(repo *store.Repository, epoch string) *index {
	// Git made HEAD under the user's umask.
	perm := disk.StampOf(filepath.Join(repo.GitDir, "HEAD")).Mode & 0o666
	return &index{epoch: epoch, perm: perm, root: &folder{}, idSize: repo.IDSize(), objectsChecked: true}
}

// loadIndex returns the saved index, or a new one if that is missing, damaged or of another epoch.
func loadIndex(repo *store.Repository, epoch string) *index {
	x := newIndex(repo, epoch)
	file, stamp, err := disk.Open(indexFile(repo))
	if err != nil {
		return x
	}
	defer file.Close()
	content := disk.MakeLarge[byte](int(stamp.Size))
	if _, err := file.ReadAt(content, 0); err != nil || !x.parse(content) {
		return newIndex(repo, epoch)
	}
	x.file, x.spare = stamp, disk.MakeLarge[entry](len(content)/usualEntrySize)
	return x
}

func (x *index) parse(content []byte) bool {
	x.records, x.objectsChecked = make(map[string]string, len(content)>>10), false
	for first := true; len(content) >= frameHeader; first = false {
		size, sum := binary.LittleEndian.Uint32(content), binary.LittleEndian.Uint32(content[4:])
		body := content[frameHeader:]
		if uint64(size) > uint64(len(body)) || crc32.ChecksumIEEE(body[:size]) != sum {
			break
		}
		// The names stay in this buffer, which is never written to again.
		d := decoder{data: unsafe.String(unsafe.SliceData(body), size)}
		if d.text() != indexFormat || d.text() != x.epoch {
			return false
		}
		x.userIndex, x.perm = d.stamp(), fs.FileMode(d.uint32())
		for d.data != "" {
			path := d.text()
			x.records[path] = d.text()
		}
		if d.short {
			return false
		}
		if content = body[size:]; first {
			x.room = roomAfter(int(size))
		} else {
			x.room -= int(size)
		}
	}
	if len(content) > 0 {
		x.room = 0
	}
	x.savedUserIndex = x.userIndex
	return x.open(x.root)
}

// roomAfter bounds the later frames, which every load has to read.
func roomAfter(firstFrame int) int { return firstFrame/2 + 256<<10 }

// save writes what changed. It gives way to another process, and ignores errors: this is a cache.
func (x *index) save(repo *store.Repository) {
	x.records, x.spare = nil, nil
	if !x.root.unsaved && x.userIndex == x.savedUserIndex {
		return
	}
	path := indexFile(repo)
	lock := flock.New(path+".lock", flock.SetPermissions(store.FilePerm))
	if locked, _ := lock.TryLock(); !locked {
		return
	}
	defer lock.Close()

	var err error
	var frame []byte
	if x.room > 0 && x.file == disk.StampOf(path) {
		frame = x.frame(false)
	}
	if frame != nil && len(frame) < x.room {
		x.room -= len(frame)
		err = appendTo(path, frame)
	} else {
		frame = x.frame(true)
		x.room = roomAfter(len(frame))
		// Renaming over a file makes ext4 write the new one out at once, which a cache does not need.
		_ = os.Remove(path)
		err = store.ReplaceFile(path, frame)
	}
	if x.file, x.savedUserIndex = disk.StampOf(path), x.userIndex; err != nil {
		x.room = 0
	}
}

func appendTo(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.Write(content)
	return err
}

// frame encodes every folder, or only those that are not saved yet.
func (x *index) frame(whole bool) []byte {
	var folders []*folder
	var entries int
	var collect func(f *folder)
	collect = func(f *folder) {
		if !whole && !f.unsaved {
			return
		}
		folders, entries, f.unsaved = append(folders, f), entries+len(f.entries)+2, false
		for i := range f.entries {
			if child := f.entries[i].folder; child != nil {
				collect(child)
			}
		}
	}
	collect(x.root)

	e := encoder(make([]byte, frameHeader, 256+entries*usualEntrySize*9/8))
	e.text(indexFormat)
	e.text(x.epoch)
	e.stamp(x.userIndex)
	e.uint32(uint32(x.perm))
	for _, f := range folders {
		e.folder(f)
	}
	binary.LittleEndian.PutUint32(e, uint32(len(e)-frameHeader))
	binary.LittleEndian.PutUint32(e[4:], crc32.ChecksumIEEE(e[frameHeader:]))
	return e
}
