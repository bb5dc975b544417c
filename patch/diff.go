package patch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
)

// Values for [Options].
const (
	DefaultContext  = 3
	NoContext       = -1
	WholeFile       = math.MaxInt32
	DefaultMaxBytes = 256 << 10
	Unbounded       = math.MaxInt
)

// Options shape a patch. The zero value gives the defaults.
type Options struct {
	// Context is the number of unchanged lines around a change.
	Context int
	// MaxBytes bounds the hunks as unified text. A larger patch is omitted whole.
	MaxBytes int
}

const outOfTime = "comparing took too long"

// Diff returns one file's patch. A submodule reads as one line that names its commit.
// When ctx's deadline passes, the patch is omitted; only cancellation is an error.
func Diff(ctx context.Context, blobs Blobs, change Change, options Options) (Patch, error) {
	if !change.contentDiffers() {
		return Patch{Binary: change.Binary}, nil
	}
	var before, after content
	err := readPairs(ctx, blobs, []Change{change}, &before, &after, func(int) error { return nil })
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return Patch{Omitted: outOfTime, Insertions: change.Insertions, Deletions: change.Deletions}, nil
	case err != nil:
		return Patch{}, err
	case before.binary || after.binary:
		return Patch{Binary: true}, nil
	case before.partial || after.partial:
		return Patch{Omitted: errTooLarge.Error(), Insertions: change.Insertions, Deletions: change.Deletions}, nil
	}
	return DiffBytes(ctx, before.bytes, after.bytes, options)
}

// DiffBytes is [Diff] for content that is already in memory.
func DiffBytes(ctx context.Context, before, after []byte, options Options) (Patch, error) {
	if isBinary(before) || isBinary(after) {
		return Patch{Binary: true}, nil
	}
	result := Patch{Generated: saysGenerated(after) || len(after) == 0 && saysGenerated(before)}
	var d differ
	err := d.compare(ctx, before, after)
	result.Insertions, result.Deletions = d.new.countChanged(), d.old.countChanged()
	switch {
	case errors.Is(err, errTooLarge):
		result.Omitted = err.Error()
		result.Insertions, result.Deletions = estimate(before, after)
		return result, nil
	case errors.Is(err, context.DeadlineExceeded):
		result.Omitted = outOfTime
		return result, nil
	case err != nil:
		return Patch{}, err
	}
	d.place()
	layouts := d.layOut(max(cmp.Or(options.Context, DefaultContext), 0))
	size := 0
	for _, layout := range layouts {
		size += d.unifiedSize(layout)
	}
	if limit := cmp.Or(options.MaxBytes, DefaultMaxBytes); size > limit {
		result.Omitted = fmt.Sprintf("the patch is %s, over the limit of %s", humanize.IBytes(uint64(size)), humanize.IBytes(uint64(limit)))
		return result, nil
	}
	for _, layout := range layouts {
		hunk := layout.header()
		hunk.Lines = make([]Line, 0, hunk.OldLines+hunk.NewLines)
		for line, text := range d.hunkLines(layout) {
			line.Text = string(text)
			hunk.Lines = append(hunk.Lines, line)
		}
		result.Hunks = append(result.Hunks, hunk)
	}
	return result, nil
}

// layout is a hunk's place in the two texts.
type layout struct {
	edit
	heading string
}

// layOut gathers edits whose context touches into hunks.
func (d *differ) layOut(context int) []layout {
	context = min(context, maxTextLines)
	var layouts []layout
	heading, searched := "", 0
	for _, e := range d.edits() {
		above, below := min(context, e.oldStart), min(context, d.old.len()-e.oldEnd)
		if len(layouts) == 0 || e.oldStart-above > layouts[len(layouts)-1].oldEnd {
			start := e.oldStart - above
			heading, searched = cmp.Or(d.old.heading(searched, start), heading), start
			layouts = append(layouts, layout{edit{oldStart: start, newStart: e.newStart - above}, heading})
		}
		last := &layouts[len(layouts)-1]
		last.oldEnd, last.newEnd = e.oldEnd+below, e.newEnd+below
	}
	return layouts
}

// heading returns the last of some lines that starts like an identifier, which is Git's default rule.
func (s *side) heading(from, to int) string {
	const maxBytes = 80
	for i := to - 1; i >= from; i-- {
		line := s.line(i)
		if c := line[0]; 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '_' || c == '$' {
			return strings.TrimSpace(strings.ToValidUTF8(string(line[:min(len(line), maxBytes)]), ""))
		}
	}
	return ""
}

// header returns the hunk without its lines. An empty side starts at the line above it.
func (l layout) header() Hunk {
	return Hunk{
		OldStart: min(l.oldStart+1, l.oldEnd), OldLines: l.oldEnd - l.oldStart,
		NewStart: min(l.newStart+1, l.newEnd), NewLines: l.newEnd - l.newStart,
		Heading: l.heading,
	}
}

// hunkLines yields each line beside its text, which is left to the caller to copy.
func (d *differ) hunkLines(l layout) iter.Seq2[Line, []byte] {
	return func(yield func(Line, []byte) bool) {
		for i, j := l.oldStart, l.newStart; i < l.oldEnd || j < l.newEnd; {
			var line Line
			var text []byte
			switch {
			case i < l.oldEnd && d.old.changed[i]:
				line, text = Line{Kind: Removed, Old: i + 1}, d.old.line(i)
				i++
			case d.new.changed[j]:
				line, text = Line{Kind: Inserted, New: j + 1}, d.new.line(j)
				j++
			default:
				line, text = Line{Kind: Context, Old: i + 1, New: j + 1}, d.new.line(j)
				i, j = i+1, j+1
			}
			text, ended := bytes.CutSuffix(text, []byte{'\n'})
			line.NoNewline = !ended
			if !yield(line, text) {
				return
			}
		}
	}
}

func (d *differ) unifiedSize(l layout) int {
	size := len(l.header().Header()) + 1
	for line, text := range d.hunkLines(l) {
		size += len(text) + 2
		if line.NoNewline {
			size += len(NoNewlineMarker) + 1
		}
	}
	return size
}
