package patch

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"task-delta/snapshot/store"
)

// content is one side of a change, as far as it is worth reading.
type content struct {
	bytes  []byte
	size   int64
	binary bool
	// partial is set when bytes holds only the start, since the blob is binary or over the limit.
	partial bool
	// limit is the size of the largest text to hold. Zero is maxTextBytes.
	limit int64
}

func hasBlob(file store.File) bool { return file.Exists() && file.Mode != filemode.Submodule }

func (c Change) contentDiffers() bool { return c.Old.ID != c.New.ID }

// gitSees is false when only the raw bytes or the permissions differ.
func (c Change) gitSees() bool { return c.contentDiffers() || c.Old.Mode != c.New.Mode }

// describe stands in for a side that has no blob.
func (c *content) describe(file store.File) {
	c.bytes, c.size, c.binary, c.partial = c.bytes[:0], 0, false, false
	if file.Mode == filemode.Submodule {
		c.bytes = fmt.Appendf(c.bytes, "Subproject commit %s\n", file.ID)
	}
}

func (c *content) read(size int64, blob io.Reader) error {
	head := int(min(size, sniffBytes))
	c.bytes, c.size = slices.Grow(c.bytes[:0], head)[:head], size
	if _, err := io.ReadFull(blob, c.bytes); err != nil {
		return err
	}
	c.binary = isBinary(c.bytes)
	if c.partial = c.binary || size > cmp.Or(c.limit, maxTextBytes); c.partial {
		return nil
	}
	c.bytes = slices.Grow(c.bytes, int(size)-head)[:size]
	_, err := io.ReadFull(blob, c.bytes[head:])
	return err
}

// readPairs loads both sides of each change in turn, with one request for all, and calls ready after each pair.
func readPairs(ctx context.Context, blobs Blobs, changes []Change, before, after *content, ready func(i int) error) error {
	// Sides are numbered in one sequence: the old side of change i is 2i, and its new side follows.
	sideAt := func(n int) (store.File, *content) {
		if n%2 == 0 {
			return changes[n/2].Old, before
		}
		return changes[n/2].New, after
	}
	var ids []store.ID
	for n := range 2 * len(changes) {
		if file, _ := sideAt(n); hasBlob(file) {
			ids = append(ids, file.ID)
		}
	}
	next := 0
	// advance passes the sides up to the next one that waits for a blob.
	advance := func(loaded bool) error {
		for ; next < 2*len(changes); next, loaded = next+1, false {
			if file, into := sideAt(next); !hasBlob(file) {
				into.describe(file)
			} else if !loaded {
				break
			}
			if next%2 == 1 {
				if err := ready(next / 2); err != nil {
					return err
				}
			}
		}
		return nil
	}
	if err := advance(false); err != nil || len(ids) == 0 {
		return err
	}
	err := blobs.ReadBlobs(ctx, ids, func(_ int, size int64, blob io.Reader) error {
		_, into := sideAt(next)
		if err := into.read(size, blob); err != nil {
			return err
		}
		return advance(true)
	})
	if err != nil {
		// An interrupted read fails in many ways; the caller needs to know that it was interrupted.
		return cmp.Or(ctx.Err(), err)
	}
	return nil
}
