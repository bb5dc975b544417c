package overlay

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"task-delta/patch"
)

// What fills a screen is read first, so that a long history or a large task shows as soon as a small one.
const (
	firstTasks = 40
	firstFiles = 100
)

func (b *Browser) loadFirstFiles() tea.Cmd {
	f, task := &b.files, b.history.task()
	if task == nil || task.Running || task.Files <= 2*firstFiles || f.grouping != flat || f.filter != "" {
		return b.loadDetail()
	}
	source, id := b.options.History, task.ID
	return ask(b.ctx, &f.loading, func(ctx context.Context) ([]patch.Change, error) {
		return source.FirstFiles(ctx, id, firstFiles), nil
	}, func(files []patch.Change, _ error) tea.Cmd {
		f.detail, f.partial = Detail{Files: files}, true
		f.reviewed, f.ungated, f.upstream, f.undone, f.outside = nil, nil, nil, nil, nil
		return tea.Batch(b.relist(), b.catchUp())
	})
}

// catchUp reads the next thing that was put off, once the selected file shows.
func (b *Browser) catchUp() tea.Cmd {
	switch {
	case b.files.loading.busy() || b.detail.loading.busy():
		return nil
	case b.files.partial:
		return b.loadDetail()
	case b.history.partial:
		return b.loadTasks()
	default:
		return b.loadTotal()
	}
}
