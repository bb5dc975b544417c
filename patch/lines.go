package patch

import (
	"bytes"
	"context"
	"errors"
	"hash/maphash"
	"math/bits"
	"slices"
)

// Texts within these limits are compared in memory.
const (
	maxTextBytes = 64 << 20
	maxTextLines = 2_000_000
)

var errTooLarge = errors.New("the file is over 64 MiB or 2,000,000 lines")

// sniffBytes is how far Git looks for a NUL.
const sniffBytes = 8000

func isBinary(content []byte) bool {
	return bytes.IndexByte(content[:min(len(content), sniffBytes)], 0) >= 0
}

func countLines(content []byte) int {
	lines := bytes.Count(content, []byte{'\n'})
	if len(content) > 0 && content[len(content)-1] != '\n' {
		lines++
	}
	return lines
}

// side is one of the two texts under comparison, cut into lines (or words).
type side struct {
	content []byte
	// bounds holds where each line starts, and then where the last one ends.
	bounds  []int32
	changed []bool
}

func (s *side) len() int                  { return len(s.bounds) - 1 }
func (s *side) line(i int) []byte         { return s.content[s.bounds[i]:s.bounds[i+1]] }
func (s *side) lines(from, to int) []byte { return s.content[s.bounds[from]:s.bounds[to]] }

func (s *side) split(content []byte) error {
	lines := countLines(content)
	if len(content) > maxTextBytes || lines > maxTextLines {
		return errTooLarge
	}
	s.content, s.bounds = content, append(slices.Grow(s.bounds[:0], lines+1), 0)
	end := 0
	for line := range bytes.Lines(content) {
		end += len(line)
		s.bounds = append(s.bounds, int32(end))
	}
	return nil
}

func (s *side) countChanged() int {
	count := 0
	for _, changed := range s.changed {
		if changed {
			count++
		}
	}
	return count
}

// differ marks the changed lines of two texts. It keeps its memory from one pair to the next.
type differ struct {
	old, new side
	search   myers
	// slots is a hash table of the old lines. Each entry is a line's index plus one.
	slots []int32
	// matched tells which old lines, as the first of their value, occur in the new text.
	matched []bool
}

// compare marks the lines that differ. If ctx ends first, the marks are valid but too many.
func (d *differ) compare(ctx context.Context, before, after []byte) error {
	if err := errors.Join(d.old.split(before), d.new.split(after)); err != nil {
		return errTooLarge
	}
	return d.mark(ctx)
}

func (d *differ) mark(ctx context.Context) error {
	start, oldEnd, newEnd := 0, d.old.len(), d.new.len()
	for start < oldEnd && start < newEnd && bytes.Equal(d.old.line(start), d.new.line(start)) {
		start++
	}
	for start < oldEnd && start < newEnd && bytes.Equal(d.old.line(oldEnd-1), d.new.line(newEnd-1)) {
		oldEnd, newEnd = oldEnd-1, newEnd-1
	}
	d.old.changed, d.new.changed = zeroed(d.old.changed, d.old.len()), zeroed(d.new.changed, d.new.len())
	d.number(start, oldEnd, newEnd)
	err := d.search.run(ctx)
	spread(d.search.removed, d.old.changed[start:oldEnd])
	spread(d.search.inserted, d.new.changed[start:newEnd])
	return err
}

// number gives the search one number per line, equal for equal lines. A line that
// only one text has is marked at once and left out, which makes rewrites cheap.
func (d *differ) number(start, oldEnd, newEnd int) {
	seed := maphash.MakeSeed()
	d.slots = zeroed(d.slots, 1<<bits.Len(uint(2*(oldEnd-start))))
	d.matched = zeroed(d.matched, oldEnd+1)
	mask := uint64(len(d.slots) - 1)
	find := func(line []byte) *int32 {
		for at := maphash.Bytes(seed, line); ; at++ {
			if slot := &d.slots[at&mask]; *slot == 0 || bytes.Equal(d.old.line(int(*slot-1)), line) {
				return slot
			}
		}
	}
	a, b := slices.Grow(d.search.a[:0], oldEnd-start), slices.Grow(d.search.b[:0], newEnd-start)
	for i := start; i < oldEnd; i++ {
		slot := find(d.old.line(i))
		if *slot == 0 {
			*slot = int32(i + 1)
		}
		a = append(a, *slot)
	}
	for i := start; i < newEnd; i++ {
		if number := *find(d.new.line(i)); number == 0 {
			d.new.changed[i] = true
		} else {
			b, d.matched[number] = append(b, number), true
		}
	}
	d.search.a, d.search.b = a[:0], b
	for i, number := range a {
		if d.matched[number] {
			d.search.a = append(d.search.a, number)
		} else {
			d.old.changed[start+i] = true
		}
	}
}

// spread copies the search's marks to the lines that took part in it.
func spread(marks, changed []bool) {
	for i := range changed {
		if !changed[i] {
			changed[i], marks = marks[0], marks[1:]
		}
	}
}

// edit replaces the old lines from oldStart up to oldEnd with the new ones. Lines count from 0.
type edit struct{ oldStart, oldEnd, newStart, newEnd int }

// edits returns the runs of marked lines.
func (d *differ) edits() []edit {
	var edits []edit
	for i, j := 0, 0; i < d.old.len() || j < d.new.len(); i, j = i+1, j+1 {
		if next := (edit{i, d.old.runEnd(i), j, d.new.runEnd(j)}); next.oldEnd > i || next.newEnd > j {
			edits = append(edits, next)
			i, j = next.oldEnd, next.newEnd
		}
	}
	return edits
}

// runEnd returns the first unchanged line from i on.
func (s *side) runEnd(i int) int {
	for i < len(s.changed) && s.changed[i] {
		i++
	}
	return i
}

// runStart returns the first of the changed lines just above i.
func (s *side) runStart(i int) int {
	for i > 0 && s.changed[i-1] {
		i--
	}
	return i
}
