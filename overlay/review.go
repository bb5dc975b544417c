package overlay

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"task-delta/overlay/text"
	"task-delta/overlay/theme"
	"task-delta/patch"
)

// saveQueue stores marks and comments in the order in which they were made. The panes show them at once.
type saveQueue struct {
	slot
	waiting []func(context.Context) error
	// then runs when all is stored.
	then func() tea.Cmd
}

func (b *Browser) save(store func(context.Context) error) tea.Cmd {
	if b.saves.waiting = append(b.saves.waiting, store); b.saves.busy() {
		return nil
	}
	return b.saveNext()
}

func (b *Browser) saveNext() tea.Cmd {
	q := &b.saves
	if len(q.waiting) == 0 {
		if then := q.then; then != nil {
			q.then = nil
			return then()
		}
		return b.loadTasks()
	}
	store := q.waiting[0]
	q.waiting = q.waiting[1:]
	return ask(b.ctx, &q.slot, func(ctx context.Context) (struct{}, error) { return struct{}{}, store(ctx) },
		func(_ struct{}, err error) tea.Cmd {
			if err != nil {
				q.waiting, q.then = nil, nil
				b.complain(err)
				return tea.Batch(b.loadTasks(), b.loadDetail())
			}
			return b.saveNext()
		})
}

func (b *Browser) afterSaving(then func() tea.Cmd) tea.Cmd {
	if b.saves.busy() {
		b.saves.then = then
		return nil
	}
	return then()
}

func (b *Browser) close() tea.Cmd {
	b.analysis.asking.stop()
	return b.afterSaving(func() tea.Cmd { return tea.Quit })
}

func (b *Browser) reviewedTask() *Task {
	if b.options.Reviewer == nil {
		b.tell("Reviews are not kept here.")
		return nil
	}
	if b.files.partial { // Its marks and comments have yet to be read.
		return nil
	}
	return b.settledTask("reviewed")
}

// toggleReviewed goes on to the next file, so that one key walks through a task.
func (b *Browser) toggleReviewed() tea.Cmd {
	task, f := b.reviewedTask(), &b.files
	if task == nil || f.change() == nil {
		return nil
	}
	id, paths, reviewed := task.ID, f.entry().paths(), !f.reviewed[f.change().Path]
	for _, path := range paths {
		f.reviewed[path] = reviewed
	}
	cmd := b.save(func(ctx context.Context) error { return b.options.Reviewer.Mark(ctx, id, paths, reviewed) })
	if reviewed {
		return tea.Batch(cmd, b.selectEntry(f.nextChange(1)))
	}
	return cmd
}

func (b *Browser) toggleRange() {
	if diff := b.shownDiff(); diff != nil {
		b.focus, b.detail.selecting, b.detail.anchor = detailColumn, !b.detail.selecting, diff.at
	}
}

func (b *Browser) selectedRows() (first, last int) {
	at := b.detail.diff.at
	if !b.detail.selecting {
		return at, at
	}
	return min(at, b.detail.anchor), max(at, b.detail.anchor)
}

// comment edits the comment under the cursor, or starts one: on the selected
// lines, on a hunk from its heading, or on the file from any other pane.
func (b *Browser) comment() {
	task, e := b.reviewedTask(), b.files.entry()
	if task == nil || b.files.change() == nil {
		return
	}
	comment, label := Comment{Path: e.change.Path}, "Comment on the file"
	if diff := b.shownDiff(); diff != nil && b.focus == detailColumn {
		if e.step > 0 {
			b.tell("Comments refer to the task's net change: press t to list that.")
			return
		}
		comment.Lines = diff.rows.Lines(b.selectedRows())
		if existing := b.commentOn(diff.at); existing != nil && !b.detail.selecting {
			comment.Lines = existing.Lines
		} else if len(comment.Lines) == 0 {
			comment.Lines = changedPart(diff.patch.Hunks[diff.rows.Hunk(diff.at)])
		}
		label = "Comment on " + plural(len(comment.Lines), "line")
	}
	comment = b.stored(comment)
	id := task.ID
	b.askFor(label, comment.Text, nil, func(typed string) tea.Cmd {
		comment.Text, b.detail.selecting = typed, false
		return b.saveComment(id, comment)
	})
}

