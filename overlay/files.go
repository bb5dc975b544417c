package overlay

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"task-delta/patch"
)

// filesPane lists what the selected task changed.
type filesPane struct {
	cursor
	detail  Detail
	entries []entry

	reviewed, ungated, upstream, undone, outside map[string]bool
	// stale has the detail read again, although the task's row may look the same.
	stale bool

	filter   string
	grouping grouping
	loaded   bool
	partial  bool
	err      error
	loading  slot
}

// entry returns the selected entry, or nil.
func (f *filesPane) entry() *entry {
	if f.at >= len(f.entries) {
		return nil
	}
	return &f.entries[f.at]
}

// change returns the selected change, or nil.
func (f *filesPane) change() *patch.Change {
	if e := f.entry(); e != nil {
		return e.change
	}
	return nil
}

// openTask empties the other panes at once, so that they never show one task beside another's row.
func (b *Browser) openTask() tea.Cmd {
	f := &b.files
	f.loading.stop()
	f.cursor, f.detail, f.entries, f.loaded, f.partial, f.err = cursor{}, Detail{}, nil, false, false, nil
	return tea.Batch(b.openEntry(), b.loadFirstFiles())
}

func (b *Browser) loadDetail() tea.Cmd {
	task, sum := b.history.task(), &b.history.total
	switch {
	case b.history.onTotal() && sum.loaded:
		return b.setDetail(Detail{Files: sum.files}, sum.err)
	case task == nil:
		return b.catchUp()
	}
	source, selected := b.options.History, *task
	b.files.stale = false
	return ask(b.ctx, &b.files.loading, func(ctx context.Context) (Detail, error) { return source.Detail(ctx, selected) }, b.setDetail)
}

func (b *Browser) setDetail(detail Detail, err error) tea.Cmd {
	f := &b.files
	if b.saves.busy() && f.loaded { // What was read may lack what is being saved.
		detail.Comments = f.detail.Comments
	} else {
		f.reviewed = set(detail.Reviewed)
	}
	f.detail, f.err, f.loaded, f.partial = detail, err, true, false
	f.ungated, f.upstream, f.undone = set(detail.Ungated), set(detail.Upstream), set(detail.Undone)
	f.outside = map[string]bool{}
	for _, step := range detail.Steps {
		for i := 0; step.Outside && i < len(step.Files); i++ {
			f.outside[step.Files[i].Path] = true
		}
	}
	if task := b.history.task(); task != nil && task.Running {
		task.count(detail.Files)
	}
	return tea.Batch(b.relist(), b.catchUp())
}

// relist stays on the same file if it is still listed.
func (b *Browser) relist() tea.Cmd {
	f := &b.files
	before := f.entry()
	f.entries = list(&f.detail, f.grouping, f.filter)
	f.at = -1
	if before != nil {
		f.at = slices.IndexFunc(f.entries, func(e entry) bool { return e.path() == before.path() && e.step == before.step })
	}
	switch {
	case f.at < 0:
		f.at = firstChange(f.entries)
		return b.openEntry()
	case before.change == nil || f.change() == nil:
		return b.openEntry()
	case *before.change != *f.change():
		return b.loadPatch()
	default:
		return nil
	}
}

func (b *Browser) selectEntry(at int) tea.Cmd {
	if at = clamp(at, 0, len(b.files.entries)-1); at == b.files.at {
		return nil
	}
	b.files.at = at
	return b.openEntry()
}

// nextChange returns the nearest entry in a direction that is a change, or the selected one.
func (f *filesPane) nextChange(direction int) int {
	for at := f.at + direction; at >= 0 && at < len(f.entries); at += direction {
		if f.entries[at].change != nil {
			return at
		}
	}
	return f.at
}

func (b *Browser) filterFiles(filter string) tea.Cmd {
	b.files.filter = filter
	return b.relist()
}

func (b *Browser) group(by grouping) tea.Cmd {
	switch f := &b.files; {
	case f.grouping == by:
		f.grouping = flat
	case by == bySteps && len(f.detail.Steps) == 0:
		b.tell("No tool calls were recorded for this task.")
	case by == byPlan && len(f.detail.Planned) == 0:
		b.tell("This task had no plan.")
	default:
		f.grouping = by
		b.reveal(filesColumn)
	}
	return b.relist()
}
