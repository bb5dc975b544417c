package pi

import (
	"context"
	"fmt"
	"strings"

	"task-delta/internal/report"
	"task-delta/internal/task"
	"task-delta/overlay/text"
	"task-delta/overlay/theme"
	"task-delta/patch"
)

// maxMovedRows bounds each list of the widget, which has to leave room for the conversation.
const maxMovedRows = 6

// movement is what an undo or a redo does to the files. All its text but Problem is sanitised.
type movement struct {
	Title   string
	Groups  []movedGroup
	Backups []string
	Notes   []string
	Problem string
}

type movedGroup struct {
	Name  string
	Files []movedFile
	More  int
}

type movedFile struct {
	Path                  string
	Insertions, Deletions int
	Binary                bool
}

func movementOf(title string, plan *task.Plan) movement {
	m := movement{
		Title:  title + ": " + report.Sum(plan.Changes()).String(),
		Groups: []movedGroup{{Name: "Modified"}, {Name: "Added"}, {Name: "Deleted"}},
	}
	groups := map[patch.Status]int{patch.Added: 1, patch.Deleted: 2}
	for _, file := range plan.Files {
		if group := &m.Groups[groups[file.Status()]]; len(group.Files) < maxMovedRows {
			group.Files = append(group.Files, movedFile{text.Sanitize(file.Path), file.Insertions, file.Deletions, file.Binary})
		} else {
			group.More++
		}
		if file.Backup != "" {
			m.Backups = append(m.Backups, text.Sanitize(fmt.Sprintf("Backup of %s: %s (%s)", file.Path, file.Backup, file.Conflict)))
		}
	}
	for _, warning := range plan.Warnings {
		m.Notes = append(m.Notes, text.Sanitize(warning))
	}
	for _, left := range plan.LeftAlone {
		m.Notes = append(m.Notes, text.Sanitize(fmt.Sprintf("Left alone: %s (%s)", left.Path, left.Reason)))
	}
	m.Backups, m.Notes = shortened(m.Backups, "more backup"), shortened(m.Notes, "more note")
	return m
}

func shortened(lines []string, noun string) []string {
	if len(lines) <= maxMovedRows {
		return lines
	}
	return append(lines[:maxMovedRows], "… "+report.Quantity(len(lines)-maxMovedRows, noun))
}

func (m movement) names() string {
	var names []string
	more := 0
	for _, group := range m.Groups {
		for _, file := range group.Files {
			names = append(names, file.Path)
		}
		more += group.More
	}
	if more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}

func (v view) moved(m movement) (lines []string) {
	add := func(spans ...theme.Span) {
		lines = append(lines, v.wrap(append([]theme.Span{{Text: " "}}, spans...)...)...)
	}
	if m.Problem != "" {
		add(v.Theme.Warning.Span(text.OneLine(m.Problem)))
		return lines
	}
	add(v.Theme.Accent.Span(m.Title))
	for _, group := range m.Groups {
		if len(group.Files) > 0 {
			add(v.Theme.Muted.Span(group.Name + ":"))
		}
		for _, file := range group.Files {
			counts := v.counts(file.Insertions, file.Deletions)
			if file.Binary {
				counts = []theme.Span{v.Theme.Muted.Span("binary")}
			}
			add(append(append([]theme.Span{v.Theme.Text.Span("  " + file.Path + " (")}, counts...), v.Theme.Text.Span(")"))...)
		}
		if group.More > 0 {
			add(v.Theme.Muted.Span(fmt.Sprintf("  … %d more", group.More)))
		}
	}
	for _, line := range append(m.Backups, m.Notes...) {
		add(v.Theme.Warning.Span(line))
	}
	return lines
}

func (s *session) showMoved(m movement) {
	if s.Mode == modeTUI {
		s.pi.tell("widget", object{"kind": viewMoved, "data": m})
	} else if m.Problem != "" {
		s.notify(m.Problem)
	}
}

// confirm previews a plan and returns the user's answer, which is empty for Escape or where nobody can be asked.
func (s *session) confirm(ctx context.Context, question string, plan *task.Plan, answers ...string) (answer string, err error) {
	const unwrapped = 1 << 10 // Pi wraps the title itself.
	preview := view{Width: unwrapped}.moved(movementOf(question+" Preview", plan))
	title := strings.TrimSpace(strings.ReplaceAll(strings.Join(preview, "\n"), "\n ", "\n"))
	err = s.pi.ask(ctx, "select", object{"title": title, "options": answers}, &answer)
	return answer, err
}

// label makes a short line of a prompt or a command.
func label(long string) string {
	const cells, enough = 80, 4 << 10
	return text.Clip(text.OneLine(strings.ToValidUTF8(long[:min(len(long), enough)], "")), cells)
}
