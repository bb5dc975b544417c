package overlay

import (
	"context"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"task-delta/overlay/diffview"
	"task-delta/overlay/text"
	"task-delta/overlay/theme"
)

// undo previews taking back the task, file or hunk that has the focus. A
// rejection is an undo that is also noted for the agent, and never a whole task.
func (b *Browser) undo(reject bool) tea.Cmd {
	undoer := b.options.Undoer
	if undoer == nil || reject && b.options.Reviewer == nil {
		b.tell("Undo is not available here.")
		return nil
	}
	task := b.settledTask("undone")
	if task == nil {
		return nil
	}
	target, ok := b.target(task.ID, reject)
	if !ok {
		return nil
	}
	done := func() tea.Cmd { return nil }
	if reject {
		done = func() tea.Cmd { return b.noteRejection(target) }
	}
	return b.preview("UNDO", done, func(ctx context.Context) (UndoPlan, error) { return undoer.PlanUndo(ctx, target) })
}

func (b *Browser) target(taskID string, reject bool) (target Target, ok bool) {
	target.TaskID = taskID
	e, diff := b.files.entry(), b.shownDiff()
	switch {
	case b.focus == historyColumn && !reject:
		return target, true
	case e == nil || e.change == nil:
		b.tell("Select a changed file first.")
		return target, false
	case e.step > 0:
		b.tell("Undo takes back the task's net change: press t to list that.")
		return target, false
	case b.focus == detailColumn && b.detail.loading.busy():
		return target, false
	case b.focus == detailColumn && diff != nil && e.change.Old.Exists() && e.change.New.Exists():
		target.Hunk = &diff.patch.Hunks[diff.rows.Hunk(diff.at)]
	}
	target.Paths = e.paths()
	return target, true
}

func (b *Browser) redo() tea.Cmd {
	if b.options.Undoer == nil {
		b.tell("Redo is not available here.")
		return nil
	}
	undoer, id := b.options.Undoer, ""
	if task := b.history.task(); task != nil && (task.Undone || task.PartlyUndone) {
		id = task.ID
	}
	return b.preview("REDO", func() tea.Cmd { return nil }, func(ctx context.Context) (UndoPlan, error) { return undoer.PlanRedo(ctx, id) })
}

func (b *Browser) checkInterrupted() tea.Cmd {
	if b.options.Undoer == nil {
		return nil
	}
	return func() tea.Msg { return outcomeMsg{b.options.Undoer.CheckInterrupted(b.ctx)} }
}

func (b *Browser) preview(title string, done func() tea.Cmd, plan func(context.Context) (UndoPlan, error)) tea.Cmd {
	b.tell("Preparing the preview…")
	return ask(b.ctx, &b.planning, plan, func(plan UndoPlan, err error) tea.Cmd {
		if b.notice = nil; err != nil {
			b.complain(err)
			return nil
		}
		b.sheet = &sheet{title: title, draw: plan.draw}
		apply := func() tea.Cmd { return b.apply(title, plan, done) }
		switch {
		case plan.Apply == nil:
		case plan.Refusal != "":
			b.sheet.hints = []hint{{"F", "force"}, {"↑↓", "scroll"}, {"Esc", "cancel"}}
			b.sheet.actions = map[string]func() tea.Cmd{"F": apply}
		default:
			b.sheet.hints = []hint{{"y", "apply"}, {"↑↓", "scroll"}, {"Esc", "cancel"}}
			b.sheet.actions = map[string]func() tea.Cmd{"y": apply, "Y": apply}
		}
		return nil
	})
}

func (b *Browser) apply(title string, plan UndoPlan, done func() tea.Cmd) tea.Cmd {
	b.sheet.locked = true
	b.tell("Writing the files…")
	// Closing the overlay must not stop an undo halfway.
	return ask(context.WithoutCancel(b.ctx), &b.planning, func(ctx context.Context) (string, error) {
		return plan.Apply(ctx, plan.Refusal != "")
	}, func(outcome string, err error) tea.Cmd {
		if b.sheet = nil; err != nil {
			b.complain(err)
			return b.loadTasks()
		}
		b.report(b.theme.Added, title, outcome)
		b.files.stale = true
		return tea.Batch(done(), b.loadTasks())
	})
}

func (plan UndoPlan) draw(s *surface) []theme.Line {
	t, width := &s.theme, s.inner()
	lines := append(paragraph(t.Text+theme.Bold, plan.Title, width), nil)
	if plan.Refusal != "" {
		lines = append(lines, paragraph(t.Removed, strings.TrimSpace("Refused: "+plan.Refusal+". "+plan.Forcing), width)...)
		lines = append(lines, nil)
	}
	for _, note := range plan.Notes {
		lines = append(lines, paragraph(t.Warning, note, width)...)
	}
	if len(plan.Notes) > 0 {
		lines = append(lines, nil)
	}
	for _, file := range plan.Files {
		style := t.Accent
		if file.Conflict != "" {
			style = t.Removed
		}
		line := theme.Line{style.Span(text.Fit(text.Sanitize(file.Action), 10)), t.Text.Span(text.ClipLeft(text.Sanitize(file.Path), width-10))}
		if why := dotted(file.Conflict, file.Note); why != "" && line.Width()+2 < width {
			line = append(line, t.Muted.Span("  "+why))
		}
		lines = append(lines, line)
	}
	const rowsPerFile = 200
	for _, file := range plan.Files {
		rows, more := diffview.Lines(file.Path, file.Patch, *t, width, rowsPerFile)
		if len(rows) > 0 {
			lines = append(lines, nil, theme.Line{(t.Text + theme.Bold).Span(text.ClipLeft(text.Sanitize(file.Path), width))})
		}
		for _, row := range rows {
			lines = append(lines, theme.Line{{Text: row}})
		}
		if more > 0 {
			lines = append(lines, theme.Line{t.Muted.Span("… " + plural(more, "more line"))})
		}
	}
	return lines
}
