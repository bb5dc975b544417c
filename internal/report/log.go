package report

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"task-delta/internal/history"
	"task-delta/overlay/text"
)

// Log prints tasks in the order given: a line each, or a JSON array.
// Load is called only for JSON, once for each task that has not expired.
func Log(w io.Writer, tasks []history.Task, load func(history.Task) (Delta, error), options Options) error {
	out := bufio.NewWriterSize(w, 64<<10)
	switch options.Format {
	case JSON:
		if err := logJSON(out, tasks, load); err != nil {
			return err
		}
	case Markdown, Patch:
		return errors.New("the log comes as text or json")
	default:
		newPrinter(out, options).log(tasks)
	}
	return out.Flush()
}

// logJSON holds one task's files at a time, however long the log.
func logJSON(out *bufio.Writer, tasks []history.Task, load func(history.Task) (Delta, error)) (err error) {
	fmt.Fprint(out, "[")
	for i, task := range tasks {
		delta := OfTask(task, history.Detail{})
		if !task.Expired {
			if delta, err = load(task); err != nil {
				return err
			}
		}
		encoded, err := encodeJSON(deltaJSON(delta, false), "  ")
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%s\n  %s", strings.Repeat(",", min(i, 1)), encoded)
	}
	fmt.Fprintln(out, strings.Repeat("\n", min(len(tasks), 1))+"]")
	return nil
}

func (p printer) log(tasks []history.Task) {
	const shortestPrompt = 30
	summary := func(task history.Task, colors palette) string {
		if task.Running() {
			return ""
		}
		return Quantity(task.FileCount, "file") + " " + TotalsOf(task).counts(colors)
	}
	summaryWidth := 0
	for _, task := range tasks {
		summaryWidth = max(summaryWidth, len(summary(task, palette{})))
	}
	for _, task := range tasks {
		row := p.colors.Accent.Paint(text.Sanitize(task.ID)) + "  " + p.colors.Muted.Paint(localTime(task.Started)) + "  " +
			summary(task, p.colors) + text.Spaces(2+summaryWidth-len(summary(task, palette{})))
		for _, mark := range Marks(task) {
			row += p.colors.Warning.Paint("["+mark.Name+"]") + " "
		}
		p.line(row, text.Clip(text.OneLine(task.Prompt), max(p.width-text.Width(row), shortestPrompt)))
	}
}
