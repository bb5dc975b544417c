package overlay

import (
	"cmp"
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"
)

const (
	// MaxTasks is how many of the newest tasks the overlay lists.
	MaxTasks    = 200
	rowsPerTask = 2
)

// historyPane lists the tasks, below a row for the session's total if it has several.
type historyPane struct {
	cursor
	tasks   []Task
	total   total
	session string
	loaded  bool
	partial bool
	err     error
	loading slot
}

func (h *historyPane) firstTask() int { return min(len(h.total.ids), 1) }

func (h *historyPane) count() int { return h.firstTask() + len(h.tasks) }

func (h *historyPane) onTotal() bool { return h.at < h.firstTask() }

// task returns the selected task, or nil on the total.
func (h *historyPane) task() *Task {
	if h.onTotal() || len(h.tasks) == 0 {
		return nil
	}
	return &h.tasks[h.at-h.firstTask()]
}

func (h *historyPane) index(id string) int {
	return slices.IndexFunc(h.tasks, func(t Task) bool { return t.ID == id })
}

func (b *Browser) tasksPerPage() int { return max(b.bodyHeight()/rowsPerTask, 1) }

func (b *Browser) loadTasks() tea.Cmd {
	source, session, limit := b.options.History, b.history.session, MaxTasks
	if !b.history.loaded {
		limit = firstTasks
	}
	return ask(b.ctx, &b.history.loading, func(ctx context.Context) ([]Task, error) {
		return source.Tasks(ctx, session, limit)
	}, func(tasks []Task, err error) tea.Cmd {
		b.history.partial = limit < MaxTasks && len(tasks) >= limit
		return b.setTasks(tasks, err)
	})
}

func (b *Browser) setTasks(tasks []Task, err error) tea.Cmd {
	h := &b.history
	if h.loaded, h.err = true, err; err != nil {
		return nil
	}
	var before Task
	if task := h.task(); task != nil {
		before = *task
	}
	wasOnTotal := h.onTotal()
	// Someone who only watches follows the newest task; someone who reads is left alone.
	watching := h.at == h.firstTask() && b.focus == historyColumn && b.analysis.view == diffView &&
		b.sheet == nil && b.prompt == nil && !b.planning.busy()

	h.tasks = slices.Clone(tasks[:min(len(tasks), MaxTasks)])
	totalChanged := h.total.cover(h.tasks, b.options.OneSession)
	switch at := h.index(before.ID); {
	case wasOnTotal && h.firstTask() > 0 && totalChanged:
		return b.openTask()
	case wasOnTotal && h.firstTask() > 0:
		return b.catchUp()
	case at < 0 || watching && at > 0:
		h.at = h.firstTask()
		return b.openTask()
	default:
		h.at = h.firstTask() + at
	}
	now := h.task()
	if now.Running {
		now.Files, now.Insertions, now.Deletions, now.Approximate = before.Files, before.Insertions, before.Deletions, before.Approximate
	}
	if (*now != before || b.files.stale) && !b.saves.busy() || now.Running && !b.files.loading.busy() {
		return b.loadDetail()
	}
	return b.catchUp()
}

func (b *Browser) selectTask(at int) tea.Cmd {
	if at = clamp(at, 0, b.history.count()-1); at == b.history.at {
		return nil
	}
	b.history.at = at
	return b.openTask()
}

func (b *Browser) toggleSession() tea.Cmd {
	switch h := &b.history; {
	case b.options.OneSession:
		b.tell("Only this session's tasks are listed here.")
		return nil
	case h.session != "" || len(h.tasks) == 0:
		h.session = ""
	default:
		h.session = cmp.Or(h.task(), &h.tasks[0]).Session
	}
	return b.loadTasks()
}
