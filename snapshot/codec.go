package snapshot

import (
	"encoding/binary"
	"io/fs"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"task-delta/snapshot/internal/disk"
	"task-delta/snapshot/store"
)

// An entry's shape says which of its optional parts follow.
const (
	hasID = 1 << iota
	hasTrackedID
	trackedIsID
	hasRaw
	hasFolder
	hasStamp
)

type encoder []byte

func (e *encoder) uint32(n uint32) { *e = binary.LittleEndian.AppendUint32(*e, n) }
func (e *encoder) uint64(n uint64) { *e = binary.LittleEndian.AppendUint64(*e, n) }

func (e *encoder) text(s string) {
	e.uint32(uint32(len(s)))
	*e = append(*e, s...)
}

func (e *encoder) stamp(s disk.Stamp) {
	e.uint64(uint64(s.Mtime))
	e.uint64(uint64(s.Ctime))
	e.uint64(uint64(s.Size))
	e.uint64(s.Inode)
	e.uint32(uint32(s.Mode))
}

// id appends an ID if there is one, and returns the bit that says so.
func (e *encoder) id(id *store.ID, bit byte) byte {
	if id.IsZero() {
		return 0
	}
	*e = append(*e, id.Bytes()...)
	return bit
}

func (e *encoder) folder(f *folder) {
	e.text(f.path)
	e.uint32(0)
	start := len(*e)
	e.uint32(uint32(f.flags)<<8 | uint32(f.state))
	e.stamp(f.stamp)
	e.uint64(f.ignoreRules)
	e.uint64(f.conversionRules)
	e.text(string(f.id.Bytes()))
	e.text(string(f.notes.Bytes()))
	e.uint32(uint32(len(f.entries)))
	for i := range f.entries {
		e.entry(&f.entries[i])
	}
	binary.LittleEndian.PutUint32((*e)[start-4:], uint32(len(*e)-start))
}

func (e *encoder) entry(entry *entry) {
	at := len(*e)
	e.uint32(uint32(entry.flags)<<16 | uint32(entry.state)<<8)
	e.uint32(uint32(entry.mode)<<16 | uint32(entry.trackedMode))
	e.text(entry.name)
	var shape byte
	if entry.state == file {
		shape |= hasStamp
		e.stamp(entry.stamp)
	} else {
		e.uint32(uint32(entry.stamp.Mode))
	}
	if shape |= e.id(&entry.id, hasID); entry.trackedID == entry.id {
		shape |= trackedIsID
	} else {
		shape |= e.id(&entry.trackedID, hasTrackedID)
	}
	if shape |= e.id(&entry.raw, hasRaw); entry.folder != nil {
		shape |= hasFolder
	}
	(*e)[at] = shape
}

type decoder struct {
	data string
	// short is set once more was asked for than there is; zeros are returned from then on.
	short bool
}

func (d *decoder) take(n int) string {
	if n > len(d.data) {
		d.data, d.short = "", true
		return ""
	}
	taken := d.data[:n]
	d.data = d.data[n:]
	return taken
}

func (d *decoder) uint32() uint32 {
	if taken := d.take(4); len(taken) == 4 {
		return binary.LittleEndian.Uint32([]byte(taken))
	}
	return 0
}

func (d *decoder) uint64() uint64 { return uint64(d.uint32()) | uint64(d.uint32())<<32 }
func (d *decoder) text() string   { return d.take(int(d.uint32())) }

func (d *decoder) stamp() disk.Stamp {
	return disk.Stamp{Mtime: int64(d.uint64()), Ctime: int64(d.uint64()), Size: int64(d.uint64()), Inode: d.uint64(), Mode: fs.FileMode(d.uint32())}
}

// open reads a saved folder's own fields. Its entries are decoded by the walker that visits it.
func (x *index) open(f *folder) bool {
	d := decoder{data: x.records[f.path]}
	packed := d.uint32()
	f.flags, f.state = flags(packed>>8), State(packed)
	f.stamp, f.ignoreRules, f.conversionRules = d.stamp(), d.uint64(), d.uint64()
	f.id, f.notes = store.IDFromBytes([]byte(d.text())), store.IDFromBytes([]byte(d.text()))
	f.record = d.data
	return f.record != ""
}

func (x *index) decode(f *folder) bool {
	d := decoder{data: f.record}
	count := int(d.uint32())
	if f.record = ""; count > len(d.data) {
		return false
	}
	id := func(present uint32) store.ID {
		if present == 0 {
			return store.ID{}
		}
		return store.IDFromBytes([]byte(d.take(x.idSize)))
	}
	if end := int(x.spareUsed.Add(int64(count))); end <= len(x.spare) {
		f.entries = x.spare[end-count : end : end]
	} else {
		f.entries = make([]entry, count)
	}
	for i := range f.entries {
		e := &f.entries[i]
		shape, modes := d.uint32(), d.uint32()
		e.flags, e.state = flags(shape>>16), State(shape>>8)
		e.mode, e.trackedMode = filemode.FileMode(modes>>16), filemode.FileMode(uint16(modes))
		if e.name = d.text(); shape&hasStamp != 0 {
			e.stamp = d.stamp()
		} else {
			e.stamp.Mode = fs.FileMode(d.uint32())
		}
		if e.id = id(shape & hasID); shape&trackedIsID != 0 {
			e.trackedID = e.id
		} else {
			e.trackedID = id(shape & hasTrackedID)
		}
		if e.raw = id(shape & hasRaw); shape&hasFolder != 0 && !x.open(f.child(e)) || e.state == directory && e.folder == nil {
			return false
		}
	}
	return !d.short && d.data == ""
}
