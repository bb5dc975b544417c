package overlay

import (
	tea "github.com/charmbracelet/bubbletea"

	"task-delta/overlay/text"
	"task-delta/overlay/theme"
)

// sheet is text that covers the panes: help, a preview, or a long message.
type sheet struct {
	title string
	draw  func(*surface) []theme.Line
	hints []hint
	// actions are its own keys.
	actions map[string]func() tea.Cmd
	// locked ignores all keys, while files are being written.
	locked bool

	lines []theme.Line
	top   int
	width int
	theme theme.Theme
}

func (s *sheet) layOut(on *surface, page int) {
	if s.width != on.width || s.theme != on.theme {
		s.width, s.theme, s.lines = on.width, on.theme, s.draw(on)
	}
	s.top = clamp(s.top, 0, len(s.lines)-page-2)
}

func (b *Browser) pressInSheet(key string) tea.Cmd {
	if action := b.sheet.actions[key]; action != nil {
		return action()
	}
	switch by, moves := motion(key, b.bodyHeight()); {
	case moves:
		b.sheet.top += by
	case key == "esc" || key == "enter" || key == "q" || key == "n" || key == "?":
		b.sheet = nil
	}
	return nil
}

func (b *Browser) viewSheet(s *sheet) []string {
	page := b.bodyHeight() + 2
	lines := []string{b.top(b.brand(), s.title, theme.Line{b.theme.Muted.Span(progress(s.top, len(s.lines), page))})}
	for i := s.top; i < s.top+page; i++ {
		var line theme.Line
		if i < len(s.lines) {
			line = s.lines[i]
		}
		lines = append(lines, b.row(line))
	}
	hints := s.hints
	if hints == nil {
		hints = []hint{{"↑↓", "scroll"}, {"Esc", "back"}}
	}
	return append(lines, b.rule(), b.row(b.footer(hints)), b.bottom())
}

func drawHelp(s *surface) []theme.Line {
	t := &s.theme
	section := func(title string, hints ...hint) []theme.Line {
		lines := []theme.Line{{(t.Focus + theme.Bold).Span(title)}}
		for _, h := range hints {
			lines = append(lines, theme.Line{t.Accent.Span(text.Fit(h.key, 11)), t.Text.Span(h.action)})
		}
		return append(lines, nil)
	}
	left := section("Move", []hint{
		{"← → Tab", "change pane"}, {"↑ ↓ j k", "select, or scroll"}, {"PgUp PgDn", "move by a page"}, {"Home End", "first, last"},
		{"Enter Esc", "close (also Ctrl+C, F6, q)"},
	}...)
	left = append(left, section("Read", []hint{
		{"D", "diff"}, {"E", "explain what changed"}, {"W", "explain why"}, {"R", "ask the model again"},
		{"] [", "next, previous hunk"}, {"/ n N", "search, next, previous"}, {"+ -", "more, less context"},
		{"h l", "scroll sideways"}, {"s", "side by side"}, {"z", "detail at full width"}, {"o", "open in your editor"},
	}...)...)
	right := section("List", []hint{
		{"f", "filter files"}, {"t", "files by tool call"}, {"p", "planned against changed"}, {"a", "this session only, or all"},
	}...)
	right = append(right, section("Undo and review", []hint{
		{"u", "undo task, file or hunk"}, {"U", "redo"}, {"x", "reject: undo and note it"}, {"Space", "mark the file reviewed"},
		{"J K v", "move cursor, select lines"}, {"c", "comment"}, {"m", "send the review"},
	}...)...)
	right = append(right, section("Marks", []hint{
		{"↶ ◐", "undone, partly undone"}, {"! ‖", "interrupted, overlapping"}, {"↕ ~", "HEAD moved, approximate"},
		{"✓ ● $", "reviewed, comment, ungated"},
	}...)...)

	const column = 39
	if s.inner() < 2*column-2 {
		return append(left, right...)
	}
	left = append(left, make([]theme.Line, max(len(right)-len(left), 0))...)
	for i, line := range right {
		left[i] = append(append(left[i], theme.Span{Text: text.Spaces(column - left[i].Width())}), line...)
	}
	return left[:len(left)-1]
}
