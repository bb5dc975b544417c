package patch

import (
	"bytes"
	"cmp"
)

// A run of changed lines can often sit in several places: an added function may
// seem to start at the closing brace of the one before. This file picks the place
// that Git picks, with the weights of its indent heuristic.

// slider is a run of changed lines, with the run that faces it in the other text. Either may be empty.
type slider struct {
	own, other           *side
	start, end           int
	otherStart, otherEnd int
}

// place moves each run of changed lines to where it reads best.
func (d *differ) place() {
	for _, s := range []slider{{own: &d.old, other: &d.new}, {own: &d.new, other: &d.old}} {
		for ; s.start <= s.own.len(); s.start, s.otherStart = s.end+1, s.otherEnd+1 {
			s.end, s.otherEnd = s.own.runEnd(s.start), s.other.runEnd(s.otherStart)
			if s.start < s.end {
				s.settle()
			}
		}
	}
}

func (s *slider) settle() {
	var highestEnd, facingEnd int
	// Sliding may swallow a neighbouring run, and the longer run may slide further.
	for size := 0; size != s.end-s.start; {
		size = s.end - s.start
		for s.up() {
		}
		highestEnd, facingEnd = s.end, 0
		for moved := true; moved; moved = s.down() {
			if s.otherStart < s.otherEnd {
				facingEnd = s.end
			}
		}
	}
	// Facing a change in the other text makes one replacement of two edits.
	target := facingEnd
	if target == 0 {
		target = s.bestEnd(highestEnd)
	}
	for s.end > target {
		s.up()
	}
}

func (s *slider) up() bool {
	if s.start == 0 || !bytes.Equal(s.own.line(s.start-1), s.own.line(s.end-1)) {
		return false
	}
	s.own.changed[s.start-1], s.own.changed[s.end-1] = true, false
	s.start, s.end = s.own.runStart(s.start-1), s.end-1
	s.otherEnd = s.otherStart - 1
	s.otherStart = s.other.runStart(s.otherEnd)
	return true
}

func (s *slider) down() bool {
	if s.end == s.own.len() || !bytes.Equal(s.own.line(s.start), s.own.line(s.end)) {
		return false
	}
	s.own.changed[s.start], s.own.changed[s.end] = false, true
	s.start, s.end = s.start+1, s.own.runEnd(s.end)
	s.otherStart = s.otherEnd + 1
	s.otherEnd = s.other.runEnd(s.otherStart)
	return true
}

// bestEnd returns where the run should end for its two edges to cut the text most naturally.
func (s *slider) bestEnd(highestEnd int) int {
	const maxSlide, indentWeight = 100, 60
	size := s.end - s.start
	first := max(highestEnd, s.end-size-1, s.end-maxSlide)
	if first == s.end {
		return first
	}
	var best, bestIndent, bestPenalty int
	for end := first; end <= s.end; end++ {
		topIndent, topPenalty := s.own.judgeCut(end - size)
		bottomIndent, bottomPenalty := s.own.judgeCut(end)
		indent, penalty := topIndent+bottomIndent, topPenalty+bottomPenalty
		if end == first || indentWeight*cmp.Compare(indent, bestIndent)+penalty <= bestPenalty {
			best, bestIndent, bestPenalty = end, indent, penalty
		}
	}
	return best
}

// judgeCut rates a cut just above a line. Lower is better for both results.
func (s *side) judgeCut(at int) (indent, penalty int) {
	above, blanksAbove := s.nearestIndent(at-1, -1)
	indent, blanksBelow := s.nearestIndent(at, 1)
	below, _ := s.nearestIndent(at+1, 1)
	if at == 0 {
		penalty++
	}
	if at == s.len() {
		penalty, blanksBelow = penalty+21, 1
	}
	penalty += 6*blanksBelow - 30*(blanksAbove+blanksBelow)
	pick := func(tight, spaced int) int {
		if blanksAbove+blanksBelow > 0 {
			return spaced
		}
		return tight
	}
	switch {
	case indent == noIndent || above == noIndent || indent == above:
	case indent > above:
		penalty += pick(-4, 10)
	case blanksBelow == 0 && below > indent:
		// The line opens a block of its own, as "else" does.
		penalty += pick(24, 17)
	default:
		penalty += pick(23, 17)
	}
	return indent, penalty
}

const noIndent = -1

// nearestIndent walks from line i to the first that is not blank.
func (s *side) nearestIndent(i, step int) (indent, blanks int) {
	const maxBlanks = 20
	for ; i >= 0 && i < s.len(); i += step {
		if indent = indentOf(s.line(i)); indent != noIndent {
			return indent, blanks
		}
		if blanks++; blanks == maxBlanks {
			return 0, blanks
		}
	}
	return noIndent, blanks
}

func indentOf(line []byte) int {
	const tabWidth, maxIndent = 8, 200
	width := 0
	for _, c := range line {
		switch c {
		case ' ':
			width++
		case '\t':
			width += tabWidth - width%tabWidth
		case '\r', '\n':
		default:
			return width
		}
		if width >= maxIndent {
			return maxIndent
		}
	}
	return noIndent
}
