package store

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"sort"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	gitbinary "github.com/go-git/go-git/v5/utils/binary"
	"github.com/klauspost/compress/zlib"
)

// packReader reads small packed objects without Git, whose pipe costs more than the reading does.
// go-git's own reader loads each index whole. Whatever this one cannot read is left to Git.
type packReader struct {
	packs  []*pack
	idSize int
	// bases holds the objects that deltas were applied to, which neighbours tend to share.
	bases     map[packEntry]packedObject
	baseBytes int
	buffer    *bufio.Reader
	inflater  io.ReadCloser
	window    []byte
}

// pack is a pack and its index, of version 2. See gitformat-pack(5).
type pack struct {
	data, index *os.File
	// fanout counts the IDs that begin with each byte or a lower one.
	fanout [256]uint32
}

// packEntry is where an object is packed. The zero packEntry is nowhere.
type packEntry struct {
	pack   *pack
	offset int64
}

type packedObject struct {
	kind    plumbing.ObjectType
	content []byte
}

const (
	indexHeader = "\xfftOc\x00\x00\x00\x02"
	indexIDs    = int64(len(indexHeader)) + 256*4

	mostPacks     = 32
	largestPacked = 4 << 20
	// mostHeld bounds the bytes of the bases that are kept, and those of one chain of deltas.
	mostHeld = 16 << 20
)

var errLeftToGit = errors.New("left to Git")

func (r *Repository) openPacks() *packReader {
	reader := &packReader{idSize: r.IDSize(), bases: map[packEntry]packedObject{}, buffer: bufio.NewReader(nil)}
	if r.mayReplaceObjects() {
		return reader
	}
	folder := filepath.Join(r.sharedObjects(), "pack")
	files, _ := os.ReadDir(folder)
	for _, file := range files {
		if name, isIndex := strings.CutSuffix(file.Name(), ".idx"); isIndex && len(reader.packs) < mostPacks {
			if p := openPack(filepath.Join(folder, name)); p != nil {
				reader.packs = append(reader.packs, p)
			}
		}
	}
	return reader
}

// mayReplaceObjects is false if a quick look shows that "git replace" has put no object in another's place.
func (r *Repository) mayReplaceObjects() bool {
	const quickToSearch = 1 << 20
	for _, folder := range []string{"refs/replace", "reftable"} {
		if entries, _ := os.ReadDir(filepath.Join(r.CommonDir, folder)); len(entries) > 0 {
			return true
		}
	}
	packedRefs := filepath.Join(r.CommonDir, "packed-refs")
	if info, err := os.Stat(packedRefs); err == nil && info.Size() > quickToSearch {
		return true
	}
	refs, _ := os.ReadFile(packedRefs)
	return bytes.Contains(refs, []byte(" refs/replace/"))
}

func openPack(name string) *pack {
	index, indexErr := os.Open(name + ".idx")
	data, dataErr := os.Open(name + ".pack")
	p, header := &pack{data: data, index: index}, make([]byte, indexIDs)
	_, readErr := index.ReadAt(header, 0)
	fanout, known := bytes.CutPrefix(header, []byte(indexHeader))
	if errors.Join(indexErr, dataErr, readErr) != nil || !known {
		p.close()
		return nil
	}
	_, _ = binary.Decode(fanout, binary.BigEndian, p.fanout[:])
	return p
}

func (p *pack) close() { _, _ = p.data.Close(), p.index.Close() }

func (r *packReader) close() {
	for _, p := range r.packs {
		p.close()
	}
}

func (r *packReader) find(id ID) packEntry {
	for _, p := range r.packs {
		if offset := r.offsetIn(p, id.Bytes()); offset > 0 {
			return packEntry{p, offset}
		}
	}
	return packEntry{}
}

