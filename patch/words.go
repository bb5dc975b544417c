package patch

import (
	"bytes"
	"context"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Span is the bytes of a line from Start up to End.
type Span struct{ Start, End int }

// Past these limits, highlighting words is slow and tells the reader little.
const (
	maxWordBytes = 4096
	maxWordEdits = 64
)

// Partner returns the line that line i replaces or is replaced by. Lines have
// partners only in a block of exactly one removed and one inserted line.
func (h Hunk) Partner(i int) (partner int, ok bool) {
	is := func(i int, kind LineKind) bool { return i >= 0 && i < len(h.Lines) && h.Lines[i].Kind == kind }
	removed, partner := i, i+1
	if is(i, Inserted) {
		removed, partner = i-1, i-1
	}
	if is(removed, Removed) && is(removed+1, Inserted) && !is(removed-1, Removed) && !is(removed+2, Inserted) {
		return partner, true
	}
	return 0, false
}

// Words returns the changed words of a line and of its partner. Indentation is
// never part of a span, and lines that are very long or very different have none.
// Pass the lines as they will be shown, so that the offsets fit.
func Words(before, after string) (removed, inserted []Span) {
	if len(before) > maxWordBytes || len(after) > maxWordBytes {
		return nil, nil
	}
	d := differ{old: splitWords(before), new: splitWords(after)}
	if d.mark(context.Background()) != nil {
		return nil, nil
	}
	edits := d.edits()
	if len(edits) > maxWordEdits {
		return nil, nil
	}
	for _, e := range edits {
		removed = d.old.appendSpan(removed, e.oldStart, e.oldEnd)
		inserted = d.new.appendSpan(inserted, e.newStart, e.newEnd)
	}
	return removed, inserted
}

// appendSpan adds some words, as part of the last span if only spaces lie between.
func (s *side) appendSpan(spans []Span, from, to int) []Span {
	span := Span{int(s.bounds[from]), int(s.bounds[to])}
	if from == to {
		return spans
	}
	if last := len(spans) - 1; last >= 0 && len(bytes.TrimSpace(s.content[spans[last].End:span.Start])) == 0 {
		spans[last].End = span.End
		return spans
	}
	return append(spans, span)
}

// splitWords cuts what follows the indentation into words, runs of spaces, and single other characters.
func splitWords(line string) side {
	words := side{content: []byte(line)}
	previous, state := other, -1
	for rest := strings.TrimLeftFunc(line, unicode.IsSpace); rest != ""; {
		class := classify(rest)
		if class == other || class != previous {
			words.bounds = append(words.bounds, int32(len(line)-len(rest)))
		}
		previous = class
		_, rest, _, state = uniseg.FirstGraphemeClusterInString(rest, state)
	}
	words.bounds = append(words.bounds, int32(len(line)))
	return words
}

type characterClass int

const (
	other characterClass = iota
	letter
	space
)

func classify(text string) characterClass {
	switch r, _ := utf8.DecodeRuneInString(text); {
	case unicode.IsSpace(r):
		return space
	case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
		// These scripts put no spaces between words.
		return other
	case r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r):
		return letter
	default:
		return other
	}
}
