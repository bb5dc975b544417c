package text

import (
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/reflow/wordwrap"
)

// Ellipsis marks the side on which text was cut.
const Ellipsis = "…"

// Width is the number of terminal cells that a sanitised line takes. Colours take none.
func Width(s string) int {
	width := 0
	for s != "" {
		size, cells := first(s)
		s, width = s[size:], width+cells
	}
	return width
}

// first measures the character or colour sequence at the start of s. All that
// measures or cuts goes through it, since x/ansi's own functions disagree with
// each other on an ASCII letter or digit that is followed by a mark.
func first(s string) (size, cells int) {
	switch {
	case s[0] == ansi.ESC:
		return max(strings.IndexByte(s, 'm')+1, 1), 0
	case s[0] < utf8.RuneSelf && (len(s) == 1 || s[1] < utf8.RuneSelf):
		return 1, 1
	}
	cluster, cells := ansi.FirstGraphemeCluster(s, ansi.GraphemeWidth)
	return len(cluster), max(cells, ansi.StringWidth(cluster))
}

// Pin makes a whole row of a terminal hold its layout although the terminal disagrees on how wide
// an emoji is: the cursor is put right after each one, and the row cannot run on into the next.
func Pin(row string) string {
	const firstEmoji = 0x1f000
	var pinned strings.Builder
	copied, column := 0, 0
	for at := 0; at < len(row); {
		size, cells := first(row[at:])
		r, runeSize := utf8.DecodeRuneInString(row[at:])
		if column += cells; cells > 0 && (size > runeSize || r >= firstEmoji) {
			pinned.WriteString(row[copied:at] + ansi.EraseCharacter(cells) + row[at:at+size] + ansi.CursorHorizontalAbsolute(column+1))
			copied = at + size
		}
		at += size
	}
	if copied == 0 {
		return row
	}
	return ansi.ResetModeAutoWrap + pinned.String() + row[copied:] + ansi.SetModeAutoWrap
}

// Spaces returns n spaces, and none if n is negative.
func Spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// Clip cuts the end of a sanitised line so that it takes at most width cells.
func Clip(s string, width int) string {
	if width <= 0 {
		return ""
	}
	if Head(s, width) == s {
		return s
	}
	return Head(s, width-1) + Ellipsis
}

// ClipLeft is [Clip] for text whose end matters most, such as a path.
func ClipLeft(s string, width int) string {
	excess := Width(s) - width
	if excess <= 0 {
		return s
	}
	if width <= 0 {
		return ""
	}
	return Head(Ellipsis+Skip(s, excess+1), width) // A leading mark can widen the ellipsis.
}

// ClipMiddle is [Clip] for text of which both ends matter, such as a file's name.
func ClipMiddle(s string, width int) string {
	if Width(s) <= width {
		return s
	}
	head := Head(s, width*3/5)
	return Head(head+ClipLeft(s[len(head):], width-Width(head)), width)
}

// Head returns as much of the start of a sanitised line as fits in width cells.
func Head(s string, width int) string {
	for at := 0; at < len(s); {
		size, cells := first(s[at:])
		if width -= cells; width >= 0 {
			at += size
		} else if strings.IndexByte(s[:at], ansi.ESC) >= 0 {
			return s[:at] + ansi.ResetStyle
		} else {
			return s[:at]
		}
	}
	return s
}

// Skip drops the first cells of a sanitised line without colours. A wide
// character that the cut would halve becomes a space.
func Skip(s string, cells int) string {
	for cells > 0 && s != "" {
		size, width := first(s)
		s, cells = s[size:], cells-width
	}
	return Spaces(-cells) + s
}

// Fit clips or pads a sanitised line to exactly width cells.
func Fit(s string, width int) string {
	if gap := width - Width(s); gap >= 0 {
		return s + Spaces(gap)
	}
	s = Clip(s, width)
	return s + Spaces(width-Width(s))
}

// Wrap breaks sanitised text without colours into lines of at most width cells.
// It breaks between words, and splits only a word that is wider than a line.
func Wrap(s string, width int) []string {
	// reflow measures a word again at each of its runes, so a very long one goes round it.
	const longWordBytes = 256
	var lines []string
	pending, at := 0, 0
	for word := range strings.FieldsSeq(s) {
		at += strings.Index(s[at:], word) + len(word)
		if len(word) > longWordBytes {
			if before := strings.Trim(s[pending:at-len(word)], " "); before != "" {
				lines = append(lines, wrapWords(strings.TrimSuffix(before, "\n"), width)...)
			}
			lines = append(lines, Split(word, width)...)
			pending = len(s) - len(strings.TrimPrefix(strings.TrimLeft(s[at:], " "), "\n"))
		}
	}
	if pending == 0 || pending < len(s) {
		lines = append(lines, wrapWords(s[pending:], width)...)
	}
	return lines
}

func wrapWords(s string, width int) []string {
	words := wordwrap.NewWriter(max(width, 1))
	words.Breakpoints = nil // reflow does not count the hyphens that it breaks at.
	_, _ = words.Write([]byte(s))
	_ = words.Close()

	var lines []string
	for line := range strings.SplitSeq(words.String(), "\n") {
		lines = append(lines, Split(line, width)...)
	}
	return lines
}

// Split cuts a sanitised line without colours into pieces of at most width
// cells. Only a rune that is itself wider makes a wider piece.
func Split(line string, width int) []string {
	var pieces []string
	start, used := 0, 0
	for at := 0; at < len(line); {
		size, cells := first(line[at:])
		if cells > width { // Marks can make a character of any width.
			_, size = utf8.DecodeRuneInString(line[at:])
		}
		if used+cells > width && at > start {
			pieces = append(pieces, line[start:at])
			start, used = at, 0
		}
		at, used = at+size, used+cells
	}
	return append(pieces, line[start:])
}
