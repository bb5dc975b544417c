package snapshot

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"slices"
	"testing"

	"task-delta/internal/gittest"
	"task-delta/snapshot/store"
)

// FuzzIndex gives the decoder frames that pass their checksum. Whatever it accepts, it must save unchanged in meaning.
func FuzzIndex(f *testing.F) {
	built := gittest.Build(f, "small")
	repo, err := store.Open(f.Context(), built.Dir)
	if err != nil {
		f.Fatal(err)
	}
	defer repo.Close()
	if _, err := New(repo, nil).Take(f.Context(), Request{Restorable: true}); err != nil {
		f.Fatal(err)
	}
	epoch, _ := repo.Prepare()
	saved, _ := os.ReadFile(indexFile(repo))
	load := func(frame []byte) *index {
		if x := newIndex(repo, epoch); x.parse(frame) && decodeAll(x, x.root) {
			return x
		}
		return nil
	}
	if load(saved) == nil {
		f.Fatal("a saved index does not load")
	}
	// The epoch differs from run to run, so it is no part of the input.
	var head encoder
	head.text(indexFormat)
	head.text(epoch)
	f.Add(saved[frameHeader+len(head):])
	f.Fuzz(func(t *testing.T, rest []byte) {
		body := slices.Concat(head, rest)
		frame := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, uint32(len(body))), crc32.ChecksumIEEE(body))
		if x := load(append(frame, body...)); x != nil {
			once := x.frame(true)
			if again := load(once); again == nil || !slices.Equal(again.frame(true), once) {
				t.Error("it does not survive being saved")
			}
		}
	})
}

func decodeAll(x *index, f *folder) bool {
	return x.decode(f) && !slices.ContainsFunc(f.entries, func(e entry) bool { return e.folder != nil && !decodeAll(x, e.folder) })
}
