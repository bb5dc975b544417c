package overlay

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"task-delta/overlay/text"
	"task-delta/overlay/theme"
	"task-delta/patch"
)

func (b *Browser) historyPosition() string {
	h := &b.history
	position := fmt.Sprintf("%d/%d", h.at+1-h.firstTask(), len(h.tasks))
	if h.onTotal() {
		position = "Σ"
	}
	if h.session != "" {
		return "session " + position
	}
	return position
}

func (b *Browser) viewHistory(width int) []string {
	h, now := &b.history, time.Now()
	var lines []string
	for i := h.top; i < h.count() && len(lines) < b.bodyHeight(); i++ {
		var rows [rowsPerTask]theme.Line
		if i < h.firstTask() {
			rows = b.totalRows()
		} else {
			rows = b.taskRows(h.tasks[i-h.firstTask()], now, width-2)
		}
		rows[1] = append(theme.Line{{Text: text.Spaces(secondRowIndent(width - 2))}}, rows[1]...)
		for _, row := range rows {
			lines = append(lines, b.selectable(row, width, i == h.at, b.focus == historyColumn))
		}
	}
	return lines
}

// secondRowIndent sets a task's size under its prompt, or as near as the width allows.
func secondRowIndent(width int) int {
	if width >= 36 {
		return len("15:04 ")
	}
	return 1
}

func (b *Browser) taskRows(task Task, now time.Time, width int) [rowsPerTask]theme.Line {
	t := &b.theme
	words := t.Text.Span(firstWords(task.Prompt, width))
	if words.Text == "" {
		words = t.Muted.Span("(no prompt)")
	}
	size := b.size(task)
	if task.Undone || task.Expired {
		words.Style, size = t.Muted, size.In(t.Muted)
	}
	width -= secondRowIndent(width)
	long, short := marks(task)
	agent := text.Sanitize(task.Agent)
	if b.options.OneSession {
		agent = ""
	}
	var right theme.Line
	for _, choice := range [][2]string{{long, agent}, {short, agent}, {long, ""}, {short, ""}} {
		gap := text.Spaces(min(len(choice[0]), len(choice[1]), 1))
		if right = (theme.Line{t.Warning.Span(choice[0] + gap), t.Muted.Span(choice[1])}); size.Width()+1+right.Width() <= width {
			break
		}
	}
	return [...]theme.Line{{t.Accent.Span(when(task.Started, now) + " "), words}, theme.Spread(size, right, width)}
}

func (b *Browser) size(task Task) theme.Line {
	if task.Running && task.Files == 0 {
		return nil
	}
	return append(theme.Line{b.theme.Muted.Span(plural(task.Files, "file") + " ")}, counts(&b.theme, task.Insertions, task.Deletions, task.Approximate)...)
}

func (t *Task) count(files []patch.Change) {
	t.Files, t.Insertions, t.Deletions, t.Approximate = len(files), 0, 0, false
	for i := range files {
		t.Insertions += files[i].Insertions
		t.Deletions += files[i].Deletions
		t.Approximate = t.Approximate || files[i].Approximate
	}
}

// marks spells a task's state in words, and in signs for a narrow pane.
func marks(task Task) (long, short string) {
	var words []string
	add := func(set bool, word, sign string) {
		if set {
			words, short = append(words, word), short+sign
		}
	}
	add(task.Running, "running", "▸")
	add(task.Undone, "undone", "↶")
	add(task.PartlyUndone, "partly undone", "◐")
	add(task.Interrupted, "interrupted", "!")
	add(task.Overlapping, "overlapping", "‖")
	add(task.HeadMoved, "HEAD moved", "↕")
	add(task.Expired, "expired", "×")
	if task.Reviewed > 0 {
		done := fmt.Sprintf("✓%d/%d", task.Reviewed, task.Files)
		add(true, done, done)
	}
	return strings.Join(words, ", "), short
}

// taskSummary is the line above the panes, which has room for what the row cuts short.
func (b *Browser) taskSummary() theme.Line {
	t, task := &b.theme, b.history.task()
	switch {
	case b.history.err != nil:
		return theme.Line{t.Removed.Span(text.OneLine(b.history.err.Error()))}
	case b.files.err != nil && len(b.files.entries) > 0:
		return theme.Line{t.Removed.Span(text.OneLine(b.files.err.Error()))}
	case task == nil:
		return theme.Line{t.Text.Span("Net change of " + plural(len(b.history.total.ids), "task") + " in this session, leaving out any that are undone")}
	}
	long, _ := marks(*task)
	facts := []string{task.Agent, task.ID}
	if b.history.session != "" {
		facts = append([]string{"session " + text.Clip(text.Sanitize(task.Session), 12)}, facts...)
	}
	if len(b.files.detail.Planned) > 0 {
		facts = append([]string{"has a plan (p)"}, facts...)
	}
	right := theme.Line{t.Warning.Span(long), t.Muted.Span(text.Spaces(min(len(long), 2)) + dotted(facts...))}
	return theme.Spread(theme.Line{(t.Text + theme.Bold).Span(firstWords(task.Prompt, b.inner()))}, right.Clip(b.inner()*2/3), b.inner())
}

func (b *Browser) drawEmptyHistory(s *surface) []theme.Line {
	t, h := &s.theme, &b.history
	switch {
	case !h.loaded:
		return nil
	case h.err != nil:
		return paragraph(t.Removed, "\n"+h.err.Error(), s.inner())
	case b.options.OneSession:
		return paragraph(t.Text, "\nNo tasks yet. Ask the agent to change a file, and the task appears here.", s.inner())
	}
	lines := paragraph(t.Text, "\nNo tasks yet. Record the first in one of these ways, and it appears here.\n", s.inner())
	for _, way := range []hint{
		{"task-delta install", "hooks into your coding agent"},
		{"task-delta run -- COMMAND", "records what one command changes"},
		{"task-delta start", "records until task-delta settle"},
	} {
		lines = append(lines, theme.Line{t.Accent.Span("  " + text.Fit(way.key, 28)), t.Muted.Span(way.action)})
	}
	return lines
}

func when(started, now time.Time) string {
	started = started.In(now.Location())
	switch {
	case started.Year() != now.Year():
		return started.Format("2006-01-02 15:04")
	case started.YearDay() != now.YearDay():
		return started.Format("Jan 2 15:04")
	default:
		return started.Format("15:04")
	}
}

// firstWords reads no more of a long prompt than can show.
func firstWords(prompt string, width int) string {
	prompt = strings.TrimSpace(prompt)
	if limit := 8 * width; len(prompt) > limit {
		prompt = strings.ToValidUTF8(prompt[:limit], "") + text.Ellipsis
	}
	return text.OneLine(prompt)
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// dotted sanitises and joins the parts that are not empty.
func dotted(parts ...string) string {
	return text.Sanitize(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · "))
}
