package overlay

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"task-delta/overlay/theme"
	"task-delta/patch"
)

// total is the net change of the newest task's session.
type total struct {
	ids     []string
	files   []patch.Change
	size    Task
	err     error
	loaded  bool
	loading slot
}

// cover picks the tasks that count, and reports whether they are other ones than before.
func (t *total) cover(tasks []Task, oneSession bool) (changed bool) {
	var ids []string
	for _, task := range tasks {
		if (oneSession || task.Session == tasks[0].Session) && !task.Running && !task.Undone && !task.Expired {
			ids = append(ids, task.ID)
		}
	}
	if len(ids) < 2 {
		ids = nil
	}
	if slices.Equal(ids, t.ids) {
		return false
	}
	t.loading.stop()
	t.ids, t.files, t.err, t.loaded = ids, nil, nil, false
	return true
}

func (b *Browser) loadTotal() tea.Cmd {
	t := &b.history.total
	if t.ids == nil || t.loaded || t.loading.busy() {
		return nil
	}
	source, ids := b.options.History, t.ids
	return ask(b.ctx, &t.loading, func(ctx context.Context) ([]patch.Change, error) {
		return source.Total(ctx, ids)
	}, func(files []patch.Change, err error) tea.Cmd {
		t.files, t.err, t.loaded = files, err, true
		t.size.count(files)
		if b.history.onTotal() {
			return b.loadDetail()
		}
		return nil
	})
}

func (b *Browser) totalRows() [rowsPerTask]theme.Line {
	t, sum := &b.theme, &b.history.total
	size := theme.Line{t.Muted.Span("…")}
	switch {
	case sum.err != nil:
		size = theme.Line{t.Removed.Span("not available")}
	case sum.loaded:
		size = b.size(sum.size)
	}
	return [...]theme.Line{{t.Focus.Span("Σ "), t.Text.Span("Session, " + plural(len(sum.ids), "task"))}, size}
}
