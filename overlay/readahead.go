package overlay

import (
	"context"
	"slices"
	"sync"

	tea "github.com/charmbracelet/bubbletea"

	"task-delta/patch"
)

// recentPatches is a History that remembers the last few patches.
type recentPatches struct {
	History
	mu     sync.Mutex
	recent []recentPatch
}

type recentPatch struct {
	change  patch.Change
	context int
	patch   patch.Patch
}

func (r *recentPatches) Patch(ctx context.Context, change patch.Change, lines int) (patch.Patch, error) {
	const kept = 6
	r.mu.Lock()
	recent := r.recent
	r.mu.Unlock()
	if at := slices.IndexFunc(recent, func(p recentPatch) bool { return p.change == change && p.context == lines }); at >= 0 {
		return recent[at].patch, nil
	}
	p, err := r.History.Patch(ctx, change, lines)
	if err == nil && p.Omitted == "" { // One that ran out of time may not do so again.
		r.mu.Lock()
		defer r.mu.Unlock()
		r.recent = append([]recentPatch{{change, lines, p}}, r.recent[:min(len(r.recent), kept-1)]...)
	}
	return p, err
}

// readAhead works out the patches that one step up or down would show, so that the step costs the same
// however long they are.
func (b *Browser) readAhead() tea.Cmd {
	h, f := &b.history, &b.files
	var changes []patch.Change
	var taskIDs []string
	for _, direction := range [...]int{1, -1} {
		if at := f.nextChange(direction); at != f.at {
			changes = append(changes, *f.entries[at].change)
		}
		if at := h.at + direction - h.firstTask(); b.focus == historyColumn && at >= 0 && at < len(h.tasks) && !h.tasks[at].Running {
			taskIDs = append(taskIDs, h.tasks[at].ID)
		}
	}
	source, lines := b.options.History, contextLines[b.detail.contextLevel]
	return ask(b.ctx, &b.readingAhead, func(ctx context.Context) (struct{}, error) {
		for _, id := range taskIDs {
			if entries := list(&Detail{Files: source.FirstFiles(ctx, id, firstFiles)}, flat, ""); len(entries) > 0 {
				changes = append(changes, *entries[0].change)
			}
		}
		for _, change := range changes {
			_, _ = source.Patch(ctx, change, lines) // A failure shows when the file is selected.
		}
		return struct{}{}, nil
	}, func(struct{}, error) tea.Cmd { return nil })
}
