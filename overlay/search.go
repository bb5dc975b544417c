package overlay

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"task-delta/overlay/diffview"
	"task-delta/patch"
)

func (b *Browser) search(query string) tea.Cmd {
	b.detail.query = query
	if diff := b.shownDiff(); query != "" && diff != nil && diff.rows.Matches(diff.at, query) {
		b.showMatch(diff)
		return nil
	}
	return b.findNext(1)
}

// showMatch scrolls sideways, if the match at the cursor lies past the cut.
func (b *Browser) showMatch(diff *diffPane) {
	diff.offset = diff.rows.OffsetFor(diff.at, b.detail.query, b.detailWidth()-1)
}

// findNext looks through the rest of this file, then through the other listed files, and round again.
func (b *Browser) findNext(direction int) tea.Cmd {
	d, f := &b.detail, &b.files
	if d.query == "" || len(f.entries) == 0 {
		return nil
	}
	b.showDiff()
	b.focus = detailColumn
	query := d.query
	seek := func(diff *diffPane) bool {
		found := diff.seek(direction, b.diffHeight(), func(row int) bool { return diff.rows.Matches(row, query) })
		if found {
			b.showMatch(diff)
		}
		return found
	}
	if d.diff != nil && seek(d.diff) {
		return nil
	}

	source, entries, from, lines := b.options.History, f.entries, f.at, contextLines[d.contextLevel]
	return ask(b.ctx, &d.searching, func(ctx context.Context) (*entry, error) {
		for step := 1; step <= len(entries) && ctx.Err() == nil; step++ {
			e := &entries[(from+direction*step+len(entries))%len(entries)]
			if e.change == nil || e.change.MovedFrom != "" {
				continue
			}
			p, err := source.Patch(ctx, *e.change, lines)
			if err != nil || contains(p, query) {
				return e, err
			}
		}
		return nil, nil
	}, func(found *entry, _ error) tea.Cmd { // A file that cannot be read is opened too, to show why.
		at := slices.IndexFunc(f.entries, func(e entry) bool { return found != nil && e.step == found.step && e.path() == found.path() })
		if at < 0 {
			b.tell("No diff in this list has “" + query + "”.")
			return nil
		}
		f.at = at
		cmd := b.openEntry()
		d.arrived = func(diff *diffPane) {
			if direction < 0 {
				diff.at = diff.rows.Len()
			}
			seek(diff)
		}
		return cmd
	})
}

func contains(p patch.Patch, query string) bool {
	return slices.ContainsFunc(p.Hunks, func(hunk patch.Hunk) bool { return diffview.Contains(hunk.Lines, query) })
}
