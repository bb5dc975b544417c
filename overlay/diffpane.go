package overlay

import (
	"strconv"

	"task-delta/overlay/diffview"
	"task-delta/overlay/text"
	"task-delta/overlay/theme"
	"task-delta/patch"
)

// Below this width, two halves would show more numbers than code.
const minSplitWidth = 60

const sidewaysStep = 8

// diffPane is a patch with a position in it.
type diffPane struct {
	path  string
	patch patch.Patch
	rows  *diffview.View
	split bool
	cursor
	offset int
}

func newDiffPane(path string, p patch.Patch, split bool) *diffPane {
	return &diffPane{path: path, patch: p, split: split, rows: diffview.New(path, p, split)}
}

// fit lays the patch out for a size, and stays on the same line.
func (d *diffPane) fit(wantSplit bool, width, page int) {
	if split := wantSplit && width >= minSplitWidth; split != d.split {
		next := newDiffPane(d.path, d.patch, split)
		next.follow(d)
		*d = *next
	}
	d.keep(d.rows.Len(), page)
}

// follow goes to the line that another layout of the same file is on.
func (d *diffPane) follow(previous *diffPane) {
	d.offset = previous.offset
	if previous.rows.Len() == 0 {
		return
	}
	lines := previous.rows.Lines(previous.at, min(previous.at+1, previous.rows.Len()-1))
	if len(lines) > 0 {
		d.at = d.rows.Find(lines[0])
		if d.at > 0 && previous.rows.IsHeading(previous.at) && d.rows.IsHeading(d.at-1) {
			d.at--
		}
		d.top = d.at - (previous.at - previous.top)
	}
}

// press handles the keys that move about in a patch.
func (d *diffPane) press(key string, page int) (handled bool) {
	by, moves := motion(key, page)
	switch {
	case moves:
		d.scroll(by, d.rows.Len(), page)
	case key == "J" || key == "shift+down":
		d.move(1, d.rows.Len(), page)
	case key == "K" || key == "shift+up":
		d.move(-1, d.rows.Len(), page)
	case key == "h" || key == "shift+left":
		d.offset = max(d.offset-sidewaysStep, 0)
	case key == "l" || key == "shift+right":
		if d.offset+sidewaysStep < d.widest(page) {
			d.offset += sidewaysStep
		}
	case key == "]":
		return d.seek(1, page, d.rows.IsHeading)
	case key == "[":
		return d.seek(-1, page, d.rows.IsHeading)
	default:
		return false
	}
	return true
}

// seek goes to the nearest row in a direction that is wanted, if there is one.
func (d *diffPane) seek(direction, page int, wanted func(row int) bool) bool {
	for row := d.at + direction; row >= 0 && row < d.rows.Len(); row += direction {
		if wanted(row) {
			d.at, d.top = row, row
			if !d.rows.IsHeading(row) {
				d.top -= page / 3
			}
			d.keep(d.rows.Len(), page)
			return true
		}
	}
	return false
}

func (d *diffPane) widest(page int) int {
	widest := 0
	for _, line := range d.rows.Lines(d.top, min(d.top+page, d.rows.Len())-1) {
		widest = max(widest, text.Width(text.SanitizeCode(line.Text)))
	}
	return widest
}

// view draws up to page rows, each after the one cell that margin returns for it.
func (d *diffPane) view(t *theme.Theme, width, page int, search string, margin func(row int) string) []string {
	look := diffview.Look{Theme: t, Width: width - 1, Offset: d.offset, Search: search}
	var lines []string
	for row := d.top; row < min(d.top+page, d.rows.Len()); row++ {
		lines = append(lines, margin(row)+d.rows.Draw(row, look))
	}
	return lines
}

func noMargin(int) string { return " " }

// progress says how far down a list the window is, if the list is longer than it.
func progress(top, count, page int) string {
	if count <= page {
		return ""
	}
	return strconv.Itoa(min(top+page, count)*100/count) + "%"
}

func counts(t *theme.Theme, insertions, deletions int, approximate bool) theme.Line {
	line := theme.Line{t.Added.Span("+" + strconv.Itoa(insertions)), t.Removed.Span(" -" + strconv.Itoa(deletions))}
	if approximate {
		return append(theme.Line{t.Warning.Span("~")}, line...)
	}
	return line
}
