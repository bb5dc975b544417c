package overlay

import (
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"task-delta/overlay/text"
	"task-delta/overlay/theme"
)

// The widths from which two and three panes show.
const (
	twoPaneWidth   = 60
	threePaneWidth = 100
)

const (
	rowsAboveBody = 3
	rowsBelowBody = 3
)

// columns shares a width among the panes, less their borders. A hidden pane gets none.
func columns(width int, focus pane, zoomed bool) (widths [paneCount]int) {
	switch {
	case zoomed || width < twoPaneWidth:
		widths[focus] = width - 2
	case width < threePaneWidth:
		list := min(focus, filesColumn)
		widths[list] = clamp(width*35/100, 24, 30)
		widths[detailColumn] = width - 3 - widths[list]
	default:
		widths[historyColumn] = clamp(width*21/100, 25, 42)
		widths[filesColumn] = clamp(width*25/100, 24, 48)
		widths[detailColumn] = width - 4 - widths[historyColumn] - widths[filesColumn]
	}
	return widths
}

func (b *Browser) widths() [paneCount]int { return columns(b.width, b.focus, b.zoomed) }

func (b *Browser) bodyHeight() int { return max(b.height-rowsAboveBody-rowsBelowBody, 1) }

// detailWidth is the detail pane's width, or what it will be when it shows.
func (b *Browser) detailWidth() int {
	return max(columns(b.width, detailColumn, b.zoomed)[detailColumn], minWidth-2)
}

// paneAt returns the pane at a column of the screen, or the focused one.
func (b *Browser) paneAt(x int) pane {
	edge := 0
	for p, width := range b.widths() {
		if width > 0 && x > edge && x <= edge+width {
			return pane(p)
		}
		edge += width + min(width, 1)
	}
	return b.focus
}

func (b *Browser) view() []string {
	lines := make([]string, 0, b.height)
	switch {
	case b.sheet != nil:
		return b.viewSheet(b.sheet)
	case b.history.count() == 0:
		empty := &sheet{title: b.analysis.view.title(), draw: b.drawEmptyHistory, hints: []hint{{"?", "help"}, {"Esc", "close"}}}
		empty.layOut(b.surface, b.bodyHeight())
		return b.viewSheet(empty)
	}
	lines = append(lines, b.top(b.brand(), b.analysis.view.title(), b.producedBy()), b.row(b.taskSummary()))

	border, widths := lipgloss.RoundedBorder(), b.widths()
	var shown []pane
	var bodies [paneCount][]string
	for p, draw := range [...]func(int) []string{b.viewHistory, b.viewFiles, b.viewDetail} {
		if widths[p] > 0 {
			shown, bodies[p] = append(shown, pane(p)), draw(widths[p])
		}
	}
	// across joins the panes' parts of a row. The edges of the focused pane take its colour.
	across := func(left, middle, right string, part func(p pane) string) string {
		var row strings.Builder
		for i, p := range shown {
			edge, touches := left, p == b.focus
			if i > 0 {
				edge, touches = middle, touches || shown[i-1] == b.focus
			}
			row.WriteString(b.borderStyle(touches).Paint(edge))
			row.WriteString(part(p))
		}
		return row.String() + b.borderStyle(shown[len(shown)-1] == b.focus).Paint(right)
	}

	lines = append(lines, across(border.MiddleLeft, border.MiddleTop, border.MiddleRight, func(p pane) string { return b.label(p, widths[p]) }))
	for y := range b.bodyHeight() {
		lines = append(lines, across(border.Left, border.Left, border.Right, func(p pane) string {
			if y < len(bodies[p]) {
				return bodies[p][y]
			}
			return text.Spaces(widths[p])
		}))
	}
	lines = append(lines, across(border.MiddleLeft, border.MiddleBottom, border.MiddleRight, func(p pane) string {
		return b.borderStyle(p == b.focus).Paint(dashes(widths[p]))
	}))
	return append(lines, b.row(b.footer(b.paneHints())), b.bottom())
}

func (b *Browser) borderStyle(focused bool) theme.Style {
	if focused {
		return b.theme.Focus
	}
	return b.theme.Border
}

// label is a pane's part of the divider: its name, in brackets if it has the focus, and its position.
func (b *Browser) label(p pane, width int) string {
	t, border := &b.theme, b.borderStyle(p == b.focus)
	name := [...]string{"History", "Files", "Detail"}[p]
	position := [...]func() string{b.historyPosition, b.filesPosition, b.detailPosition}[p]()
	line := theme.Line{border.Span(dashes(1)), t.Muted.Span(" " + name + " ")}
	if p == b.focus {
		line[1] = (t.Focus + theme.Bold).Span("[ " + name + " ]")
	}
	right := padded(theme.Line{t.Muted.Span(position)}.Clip(width - line.Width() - 4))
	line = append(line, border.Span(dashes(width-line.Width()-right.Width()-1)))
	return append(append(line, right...), border.Span(dashes(1))).String()
}

func (b *Browser) footer(hints []hint) theme.Line {
	switch {
	case b.prompt != nil:
		return b.prompt.view(&b.theme, b.inner())
	case b.notice != nil:
		return b.notice
	case b.sheet != nil:
		return b.hints(b.inner(), hints...)
	}
	model := theme.Line{b.theme.Muted.Span(text.ClipLeft(b.configured, b.inner()*2/5))}
	left := b.commentAtCursor()
	if left == nil {
		left = b.hints(b.inner()-model.Width()-2, hints...)
	}
	return theme.Spread(left, model, b.inner())
}

func (b *Browser) paneHints() []hint {
	hints := []hint{{"←→", "pane"}, {"E", "explain"}, {"W", "why"}}
	switch {
	case b.detail.selecting:
		return []hint{{"↑↓", "extend"}, {"c", "comment"}, {"Esc", "cancel"}}
	case b.analysis.view != diffView:
		hints = []hint{{"D", "diff"}, {"R", "regenerate"}, {"E", "explain"}, {"W", "why"}, {"←→", "pane"}}
	case b.focus == historyColumn:
		hints = append(hints, hint{"u", "undo task"}, hint{"U", "redo"})
	case b.focus == filesColumn:
		hints = append(hints, hint{"Space", "reviewed"}, hint{"u", "undo file"}, hint{"x", "reject"}, hint{"f", "filter"})
	default:
		hints = append(hints, hint{"c", "comment"}, hint{"u", "undo hunk"}, hint{"[ ]", "hunk"}, hint{"z", "zoom"}, hint{"s", "split"}, hint{"/", "search"})
	}
	if len(b.files.detail.Steps) > 0 && b.focus != detailColumn {
		hints = slices.Insert(hints, 3, hint{"t", "steps"})
	}
	if len(b.files.detail.Comments) > 0 {
		hints = append([]hint{{"m", "send review"}}, hints...)
	}
	return append(hints, hint{"Esc", "close"}, hint{"?", "help"})
}
