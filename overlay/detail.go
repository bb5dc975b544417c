package overlay

import (
	"context"
	"errors"
	"fmt"

	tea "github.com/charmbracelet/bubbletea"

	"task-delta/overlay/text"
	"task-delta/overlay/theme"
	"task-delta/patch"
)

// detailPane shows the selected entry: a diff if there is one, and otherwise prose.
type detailPane struct {
	diff    *diffPane
	err     error
	loading slot
	// arrived runs once when the next diff has loaded.
	arrived func(*diffPane)

	prose    []theme.Line
	proseTop int

	split bool
	// contextLevel indexes contextLines.
	contextLevel int
	query        string
	searching    slot
	// While selecting, the range runs from the row anchor to the cursor.
	selecting bool
	anchor    int
}

var contextLines = [...]int{patch.DefaultContext, 10, 30, patch.WholeFile}

// shownDiff returns the diff if it has rows and no explanation covers it.
func (b *Browser) shownDiff() *diffPane {
	if diff := b.detail.diff; b.analysis.view == diffView && diff != nil && diff.rows.Len() > 0 {
		return diff
	}
	return nil
}

func (b *Browser) openEntry() tea.Cmd {
	b.showDiff()
	b.detail.searching.stop()
	b.detail.diff, b.detail.err, b.detail.arrived, b.detail.selecting = nil, nil, nil, false
	return b.loadPatch()
}

// loadPatch keeps the reader's place if the file is already shown.
func (b *Browser) loadPatch() tea.Cmd {
	d, selected := &b.detail, b.files.change()
	if selected == nil || selected.MovedFrom != "" {
		d.loading.stop()
		d.diff = nil
		return nil
	}
	source, change, lines, split := b.options.History, *selected, contextLines[d.contextLevel], d.diff != nil && d.diff.split
	return ask(b.ctx, &d.loading, func(ctx context.Context) (*diffPane, error) {
		p, err := source.Patch(ctx, change, lines)
		return newDiffPane(change.Path, p, split), err
	}, func(diff *diffPane, err error) tea.Cmd {
		if d.diff != nil {
			diff.follow(d.diff)
		}
		d.diff, d.err, d.selecting = diff, err, false
		if d.arrived != nil {
			b.fit()
			d.arrived(diff)
			d.arrived = nil
		}
		return tea.Batch(b.catchUp(), b.readAhead())
	})
}

func (b *Browser) changeContext(by int) tea.Cmd {
	d := &b.detail
	d.contextLevel = clamp(d.contextLevel+by, 0, len(contextLines)-1)
	b.showDiff()
	return b.loadPatch()
}

func (b *Browser) toggleSplit() {
	b.showDiff()
	const roomySplitWidth = 100
	switch b.detail.split = !b.detail.split; {
	case !b.detail.split:
		b.zoomed = false
	case b.width-2 < minSplitWidth:
		b.tell("Side by side needs a wider terminal.")
	case b.detailWidth() < roomySplitWidth:
		b.zoomed, b.focus = true, detailColumn
	}
}

// jumpToHunk goes on to the neighbouring file after a file's last or first hunk.
func (b *Browser) jumpToHunk(key string) tea.Cmd {
	b.showDiff()
	b.focus = detailColumn
	if diff := b.shownDiff(); diff != nil && diff.press(key, b.diffHeight()) {
		return nil
	}
	if key == "]" {
		return b.selectEntry(b.files.nextChange(1))
	}
	previous := b.files.nextChange(-1)
	if previous == b.files.at {
		return nil
	}
	cmd := b.selectEntry(previous)
	b.detail.arrived = func(diff *diffPane) {
		diff.at = diff.rows.Len()
		diff.press(key, b.diffHeight())
	}
	return cmd
}

func (b *Browser) edit() tea.Cmd {
	change, line := b.files.change(), 1
	switch {
	case b.options.Edit == nil:
		b.complain(errors.New("no editor can be opened from here"))
		return nil
	case change == nil:
		return nil
	}
	if diff := b.detail.diff; diff != nil && diff.rows.Len() > 0 {
		line = diff.rows.NewLine(diff.at)
	}
	path := change.Path
	return b.handOver(func() error { return b.options.Edit(path, line) }, func(err error) tea.Msg { return outcomeMsg{err} })
}

func (b *Browser) diffHeight() int { return max(b.bodyHeight()-len(b.detailHeader()), 1) }

