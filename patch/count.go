package patch

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"github.com/sourcegraph/conc/pool"
)

// Count fills in each change's line counts and Binary. When ctx's deadline
// passes, the changes not yet counted are marked Approximate, and there is no error.
func Count(ctx context.Context, blobs Blobs, changes []Change) error {
	var uncounted []*Change
	for i := range changes {
		if changes[i].Approximate = changes[i].gitSees(); changes[i].Approximate {
			uncounted = append(uncounted, &changes[i])
		}
	}
	group := pool.New().WithMaxGoroutines(workers()).WithContext(ctx).WithCancelOnError().WithFirstError()
	for share := range shares(uncounted) {
		group.Go(func(ctx context.Context) error { return newCounter(maxParallelBytes).countInMemory(ctx, blobs, share) })
	}
	err := group.Wait()
	for i := 0; i < len(changes) && err == nil; i++ {
		if change := &changes[i]; change.Approximate {
			err = countLarge(ctx, blobs, change)
		}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return nil
	}
	return err
}

// counter keeps its memory from one change to the next.
type counter struct {
	differ
	before, after content
}

func newCounter(limit int64) *counter {
	return &counter{before: content{limit: limit}, after: content{limit: limit}}
}

// countInMemory counts the changes whose texts are within the limit, and clears their Approximate.
func (c *counter) countInMemory(ctx context.Context, blobs Blobs, changes []*Change) error {
	before, after := &c.before, &c.after
	wanted := make([]Change, len(changes))
	for i, change := range changes {
		wanted[i] = Change{Old: change.Old, New: change.New}
	}
	return readPairs(ctx, blobs, wanted, before, after, func(i int) error {
		change := changes[i]
		if change.Binary = before.binary || after.binary; change.Binary {
			change.Insertions, change.Deletions, change.Approximate = 0, 0, false
			return nil
		}
		if before.partial || after.partial {
			return nil
		}
		var err error
		change.Insertions, change.Deletions, err = c.count(ctx, before.bytes, after.bytes)
		if change.Approximate = err != nil; errors.Is(err, errTooLarge) {
			return nil
		}
		return err
	})
}

func countLarge(ctx context.Context, blobs Blobs, change *Change) error {
	if change.Old.Exists() && change.New.Exists() {
		if err := newCounter(maxTextBytes).countInMemory(ctx, blobs, []*Change{change}); err != nil || !change.Approximate {
			return err
		}
	}
	if err := countStreaming(ctx, blobs, change); err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return nil
}

func (d *differ) count(ctx context.Context, before, after []byte) (insertions, deletions int, err error) {
	before, after = trimSharedLines(before, after)
	if len(before) == 0 || len(after) == 0 {
		return countLines(after), countLines(before), nil
	}
	if err = d.compare(ctx, before, after); errors.Is(err, errTooLarge) {
		return 0, 0, err
	}
	return d.new.countChanged(), d.old.countChanged(), err
}

// trimSharedLines drops equal lines from both ends, much faster than cutting the texts into lines would.
func trimSharedLines(a, b []byte) ([]byte, []byte) {
	const block = 256
	head, most := 0, min(len(a), len(b))
	for head+block <= most && bytes.Equal(a[head:head+block], b[head:head+block]) {
		head += block
	}
	for head < most && a[head] == b[head] {
		head++
	}
	head = bytes.LastIndexByte(a[:head], '\n') + 1
	a, b = a[head:], b[head:]

	tail := 0
	for tail+block <= most-head && bytes.Equal(a[len(a)-tail-block:len(a)-tail], b[len(b)-tail-block:len(b)-tail]) {
		tail += block
	}
	_, shared, _ := bytes.Cut(a[len(a)-tail:], []byte{'\n'})
	return a[:len(a)-len(shared)], b[:len(b)-len(shared)]
}
