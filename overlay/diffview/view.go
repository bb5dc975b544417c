// Package diffview draws one file's patch as rows of a terminal: inline or side
// by side, with line numbers, syntax colours and changed words.
package diffview

import (
	"strconv"
	"strings"

	"task-delta/overlay/syntax"
	"task-delta/patch"
)

const none = -1

// row is a hunk's heading, or indexes of its lines. An inline row has the same line on both sides.
type row struct{ hunk, left, right int32 }

// View is a patch laid out in rows. A row is coloured only when it is drawn.
// A View is not safe for concurrent use.
type View struct {
	hunks    []patch.Hunk
	rows     []row
	split    bool
	digits   int
	language *syntax.Language
	// crlf says, per hunk, that every line ends so. Only mixed endings are worth showing.
	crlf   []bool
	states map[int]*hunkStates
}

// New lays out the patch of the file at path, side by side if split is set.
func New(path string, p patch.Patch, split bool) *View {
	v := &View{hunks: p.Hunks, split: split, language: syntax.For(path), states: map[int]*hunkStates{}}
	highest, count := 0, len(p.Hunks)
	for _, hunk := range p.Hunks {
		highest = max(highest, hunk.OldStart+hunk.OldLines-1, hunk.NewStart+hunk.NewLines-1)
		count += len(hunk.Lines)
	}
	v.digits, v.rows = len(strconv.Itoa(highest)), make([]row, 0, count)
	for h, hunk := range p.Hunks {
		v.crlf = append(v.crlf, allCRLF(hunk.Lines))
		v.layOut(int32(h), hunk.Lines)
	}
	return v
}

func (v *View) layOut(hunk int32, lines []patch.Line) {
	v.rows = append(v.rows, row{hunk, none, none})
	run := func(from int32, kind patch.LineKind) (end int32) {
		for end = from; int(end) < len(lines) && lines[end].Kind == kind; {
			end++
		}
		return end
	}
	for i := int32(0); int(i) < len(lines); {
		if !v.split || lines[i].Kind == patch.Context {
			v.rows = append(v.rows, row{hunk, i, i})
			i++
			continue
		}
		middle := run(i, patch.Removed)
		end := run(middle, patch.Inserted)
		for n := range max(middle-i, end-middle) {
			pair := row{hunk, none, none}
			if i+n < middle {
				pair.left = i + n
			}
			if middle+n < end {
				pair.right = middle + n
			}
			v.rows = append(v.rows, pair)
		}
		i = end
	}
}

func allCRLF(lines []patch.Line) bool {
	for _, line := range lines {
		if !line.NoNewline && !strings.HasSuffix(line.Text, "\r") {
			return false
		}
	}
	return true
}

// Len is the number of rows.
func (v *View) Len() int { return len(v.rows) }

// Hunk returns the index of the hunk that a row belongs to.
func (v *View) Hunk(row int) int { return int(v.rows[row].hunk) }

// IsHeading reports whether a row is the first of its hunk.
func (v *View) IsHeading(row int) bool { return v.rows[row].left == none && v.rows[row].right == none }

// Lines returns the lines on the rows from first to last, in the patch's order.
func (v *View) Lines(first, last int) []patch.Line {
	var lines, inserted []patch.Line
	for _, r := range v.rows[first : last+1] {
		all := v.hunks[r.hunk].Lines
		if r.left == r.right {
			lines, inserted = append(lines, inserted...), nil
		} else if r.right != none {
			inserted = append(inserted, all[r.right])
		}
		if r.left != none {
			lines = append(lines, all[r.left])
		}
	}
	return append(lines, inserted...)
}

// Find returns the first row that shows the line or a later one.
func (v *View) Find(line patch.Line) int {
	for i, r := range v.rows {
		for _, at := range [...]int32{r.left, r.right} {
			if at == none {
				continue
			}
			if shown := v.hunks[r.hunk].Lines[at]; line.New > 0 && shown.New >= line.New || line.New == 0 && shown.Old >= line.Old {
				return i
			}
		}
	}
	return max(len(v.rows)-1, 0)
}

// NewLine returns the number, in the file as it became, of the line at or nearest to a row.
func (v *View) NewLine(row int) int {
	r := v.rows[row]
	hunk := v.hunks[r.hunk]
	for _, line := range hunk.Lines[max(r.left, r.right, 0):] {
		if line.New > 0 && (line.Kind != patch.Context || !v.IsHeading(row)) {
			return line.New
		}
	}
	return max(hunk.NewStart+hunk.NewLines-1, 1)
}

// hunkStates holds what is open at the start of each line, as far as a hunk has been drawn.
type hunkStates struct {
	before   []syntax.State
	old, new syntax.State
}

// state follows the two sides apart: a removed line cannot open a comment in the new file.
func (v *View) state(hunk, line int) syntax.State {
	if v.language == nil {
		return syntax.State{}
	}
	s := v.states[hunk]
	if s == nil {
		s = &hunkStates{}
		v.states[hunk] = s
	}
	for len(s.before) <= line {
		next := v.hunks[hunk].Lines[len(s.before)]
		side := &s.new
		if next.Kind == patch.Removed {
			side = &s.old
		}
		s.before = append(s.before, *side)
		_, *side = v.language.Scan(next.Text, *side)
		if next.Kind == patch.Context {
			s.old = s.new
		}
	}
	return s.before[line]
}