func (b *Browser) detailPosition() string {
	d, diff := &b.detail, b.shownDiff()
	if diff == nil {
		return progress(d.proseTop, len(d.prose), b.diffHeight())
	}
	around := ""
	switch lines := contextLines[d.contextLevel]; {
	case lines == patch.WholeFile:
		around = "whole file"
	case d.contextLevel > 0:
		around = fmt.Sprintf("context %d", lines)
	}
	hunk := fmt.Sprintf("hunk %d/%d", diff.rows.Hunk(diff.at)+1, len(diff.patch.Hunks))
	return dotted(around, hunk, progress(diff.top, diff.rows.Len(), b.diffHeight()))
}

// detailHeader names the file, and says what its lines cannot.
func (b *Browser) detailHeader() []theme.Line {
	t, f, e, width := &b.theme, &b.files, b.files.entry(), b.detailWidth()-2
	if e == nil {
		return nil
	}
	var size theme.Line
	var notes []string
	if c := e.change; c != nil {
		size = b.changeSize(c)
		notes = append(notes, c.Note())
		if f.ungated[c.Path] && !f.reviewed[c.Path] {
			notes = append(notes, "unreviewed: it did not pass the gate")
		}
		if f.outside[c.Path] && e.step == 0 {
			notes = append(notes, "changed outside tool calls")
		}
		if f.undone[c.Path] {
			notes = append(notes, "undone")
		}
		if diff := b.detail.diff; diff != nil && diff.patch.Generated {
			notes = append(notes, "generated")
		}
		if f.upstream[c.Path] {
			notes = append(notes, "came from a move of HEAD")
		}
	}
	name := theme.Line{(t.Text + theme.Bold).Span(text.ClipLeft(text.Sanitize(e.path()), width-size.Width()-1))}
	header := []theme.Line{theme.Spread(name, size, width)}
	if note := dotted(notes...); note != "" && b.bodyHeight() > 2 {
		header = append(header, theme.Line{t.Warning.Span(note)})
	}
	return header
}

func (b *Browser) layOutProse() {
	d, width := &b.detail, b.detailWidth()-2
	switch {
	case b.analysis.view != diffView:
		d.prose = b.analysisLines(width)
	case b.shownDiff() != nil:
		d.prose = nil
	default:
		style, why := b.whyNoDiff()
		d.prose = paragraph(style, "\n"+why, width)
	}
	d.proseTop = clamp(d.proseTop, 0, len(d.prose)-b.diffHeight())
}

func (b *Browser) whyNoDiff() (theme.Style, string) {
	switch t, d, e := &b.theme, &b.detail, b.files.entry(); {
	case e == nil && (b.files.err != nil || b.widths()[filesColumn] == 0):
		return b.whyNoFiles()
	case e == nil:
		return "", ""
	case e.change == nil:
		return t.Text, e.about
	case e.change.MovedFrom != "":
		return t.Text, "Moved from " + text.Sanitize(e.change.MovedFrom) + ", with the same content."
	case d.err != nil && !b.history.onTotal() && b.history.task().Expired:
		return t.Muted, "This task has expired: its list of files is kept, and their content is not."
	case d.err != nil:
		return t.Removed, d.err.Error()
	case d.diff == nil:
		return "", ""
	case d.diff.patch.Binary:
		return t.Muted, "Binary file: there is no text to show."
	case d.diff.patch.Omitted != "" && d.contextLevel > 0:
		return t.Warning, "Patch omitted: " + d.diff.patch.Omitted + ". Press - for less context."
	case d.diff.patch.Omitted != "":
		return t.Warning, "Patch omitted: " + d.diff.patch.Omitted + ".\n\ntask-delta show --format patch prints it whole."
	default:
		return t.Muted, "No textual hunks are available."
	}
}

func (b *Browser) viewDetail(width int) []string {
	d, page := &b.detail, b.diffHeight()
	var lines []string
	for _, line := range append(b.detailHeader(), d.prose[d.proseTop:min(len(d.prose), d.proseTop+page)]...) {
		lines = append(lines, b.selectable(line, width, false, false))
	}
	if diff := b.shownDiff(); diff != nil {
		lines = append(lines, diff.view(&b.theme, width, page, d.query, b.margin)...)
	}
	return lines
}

// margin marks the cursor, the range being selected, and rows with a comment.
func (b *Browser) margin(row int) string {
	first, last := b.selectedRows()
	switch {
	case b.focus == detailColumn && row >= first && row <= last:
		return b.theme.Focus.Paint("▌")
	case b.commentOn(row) != nil:
		return b.theme.Accent.Paint("●")
	default:
		return " "
	}
}
