package overlay

import (
	"strings"

	"github.com/charmbracelet/lipgloss"

	"task-delta/overlay/text"
	"task-delta/overlay/theme"
)

// inner is the width between a screen's borders, less a space on each side.
func (s *surface) inner() int { return s.width - 4 }

// dashes is a stretch of horizontal border.
func dashes(n int) string { return strings.Repeat(lipgloss.RoundedBorder().Top, max(n, 0)) }

// top is the upper border, with a title in its centre and a label on each side where they fit.
func (s *surface) top(left theme.Line, title string, right theme.Line) string {
	t, border := &s.theme, lipgloss.RoundedBorder()
	title = text.Clip("[ "+title+" ]", s.width-2)
	before := (s.width - 2 - text.Width(title)) / 2
	after := s.width - 2 - text.Width(title) - before
	if left.Width()+4 > before {
		left = nil
	}
	left, right = padded(left), padded(right.Clip(after-4))
	line := theme.Line{t.Border.Span(border.TopLeft + dashes(min(before, 1)))}
	line = append(line, left...)
	line = append(line, t.Border.Span(dashes(before-1-left.Width())), (t.Focus + theme.Bold).Span(title), t.Border.Span(dashes(after-1-right.Width())))
	line = append(line, right...)
	return append(line, t.Border.Span(dashes(min(after, 1))+border.TopRight)).String()
}

func padded(line theme.Line) theme.Line {
	if line.Width() == 0 {
		return nil
	}
	return append(append(theme.Line{{Text: " "}}, line...), theme.Span{Text: " "})
}

func (s *surface) brand() theme.Line {
	return theme.Line{(s.theme.Accent + theme.Bold).Span("Task Delta")}
}

func (s *surface) rule() string {
	border := lipgloss.RoundedBorder()
	return s.theme.Border.Paint(border.MiddleLeft + dashes(s.width-2) + border.MiddleRight)
}

func (s *surface) bottom() string {
	border := lipgloss.RoundedBorder()
	return s.theme.Border.Paint(border.BottomLeft + dashes(s.width-2) + border.BottomRight)
}

// between puts the side borders around a row that is already as wide as the space between them.
func (s *surface) between(row string) string {
	side := s.theme.Border.Paint(lipgloss.RoundedBorder().Left)
	return side + row + side
}

func (s *surface) row(line theme.Line) string {
	return s.between(" " + line.Fill(s.inner(), "") + " ")
}

// hint is a key and what it does.
type hint struct{ key, action string }

// hints lists as many keys as fit in width. The last one always shows.
func (s *surface) hints(width int, hints ...hint) theme.Line {
	spell := func(h hint) theme.Line {
		return theme.Line{s.theme.Accent.Span(h.key), s.theme.Muted.Span(" " + h.action + "  ")}
	}
	last := spell(hints[len(hints)-1])
	last[1].Text = strings.TrimRight(last[1].Text, " ")
	var line theme.Line
	for _, h := range hints[:len(hints)-1] {
		if next := spell(h); line.Width()+next.Width()+last.Width() <= width {
			line = append(line, next...)
		}
	}
	return append(line, last...)
}

// selectable draws a row of a list. A marker shows the selection even where shades cannot.
func (s *surface) selectable(line theme.Line, width int, selected, focused bool) string {
	t := &s.theme
	switch {
	case !selected:
		return " " + line.Fill(width-2, "") + " "
	case focused:
		return t.Focus.Paint("▌") + line.In(t.Text).Fill(width-2, t.Selected) + t.Selected.Paint(" ")
	default:
		return t.Muted.Paint("▏") + line.In(t.Text).Fill(width-2, t.SelectedIdle) + t.SelectedIdle.Paint(" ")
	}
}

// paragraph wraps untrusted text in one style.
func paragraph(style theme.Style, prose string, width int) []theme.Line {
	var lines []theme.Line
	for _, line := range text.Wrap(text.SanitizeLines(prose), width) {
		lines = append(lines, theme.Line{style.Span(line)})
	}
	return lines
}