// offsetIn returns where a pack has an object, or 0.
func (r *packReader) offsetIn(p *pack, id []byte) int64 {
	const idsPerRead, isLarge = 512, 1 << 31
	size, count := int64(len(id)), int64(p.fanout[255])
	// A failed read gives zeros, which are no ID and no offset.
	read := func(at, length int64) []byte {
		r.window = append(r.window[:0], make([]byte, length)...)
		_, _ = p.index.ReadAt(r.window, at)
		return r.window
	}
	low, high := int64(0), int64(p.fanout[id[0]])
	if id[0] > 0 {
		low = min(high, int64(p.fanout[id[0]-1]))
	}
	for high-low > idsPerRead {
		if middle := (low + high) / 2; bytes.Compare(read(indexIDs+middle*size, size), id) > 0 {
			high = middle
		} else {
			low = middle
		}
	}
	ids := read(indexIDs+low*size, (high-low)*size)
	i, found := sort.Find(int(high-low), func(i int) int { return bytes.Compare(id, ids[i*len(id):][:len(id)]) })
	if !found {
		return 0
	}
	// After the IDs come their checksums, their offsets, and the offsets that need more than 31 bits.
	offsets := indexIDs + count*(size+4)
	offset := int64(binary.BigEndian.Uint32(read(offsets+(low+int64(i))*4, 4)))
	if offset >= isLarge {
		return int64(binary.BigEndian.Uint64(read(offsets+count*4+(offset-isLarge)*8, 8)))
	}
	return offset
}

// read returns an object, if its chain of deltas fits into room.
func (r *packReader) read(entry packEntry, room int) (packedObject, error) {
	const leastPerDelta = 16 << 10 // which also ends a chain that leads back to itself
	if object, known := r.bases[entry]; known {
		return object, nil
	}
	if entry.offset <= 0 || room < 0 {
		return packedObject{}, errLeftToGit
	}
	object, base, err := r.inflate(entry)
	if err != nil || !object.kind.IsDelta() {
		return object, err
	}
	// A delta begins with the sizes of its base and of its result.
	_, skip := binary.Uvarint(object.content)
	if size, _ := binary.Uvarint(object.content[max(skip, 0):]); size > largestPacked {
		return packedObject{}, errLeftToGit
	}
	source, err := r.read(base, room-max(len(object.content), leastPerDelta))
	if err != nil {
		return packedObject{}, err
	}
	r.remember(base, source)
	content, err := packfile.PatchDelta(source.content, object.content)
	return packedObject{source.kind, content}, err
}

func (r *packReader) remember(entry packEntry, object packedObject) {
	if _, known := r.bases[entry]; known {
		return
	}
	if r.baseBytes += len(object.content); r.baseBytes > mostHeld {
		clear(r.bases)
		r.baseBytes = len(object.content)
	}
	r.bases[entry] = object
}

// inflate reads an entry as it is stored, and for a delta finds its base.
func (r *packReader) inflate(entry packEntry) (object packedObject, base packEntry, err error) {
	const more, kindBits, sizeBits = 0x80, 0x70, 0x0f
	r.buffer.Reset(io.NewSectionReader(entry.pack.data, entry.offset, math.MaxInt64))
	first, err := r.buffer.ReadByte()
	var sixteens uint64
	if first&more != 0 {
		sixteens, err = binary.ReadUvarint(r.buffer)
	}
	if err != nil || sixteens >= largestPacked>>4 {
		return object, base, errLeftToGit
	}
	switch object.kind, base.pack = plumbing.ObjectType(first&kindBits>>4), entry.pack; object.kind {
	case plumbing.OFSDeltaObject:
		base.offset, err = gitbinary.ReadVariableWidthInt(r.buffer)
		base.offset = entry.offset - base.offset
	case plumbing.REFDeltaObject:
		id := make([]byte, r.idSize)
		_, err = io.ReadFull(r.buffer, id)
		base.offset = r.offsetIn(entry.pack, id)
	}
	if resetter, ok := r.inflater.(zlib.Resetter); ok && err == nil {
		err = resetter.Reset(r.buffer, nil)
	} else if err == nil {
		r.inflater, err = zlib.NewReader(r.buffer)
	}
	if err != nil {
		return object, base, err
	}
	object.content = make([]byte, sixteens<<4|uint64(first&sizeBits))
	_, err = io.ReadFull(r.inflater, object.content)
	// Reading to the end verifies the checksum.
	if _, end := io.ReadFull(r.inflater, make([]byte, 1)); !errors.Is(end, io.EOF) {
		err = errLeftToGit
	}
	return object, base, err
}
