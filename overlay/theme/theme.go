// Package theme holds the colours of the screens and paints rows of text with them.
package theme

import (
	"slices"
	"strings"

	"task-delta/overlay/text"
)

// Style is a run of SGR escape sequences, such as "\x1b[32m". Styles combine
// by concatenation, and the empty one changes nothing.
type Style string

// Styles that need no colour.
const (
	Bold      Style = "\x1b[1m"
	Faint     Style = "\x1b[2m"
	Underline Style = "\x1b[4m"
	Reverse   Style = "\x1b[7m"

	reset = "\x1b[0m"
)

// Theme is the look of every screen. Its zero value is legible: selections and
// changes are also marked by characters.
type Theme struct {
	Text   Style `json:"text"`
	Muted  Style `json:"muted"`
	Border Style `json:"border"`
	// Focus is the warm colour of headings and of the focused pane's border.
	Focus   Style `json:"focus"`
	Accent  Style `json:"accent"`
	Added   Style `json:"added"`
	Removed Style `json:"removed"`
	Warning Style `json:"warning"`

	// Selected and SelectedIdle are the backgrounds of a selection with and without the focus.
	Selected     Style `json:"selected"`
	SelectedIdle Style `json:"selectedIdle"`

	// AddedLine and RemovedLine are backgrounds. Without them a changed line
	// takes the colour Added or Removed instead of syntax colours.
	AddedLine   Style `json:"addedLine"`
	RemovedLine Style `json:"removedLine"`
	// AddedWord and RemovedWord mark changed words. Without them, inverse video does.
	AddedWord   Style `json:"addedWord"`
	RemovedWord Style `json:"removedWord"`

	Keyword  Style `json:"keyword"`
	String   Style `json:"string"`
	Comment  Style `json:"comment"`
	Number   Style `json:"number"`
	Function Style `json:"function"`
	Type     Style `json:"type"`
}

// Span is sanitised text in one style.
type Span struct {
	Style Style
	Text  string
}

// Span returns sanitised text in this style.
func (s Style) Span(sanitised string) Span { return Span{s, sanitised} }

// Paint returns sanitised text ready to print in this style.
func (s Style) Paint(sanitised string) string {
	if s == "" || sanitised == "" {
		return sanitised
	}
	return string(s) + sanitised + reset
}

// Line is a row of styled text.
type Line []Span

// Width is the number of cells that the line takes.
func (l Line) Width() int {
	width := 0
	for _, span := range l {
		width += text.Width(span.Text)
	}
	return width
}

// Clip cuts the line to at most width cells, and marks a cut with an ellipsis.
func (l Line) Clip(width int) Line {
	if l.Width() <= width {
		return l
	}
	for i, span := range l {
		cells := text.Width(span.Text)
		if cells >= width && width > 0 {
			return append(l[:i:i], span.Style.Span(text.Head(span.Text, width-1)+text.Ellipsis))
		}
		width -= cells
	}
	return nil
}

// Skip drops the line's first cells.
func (l Line) Skip(cells int) Line {
	for i, span := range l {
		width := text.Width(span.Text)
		if width > cells {
			return append(Line{span.Style.Span(text.Skip(span.Text, cells))}, l[i+1:]...)
		}
		cells -= width
	}
	return nil
}

// Split cuts the line into rows of at most width cells.
func (l Line) Split(width int) []Line {
	rows, room := []Line{nil}, width
	for _, span := range l {
		head := text.Head(span.Text, room)
		rows[len(rows)-1] = append(rows[len(rows)-1], span.Style.Span(head))
		room -= text.Width(head)
		if rest := span.Text[len(head):]; rest != "" {
			for _, piece := range text.Split(rest, width) {
				rows, room = append(rows, Line{span.Style.Span(piece)}), width-text.Width(piece)
			}
		}
	}
	return rows
}

// Spread fills width cells with left and right at its two ends. Left is cut to make room.
func Spread(left, right Line, width int) Line {
	if len(right) == 0 {
		return left.Clip(width)
	}
	right = right.Clip(width)
	room := width - right.Width()
	left = left.Clip(room - 1)
	return slices.Concat(left, Line{{Text: text.Spaces(room - left.Width())}}, right)
}

// In returns the line with every span in one style.
func (l Line) In(style Style) Line {
	restyled := make(Line, len(l))
	for i, span := range l {
		restyled[i] = style.Span(span.Text)
	}
	return restyled
}

// String returns the line ready to print.
func (l Line) String() string { return l.on("") }

// Fill returns the line ready to print on a background, cut or padded to exactly width cells.
func (l Line) Fill(width int, background Style) string {
	l = l.Clip(width)
	return l.on(background) + background.Paint(text.Spaces(width-l.Width()))
}

func (l Line) on(background Style) string {
	var out strings.Builder
	for _, span := range l {
		if span.Text == "" {
			continue
		}
		out.WriteString(string(background))
		out.WriteString(string(span.Style))
		out.WriteString(span.Text)
		if background != "" || span.Style != "" {
			out.WriteString(reset)
		}
	}
	return out.String()
}