func (b *Browser) noteRejection(target Target) tea.Cmd {
	comment := Comment{Path: target.Paths[0]}
	if target.Hunk != nil {
		comment.Lines = changedPart(*target.Hunk)
	}
	comment = b.stored(comment)
	comment.Rejected = true
	return b.saveComment(target.TaskID, comment)
}

// stored returns the comment that is already in the same place, or the one given.
func (b *Browser) stored(comment Comment) Comment {
	if at := slices.IndexFunc(b.files.detail.Comments, comment.samePlace); at >= 0 {
		return b.files.detail.Comments[at]
	}
	return comment
}

func (c Comment) samePlace(other Comment) bool {
	return c.Path == other.Path && slices.EqualFunc(c.Lines, other.Lines, sameNumbers)
}

func sameNumbers(a, b patch.Line) bool { return a.Old == b.Old && a.New == b.New }

func (b *Browser) saveComment(taskID string, comment Comment) tea.Cmd {
	if task := b.history.task(); task != nil && task.ID == taskID {
		comments := slices.DeleteFunc(slices.Clone(b.files.detail.Comments), comment.samePlace)
		if comment.Text != "" || comment.Rejected {
			comments = append(comments, comment)
		}
		b.files.detail.Comments = comments
	}
	return b.save(func(ctx context.Context) error { return b.options.Reviewer.Comment(ctx, taskID, comment) })
}

// changedPart is a hunk without the context at its ends.
func changedPart(hunk patch.Hunk) []patch.Line {
	lines := hunk.Lines
	for len(lines) > 1 && lines[0].Kind == patch.Context {
		lines = lines[1:]
	}
	for len(lines) > 1 && lines[len(lines)-1].Kind == patch.Context {
		lines = lines[:len(lines)-1]
	}
	return lines
}

func (b *Browser) commentOn(row int) *Comment {
	diff, comments := b.detail.diff, b.files.detail.Comments
	for i := range comments {
		if comments[i].Path != diff.path || b.files.entry().step > 0 {
			continue
		}
		for _, line := range diff.rows.Lines(row, row) {
			if slices.ContainsFunc(comments[i].Lines, func(l patch.Line) bool { return sameNumbers(l, line) }) {
				return &comments[i]
			}
		}
	}
	return nil
}

func (b *Browser) commentAtCursor() theme.Line {
	var comment Comment
	switch diff, change := b.shownDiff(), b.files.change(); {
	case change == nil || b.focus == historyColumn || b.detail.selecting:
	case b.focus == filesColumn || diff == nil:
		comment = b.stored(Comment{Path: change.Path})
	case b.commentOn(diff.at) != nil:
		comment = *b.commentOn(diff.at)
	}
	switch t := &b.theme; {
	case comment.Rejected:
		return theme.Line{t.Removed.Span("● Rejected. "), t.Text.Span(text.OneLine(comment.Text))}
	case comment.Text != "":
		return theme.Line{t.Accent.Span("● "), t.Text.Span(text.OneLine(comment.Text))}
	default:
		return nil
	}
}

func (b *Browser) send() tea.Cmd {
	task := b.reviewedTask()
	if task == nil {
		return nil
	}
	if len(b.files.detail.Comments) == 0 {
		b.tell("Nothing to send yet: c comments, and x rejects.")
		return nil
	}
	id := task.ID
	var sent Sent
	cmd := b.save(func(ctx context.Context) (err error) {
		sent, err = b.options.Reviewer.Send(ctx, id)
		return err
	})
	b.saves.then = func() tea.Cmd {
		if sent.Close {
			return tea.Quit
		}
		b.report(b.theme.Added, "REVIEW", sent.Notice)
		return nil
	}
	return cmd
}
