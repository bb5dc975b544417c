package patch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"task-delta/snapshot/store"
)

// ErrConflict is returned by [Merge] when two edits cannot both be kept.
var ErrConflict = errors.New("the same lines were changed")

// ErrUnmergeable is returned by [Merge] for content that has no lines to merge by, or too many.
var ErrUnmergeable = errors.New("a binary or very large file cannot be merged")

// ReadTexts returns the content of some blobs, or [ErrUnmergeable] before it has read too much.
func ReadTexts(ctx context.Context, blobs Blobs, ids ...store.ID) ([][]byte, error) {
	texts := make([][]byte, len(ids))
	return texts, blobs.ReadBlobs(ctx, ids, func(i int, size int64, blob io.Reader) error {
		var text content
		err := text.read(size, blob)
		if texts[i] = text.bytes; err == nil && text.partial {
			return ErrUnmergeable
		}
		return err
	})
}

// version is one of the two texts being merged, with its edits of the base that are yet to be taken.
type version struct {
	differ
	pending []edit
	// offset is how many lines further down this text is than the base, after the edits taken.
	offset int
}

// Merge returns base with the edits of both ours and theirs. As in Git, edits of
// the same or neighbouring lines conflict, unless they give the same text.
func Merge(ctx context.Context, base, ours, theirs []byte) ([]byte, error) {
	switch {
	case bytes.Equal(base, ours), bytes.Equal(ours, theirs):
		return theirs, nil
	case bytes.Equal(base, theirs):
		return ours, nil
	case isBinary(base), isBinary(ours), isBinary(theirs):
		return nil, ErrUnmergeable
	}
	var versions [2]version
	for i, text := range [][]byte{ours, theirs} {
		if err := versions[i].compare(ctx, base, text); errors.Is(err, errTooLarge) {
			return nil, ErrUnmergeable
		} else if err != nil {
			return nil, err
		}
		versions[i].place()
		versions[i].pending = versions[i].edits()
	}
	our, their, baseLines := &versions[0], &versions[1], &versions[0].old
	merged, done := make([]byte, 0, max(len(ours), len(theirs))), 0
	for len(our.pending)+len(their.pending) > 0 {
		start := min(our.nextEdit(), their.nextEdit())
		ourStart, theirStart := start+our.offset, start+their.offset
		end := start
		for min(our.nextEdit(), their.nextEdit()) <= end {
			end = their.take(our.take(end))
		}
		ourText, theirText := our.new.lines(ourStart, end+our.offset), their.new.lines(theirStart, end+their.offset)
		merged = append(merged, baseLines.lines(done, start)...)
		switch baseText := baseLines.lines(start, end); {
		case bytes.Equal(ourText, baseText), bytes.Equal(ourText, theirText):
			merged = append(merged, theirText...)
		case bytes.Equal(theirText, baseText):
			merged = append(merged, ourText...)
		default:
			return nil, fmt.Errorf("%w, near line %d", ErrConflict, ourStart+1)
		}
		done = end
	}
	return append(merged, baseLines.lines(done, baseLines.len())...), nil
}

// nextEdit returns the line of the base at which the next edit starts.
func (v *version) nextEdit() int {
	if len(v.pending) == 0 {
		return math.MaxInt
	}
	return v.pending[0].oldStart
}

// take extends a region of the base over the edits that touch it, and returns its new end.
func (v *version) take(end int) int {
	for ; v.nextEdit() <= end; v.pending = v.pending[1:] {
		end, v.offset = max(end, v.pending[0].oldEnd), v.pending[0].newEnd-v.pending[0].oldEnd
	}
	return end
}

// Revert returns after with only this hunk taken back. The texts may be the bytes on
// disk, where those differ from the hunk's in their line endings alone.
func (h Hunk) Revert(before, after []byte) ([]byte, error) {
	var d differ
	if errors.Join(d.old.split(before), d.new.split(after)) != nil {
		return nil, ErrUnmergeable
	}
	holds := func(s *side, number int, text string) bool {
		return number == 0 || number <= s.len() && string(bytes.TrimRight(s.line(number-1), "\r\n")) == strings.TrimRight(text, "\r")
	}
	start := h.NewStart - min(h.NewLines, 1)
	misfit := errors.New("the hunk does not match the file's bytes on disk")
	if start < 0 || start+h.NewLines > d.new.len() {
		return nil, misfit
	}
	reverted := bytes.Clone(d.new.lines(0, start))
	for _, line := range h.Lines {
		switch {
		case !holds(&d.old, line.Old, line.Text) || !holds(&d.new, line.New, line.Text):
			return nil, misfit
		case line.Kind == Removed:
			reverted = append(reverted, d.old.line(line.Old-1)...)
		case line.Kind == Context:
			reverted = append(reverted, d.new.line(line.New-1)...)
		}
	}
	return append(reverted, d.new.lines(start+h.NewLines, d.new.len())...), nil
}
