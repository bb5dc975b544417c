package patch

import (
	"fmt"
	"strconv"
)

// Patch is the line-by-line difference of one file.
type Patch struct {
	Hunks []Hunk
	// Omitted says why there are no hunks although the text differs.
	Omitted string
	// Binary content has no hunks and no counts.
	Binary bool
	// Generated is set when the first lines say that a program wrote the file.
	Generated bool
	// The counts are there even when the hunks are omitted for their size.
	Insertions, Deletions int
}

// Hunk is a run of changed lines with their context. Starts count from 1, as in a unified diff.
type Hunk struct {
	OldStart, OldLines int
	NewStart, NewLines int
	// Heading is the nearest line above the hunk that looks like a declaration.
	Heading string
	Lines   []Line
}

// LineKind is a line's marker in a unified diff.
type LineKind byte

// The kinds of line.
const (
	Context  LineKind = ' '
	Inserted LineKind = '+'
	Removed  LineKind = '-'
)

// Line is one line of a hunk.
type Line struct {
	Kind LineKind
	// Old and New are its numbers on each side, and 0 on the side that lacks it.
	Old, New int
	// Text is the line without its final "\n". It is not sanitised.
	Text string
	// NoNewline marks a last line that has no "\n".
	NoNewline bool
}

// Unified returns the hunks as the text of a unified diff, without file headers. It is not sanitised.
func (p Patch) Unified() string {
	var unified []byte
	for _, hunk := range p.Hunks {
		unified = append(unified, hunk.Header()+"\n"...)
		for _, line := range hunk.Lines {
			unified = appendLine(unified, line, line.Text)
		}
	}
	return string(unified)
}

// Header returns the hunk's "@@" line, with its heading and without a line ending.
func (h Hunk) Header() string {
	header := fmt.Sprintf("@@ -%s +%s @@", lineRange(h.OldStart, h.OldLines), lineRange(h.NewStart, h.NewLines))
	if h.Heading == "" {
		return header
	}
	return header + " " + h.Heading
}

func lineRange(start, lines int) string {
	if lines == 1 {
		return strconv.Itoa(start)
	}
	return strconv.Itoa(start) + "," + strconv.Itoa(lines)
}

// NoNewlineMarker follows a last line that has no line ending.
const NoNewlineMarker = `\ No newline at end of file`

func appendLine[Text string | []byte](unified []byte, line Line, text Text) []byte {
	unified = append(append(append(unified, byte(line.Kind)), text...), '\n')
	if line.NoNewline {
		unified = append(unified, NoNewlineMarker+"\n"...)
	}
	return unified
}
