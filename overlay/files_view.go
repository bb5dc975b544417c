package overlay

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"task-delta/overlay/text"
	"task-delta/overlay/theme"
	"task-delta/patch"
)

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
	if text.Width(folder) > room {
		_, whole, _ := strings.Cut(text.ClipLeft(folder, room), "/")
		switch {
		case whole != "":
			folder = text.Ellipsis + "/" + whole
		case room >= 4:
			folder = text.Clip(path.Base(folder), room-1) + "/"
		default:
			folder = ""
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
	case c.Old.ID == c.New.ID && (c.Old.Mode != c.New.Mode || c.Old.Perm != c.New.Perm):
		return theme.Line{t.Muted.Span("mode")}
	case c.Insertions > 0 && c.Deletions == 0 && !c.Approximate:
		return theme.Line{t.Added.Span(fmt.Sprint("+", c.Insertions))}
	case c.Deletions > 0 && c.Insertions == 0 && !c.Approximate:
		return theme.Line{t.Removed.Span(fmt.Sprint("-", c.Deletions))}
	default:
		return counts(t, c.Insertions, c.Deletions, c.Approximate)
	}
}
