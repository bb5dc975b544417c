package overlay

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"task-delta/overlay/text"
	"task-delta/overlay/theme"
	"task-delta/patch"
)

// filesPane lists what the selected task changed.
type filesPane struct {
	cursor
	detail  Detail
	entries []entry

	reviewed, ungated, upstream, undone map[string]bool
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

func (b *Browser) filesPosition() string {
	f := &b.files
	at, count := 0, 0
	for i := range f.entries {
		if f.entries[i].change != nil {
			if count++; i <= f.at {
				at++
			}
		}
	}
	position := fmt.Sprintf("%d/%d", at, count)
	switch {
	case f.filter != "":
		return position + " “" + text.Sanitize(f.filter) + "”"
	case count == 0 || f.partial:
		return ""
	default:
		return position
	}
}

func (b *Browser) viewFiles(width int) []string {
	f := &b.files
	var lines []string
	if len(f.entries) == 0 {
		style, why := b.whyNoFiles()
		for _, line := range paragraph(style, why, width-2) {
			lines = append(lines, b.selectable(line, width, false, false))
		}
	}
	for i := f.top; i < min(len(f.entries), f.top+b.bodyHeight()); i++ {
		lines = append(lines, b.selectable(b.entryRow(f.entries[i], width-2), width, i == f.at, b.focus == filesColumn))
	}
	return lines
}

func (b *Browser) whyNoFiles() (theme.Style, string) {
	switch f, task := &b.files, b.history.task(); {
	case f.err != nil:
		return b.theme.Removed, f.err.Error()
	case !f.loaded:
		return "", ""
	case len(f.detail.Files) > 0:
		return b.theme.Muted, "No file matches the filter."
	case task != nil && task.Running:
		return b.theme.Muted, "No changes so far."
	default:
		return b.theme.Muted, "No net change."
	}
}

func (b *Browser) entryRow(e entry, width int) theme.Line {
	t, f := &b.theme, &b.files
	switch {
	case e.change == nil && e.heading:
		return theme.Spread(theme.Line{(t.Accent + theme.Bold).Span(text.Sanitize(e.name))}, theme.Line{t.Warning.Span(e.tag)}, width)
	case e.change == nil:
		return theme.Line{t.Muted.Span("· " + text.ClipLeft(text.Sanitize(e.name), width-2))}
	}
	c := e.change
	var right theme.Line
	if slices.ContainsFunc(f.detail.Comments, func(comment Comment) bool { return comment.Path == c.Path }) {
		right = append(right, t.Accent.Span("● "))
	}
	switch {
	case f.undone[c.Path]:
		right = append(right, t.Warning.Span("↶ "))
	case f.reviewed[c.Path]:
		right = append(right, t.Added.Span("✓ "))
	case f.ungated[c.Path]:
		right = append(right, t.Warning.Span("$ "))
	}
	right = append(right, b.changeSize(c)...)

	left := append(theme.Line{b.statusLetter(c), {Text: " "}}, b.nameThenFolder(c.Path, max(width-3-right.Width(), 4))...)
	row := theme.Spread(left, right, width)
	if e.generated {
		return row.In(t.Muted)
	}
	return row
}

// nameThenFolder spends a narrow pane on the file's name, and what is left on the nearest folders.
func (b *Browser) nameThenFolder(file string, width int) theme.Line {
	folder, name := path.Split(text.Sanitize(file))
	name = text.ClipMiddle(name, width)
	room := width - text.Width(name) - 1
	if folder = strings.TrimSuffix(folder, "/"); text.Width(folder) > room {
		_, whole, _ := strings.Cut(text.ClipLeft(folder, room), "/")
		if folder = ""; whole != "" {
			folder = text.Ellipsis + "/" + whole
		}
	}
	return theme.Line{b.theme.Text.Span(name), b.theme.Muted.Span(strings.TrimRight(" "+folder, " "))}
}

func (b *Browser) statusLetter(c *patch.Change) theme.Span {
	switch t, status := &b.theme, c.Status(); {
	case c.MovedFrom != "":
		return t.Accent.Span("R")
	case status == patch.Added:
		return t.Added.Span("A")
	case status == patch.Deleted:
		return t.Removed.Span("D")
	case status == patch.TypeChanged:
		return t.Warning.Span("T")
	default:
		return t.Warning.Span("M")
	}
}

func (b *Browser) changeSize(c *patch.Change) theme.Line {
	switch t := &b.theme; {
	case c.MovedFrom != "":
		return theme.Line{t.Muted.Span("moved")}
	case c.Binary:
		return theme.Line{t.Muted.Span("binary")}
	case c.Insertions > 0 && c.Deletions == 0 && !c.Approximate:
		return theme.Line{t.Added.Span(fmt.Sprint("+", c.Insertions))}
	case c.Deletions > 0 && c.Insertions == 0 && !c.Approximate:
		return theme.Line{t.Removed.Span(fmt.Sprint("-", c.Deletions))}
	default:
		return counts(t, c.Insertions, c.Deletions, c.Approximate)
	}
}
