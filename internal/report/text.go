package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/muesli/termenv"

	"task-delta/internal/history"
	"task-delta/overlay/text"
	"task-delta/overlay/theme"
	"task-delta/patch"
)

type palette = theme.Theme

// printer writes text to a buffer, which keeps the first error for its Flush.
type printer struct {
	out      *bufio.Writer
	colors   palette
	width    int
	terminal bool
}

func newPrinter(out *bufio.Writer, options Options) printer {
	const usualWidth, narrowest = 80, 40
	p := printer{out: out, width: max(cmp.Or(options.Columns, usualWidth), narrowest), terminal: options.Columns > 0}
	if options.Color {
		p.colors = theme.ForTerminal(termenv.ANSI, theme.Unknown)
	}
	return p
}

func (p printer) line(parts ...string) {
	fmt.Fprintln(p.out, strings.TrimRight(strings.Join(parts, ""), " "))
}

// Files prints the bar chart of some changes, a line for each.
func Files(w io.Writer, changes []patch.Change, options Options) error {
	out := bufio.NewWriter(w)
	newPrinter(out, options).chart(changes, newRemarker(Delta{Detail: history.Detail{Files: changes}}))
	return out.Flush()
}

func (p printer) delta(delta Delta, bySteps bool) {
	totals := delta.totals()
	if delta.Task != nil && !delta.Task.Running() && totals.Files == 0 {
		return
	}
	p.line(totals.paint(p.colors))
	if !bySteps || len(delta.Steps) == 0 {
		p.chart(delta.Files, newRemarker(delta))
	}
	if bySteps {
		p.steps(delta)
	}
	for _, uncovered := range delta.Uncovered {
		p.line(p.colors.Warning.Paint("not covered: "), text.Sanitize(uncovered.Path), " (", text.OneLine(uncovered.Reason), ")")
	}
	if task := delta.Task; task != nil {
		for _, mark := range Marks(*task) {
			p.line(p.colors.Warning.Paint(mark.Name+": "), mark.Meaning)
		}
		about := fmt.Sprintf("task %s  %s  %s", text.Sanitize(task.ID), localTime(task.Started), text.OneLine(task.Prompt))
		p.line(p.colors.Muted.Paint(text.Clip(strings.TrimSpace(about), p.width)))
	}
	p.explanation("Overview", delta.Overview)
	for _, change := range delta.Files {
		p.explanation(change.Path, delta.Explanations[change.Path])
	}
}

func localTime(moment time.Time) string { return moment.Local().Format("2006-01-02 15:04") }

func (p printer) steps(delta Delta) {
	if len(delta.Steps) == 0 {
		p.line(p.colors.Muted.Paint("no tool calls were recorded for this task"))
	}
	for i, step := range delta.Steps {
		p.line()
		p.line(p.colors.Focus.Paint(fmt.Sprintf("%d. %s", i+1, stepTitle(step))), "  ", Sum(step.Files).counts(p.colors))
		p.chart(step.Files, remarker{unreviewed: setOf(delta.Unreviewed)})
	}
	if len(delta.Steps) > 0 {
		p.line()
	}
}

func (p printer) explanation(subject string, explanation *Explanation) {
	if explanation == nil {
		return
	}
	p.line()
	p.line(p.colors.Focus.Paint(text.Sanitize(subject)))
	for _, line := range explanation.lines(p.width - 2) {
		p.line("  ", line)
	}
}

func fileCounts(change patch.Change, colors palette) string {
	if change.Binary {
		return "binary"
	}
	return Sum([]patch.Change{change}).counts(colors)
}

func statusLetter(change patch.Change) string { return strings.ToUpper(string(change.Status()[:1])) }

// chart prints a row for each file. Paths are cut only on a terminal, so that logs keep them whole.
func (p printer) chart(changes []patch.Change, remarker remarker) {
	const decoration, shortestBar, longestBar = len(" M  | ") + 1, 10, 40
	var pathWidth, countWidth, most int
	for _, change := range changes {
		pathWidth = max(pathWidth, text.Width(text.Sanitize(change.Path)))
		countWidth = max(countWidth, len(fileCounts(change, palette{})))
		most = max(most, change.Insertions+change.Deletions)
	}
	room := max(p.width-decoration-countWidth, 2*shortestBar)
	pathWidth = min(pathWidth, room-min(shortestBar, most))
	barWidth := min(room-pathWidth, longestBar, most)
	// Any change at all shows as one cell.
	cells := func(lines int) int { return max(lines*barWidth/max(most, 1), min(lines, 1)) }
	for _, change := range changes {
		path := text.Sanitize(change.Path)
		if p.terminal {
			path = text.ClipLeft(path, pathWidth)
		}
		plus, minus := cells(change.Insertions), cells(change.Deletions)
		if excess := max(plus+minus-barWidth, 0); plus > minus {
			plus -= excess
		} else {
			minus -= excess
		}
		bar := p.colors.Added.Paint(strings.Repeat("+", plus)) + p.colors.Removed.Paint(strings.Repeat("-", minus))
		if remarks := remarker.remarks(change, text.Sanitize); remarks != "" {
			bar += text.Spaces(min(plus+minus, 1)) + p.colors.Muted.Paint("("+remarks+")")
		}
		p.line(" ", statusLetter(change), " ", path, text.Spaces(pathWidth-text.Width(path)), " | ",
			fileCounts(change, p.colors), text.Spaces(1+countWidth-len(fileCounts(change, palette{}))), bar)
	}
}
