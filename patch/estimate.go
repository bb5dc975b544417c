package patch

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"hash/maphash"
	"io"

	"task-delta/snapshot/store"
)

// tally estimates the line counts of texts too large to hold. It adds up each line's
// hash over a fixed table, where shared lines cancel out. Order is lost, and so are
// some lines of a very large change, so its counts are never too high.
type tally struct {
	seed    maphash.Seed
	balance []int32
}

func newTally() *tally { return &tally{maphash.MakeSeed(), make([]int32, 1<<20)} }

func (t *tally) add(ctx context.Context, text io.Reader, weight int32) error {
	const linesPerCheck = 1 << 16
	reader := bufio.NewReaderSize(text, 1<<20)
	for lines := 0; lines%linesPerCheck != 0 || ctx.Err() == nil; lines++ {
		piece, err := reader.ReadSlice('\n')
		hash, empty := maphash.Bytes(t.seed, piece), len(piece) == 0
		for errors.Is(err, bufio.ErrBufferFull) {
			piece, err = reader.ReadSlice('\n')
			hash = 31*hash + maphash.Bytes(t.seed, piece)
		}
		if !empty {
			t.balance[hash&uint64(len(t.balance)-1)] += weight
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (t *tally) counts() (insertions, deletions int) {
	for _, balance := range t.balance {
		insertions, deletions = insertions+max(int(balance), 0), deletions+max(-int(balance), 0)
	}
	return insertions, deletions
}

func estimate(before, after []byte) (insertions, deletions int) {
	t := newTally()
	// Reading from memory cannot fail.
	_ = t.add(context.Background(), bytes.NewReader(before), -1)
	_ = t.add(context.Background(), bytes.NewReader(after), 1)
	return t.counts()
}

// countStreaming counts a text of any size. The counts are exact when it was added or deleted.
func countStreaming(ctx context.Context, blobs Blobs, change *Change) error {
	t := newTally()
	for i, file := range []store.File{change.Old, change.New} {
		if !hasBlob(file) {
			continue
		}
		err := blobs.ReadBlobs(ctx, []store.ID{file.ID}, func(_ int, _ int64, text io.Reader) error {
			return t.add(ctx, text, int32(2*i-1))
		})
		if err != nil {
			return err
		}
	}
	change.Insertions, change.Deletions = t.counts()
	change.Approximate = change.Old.Exists() && change.New.Exists()
	return nil
}
