package store

import (
	"bytes"
	"encoding/binary"
	"time"
	"unsafe"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// decodeIndex reads versions 2 to 4 of the format in gitformat-index(5), and reports false for
// anything else. It stands in for go-git's decoder, which knows only SHA-1, and takes most of the time
// that a whole scan does. The paths stay in content.
func decodeIndex(content []byte, idSize int) (*Index, bool) {
	const headerSize, statSize = 12, 40
	if len(content) < headerSize+idSize || string(content[:4]) != "DIRC" {
		return nil, false
	}
	version, count := binary.BigEndian.Uint32(content[4:]), int(binary.BigEndian.Uint32(content[8:]))
	if version < 2 || version > 4 || count > len(content)/statSize {
		return nil, false
	}
	// Like Git, this leaves the checksum to "git fsck".
	rest := content[headerSize : len(content)-idSize]
	index := &Index{Entries: make([]IndexEntry, 0, count), Trees: map[ID]bool{}}
	var previous string
	for range count {
		const extended, skipWorktree, intentToAdd = 1 << 14, 1 << 14, 1 << 13
		size := statSize + idSize + 2
		if len(rest) < size+2 {
			return nil, false
		}
		field := func(n int) uint32 { return binary.BigEndian.Uint32(rest[4*n:]) }
		moment := func(n int) int64 { return int64(field(n))*int64(time.Second) + int64(field(n+1)) }
		entry := IndexEntry{
			Ctime: moment(0), Mtime: moment(2), Inode: field(5), Mode: filemode.FileMode(field(6)), Size: field(9),
			ID: IDFromBytes(rest[statSize : statSize+idSize]),
		}
		flags := binary.BigEndian.Uint16(rest[size-2:])
		if flags&extended != 0 {
			more := binary.BigEndian.Uint16(rest[size:])
			if entry.SkipWorktree = more&skipWorktree != 0; more&intentToAdd != 0 {
				entry.ID, entry.Ctime = ID{}, 0
			}
			size += 2
		}
		if version == 4 {
			entry.Path, rest = compressedPath(rest[size:], previous)
		} else {
			entry.Path, rest = paddedPath(rest, size)
		}
		if entry.Path == "" || entry.Path < previous {
			return nil, false
		}
		previous = entry.Path
		index.add(entry, int(flags>>12&3))
	}
	return index, index.readExtensions(rest, idSize)
}

// paddedPath reads the path at an offset in an entry, whose size NULs make a multiple of eight.
func paddedPath(entry []byte, offset int) (path string, rest []byte) {
	length := bytes.IndexByte(entry[offset:], 0)
	if end := (offset + length + 8) &^ 7; length > 0 && end <= len(entry) {
		return unsafe.String(&entry[offset], length), entry[end:]
	}
	return "", nil
}

// compressedPath reads how much to cut from the end of the previous path, and what to put there.
func compressedPath(data []byte, previous string) (path string, rest []byte) {
	cut := -1
	for i, digit := range data {
		if cut = (cut+1)<<7 | int(digit&0x7f); cut > len(previous) {
			break
		}
		if digit < 0x80 {
			ending, rest, _ := bytes.Cut(data[i+1:], []byte{0})
			return previous[:len(previous)-cut] + string(ending), rest
		}
	}
	return "", nil
}

// readExtensions reports false for one that may not be passed over, which a small first letter marks.
func (x *Index) readExtensions(data []byte, idSize int) bool {
	for len(data) >= 8 {
		name, size := string(data[:4]), int(binary.BigEndian.Uint32(data[4:]))
		if data = data[8:]; size > len(data) || name[0] < 'A' || name[0] > 'Z' {
			return false
		}
		// Each cached tree is "NAME\0ENTRIES SUBTREES\n", and then its ID unless ENTRIES is negative.
		for trees := data[:size]; name == "TREE" && len(trees) > 0; {
			var counts []byte
			_, trees, _ = bytes.Cut(trees, []byte{0})
			counts, trees, _ = bytes.Cut(trees, []byte{'\n'})
			if len(trees) >= idSize && !bytes.HasPrefix(counts, []byte{'-'}) {
				x.Trees[IDFromBytes(trees[:idSize])], trees = true, trees[idSize:]
			}
		}
		data = data[size:]
	}
	return len(data) == 0
}
