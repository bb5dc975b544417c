package diffview

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"task-delta/overlay/text"
	"task-delta/overlay/theme"
	"task-delta/patch"
)

// Look says how rows are drawn.
type Look struct {
	Theme *theme.Theme
	Width int
	// Offset is how many cells of each line are scrolled off to the left.
	Offset int
	// Search is highlighted wherever it occurs.
	Search string
}

// Draw returns a row, exactly look.Width cells wide. A long line is cut.
func (v *View) Draw(row int, look Look) string {
	r, t := v.rows[row], look.Theme
	hunk := v.hunks[r.hunk]
	switch {
	case v.IsHeading(row):
		return heading(hunk, look)
	case !v.split:
		line := hunk.Lines[r.left]
		return v.drawLine(int(r.hunk), int(r.left), v.number(line.Old)+v.number(line.New), look)
	}
	left, right := look, look
	left.Width = (look.Width - 1) / 2
	right.Width = look.Width - 1 - left.Width
	leftHalf, rightHalf := text.Spaces(left.Width), text.Spaces(right.Width)
	if r.left != none {
		leftHalf = v.drawLine(int(r.hunk), int(r.left), v.number(hunk.Lines[r.left].Old), left)
	}
	if r.right != none {
		rightHalf = v.drawLine(int(r.hunk), int(r.right), v.number(hunk.Lines[r.right].New), right)
	}
	return leftHalf + t.Border.Paint("│") + rightHalf
}

// heading ends in a rule, which sets one hunk off from the last.
func heading(hunk patch.Hunk, look Look) string {
	t, declaration := look.Theme, strings.TrimSpace(hunk.Heading)
	hunk.Heading = ""
	line := theme.Line{t.Accent.Span(hunk.Header() + " ")}
	if declaration != "" {
		line = append(line, t.Muted.Span(text.SanitizeCode(declaration)+" "))
	}
	rule := strings.Repeat("─", max(look.Width-line.Width()-1, 0))
	return append(line, t.Border.Span(rule)).Fill(look.Width, "")
}

func (v *View) number(n int) string {
	digits := ""
	if n > 0 {
		digits = strconv.Itoa(n)
	}
	return text.Spaces(v.digits-len(digits)) + digits + " "
}

func (v *View) drawLine(hunk, index int, numbers string, look Look) string {
	line := v.hunks[hunk].Lines[index]
	ink := inkFor(line.Kind, look.Theme)
	gutter := theme.Line{cmp.Or(ink.marker, look.Theme.Muted).Span(numbers), ink.marker.Span(string(line.Kind))}
	// Enough for what shows and for comparing words, however long a minified line is.
	limit := 8*(look.Offset+look.Width) + 8192
	code := v.colour(hunk, index, limit, look).Skip(look.Offset)
	// Otherwise two lines that differ only past the cut would look alike.
	room := look.Width - gutter.Width()
	if room > 1 && code.Width() > room && slices.ContainsFunc(code.Skip(room-1), ink.marksWord) {
		code = code.Split(room - 1)[0]
		code = append(code, (ink.marker + ink.word).Span(text.Ellipsis))
	}
	return append(gutter, code...).Fill(look.Width, ink.background)
}

// Lines draws a patch for a transcript: one number per line, no headings, and
// long lines wrapped. It stops at limit rows, if that is positive, and says how many more there are.
func Lines(path string, p patch.Patch, t theme.Theme, width, limit int) (lines []string, more int) {
	v := New(path, p, false)
	add := func(row theme.Line, background theme.Style) {
		switch {
		case limit > 0 && len(lines) == limit:
			more++
		case background == "":
			lines = append(lines, row.Clip(width).String())
		default:
			lines = append(lines, row.Fill(width, background))
		}
	}
	for h, hunk := range p.Hunks {
		if h > 0 {
			add(theme.Line{t.Muted.Span(text.Spaces(v.digits+2) + text.Ellipsis)}, "")
		}
		for i, line := range hunk.Lines {
			ink := inkFor(line.Kind, &t)
			gutter := string(line.Kind) + v.number(cmp.Or(line.New, line.Old))
			for _, row := range v.colour(h, i, len(line.Text), Look{Theme: &t}).Split(max(width-len(gutter), 2)) {
				add(append(theme.Line{cmp.Or(ink.marker, t.Muted).Span(gutter)}, row...), ink.background)
				gutter = text.Spaces(len(gutter))
			}
		}
	}
	return lines, more
}
