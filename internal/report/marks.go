package report

import (
	"cmp"
	"strings"

	"task-delta/internal/history"
	"task-delta/overlay/text"
	"task-delta/patch"
)

// Mark is something unusual about a task.
type Mark struct{ Name, Meaning string }

// Marks returns what a reader of the task must be told.
func Marks(task history.Task) []Mark {
	var marks []Mark
	add := func(applies bool, name, meaning string) {
		if applies {
			marks = append(marks, Mark{name, meaning})
		}
	}
	add(task.Running(), "running", "this is its change so far")
	add(task.Interrupted, "interrupted", "it was stopped before it had finished")
	add(task.HeadMoved, "HEAD moved", "a switch, pull, rebase or reset brought in changes that the agent did not write")
	add(task.Overlapping, "overlapping", "another task ran at the same time and may have made some of these changes")
	add(task.Undone, "undone", "its changes were taken back")
	add(task.PartlyUndone && !task.Undone, "partly undone", "some of its changes were taken back")
	add(task.Expired, "expired", "its content was pruned, and only this summary is left")
	return marks
}

// remarker writes the remarks that follow a file's counts.
type remarker struct {
	upstream, unreviewed, outside map[string]bool
	movedTo                       map[string]string
}

func newRemarker(delta Delta) remarker {
	r := remarker{setOf(delta.Upstream), setOf(delta.Unreviewed), map[string]bool{}, map[string]string{}}
	for _, change := range delta.Files {
		if change.MovedFrom != "" {
			r.movedTo[change.MovedFrom] = change.Path
		}
	}
	for _, step := range delta.Steps {
		for _, change := range step.Files {
			r.outside[change.Path] = r.outside[change.Path] || step.Outside()
		}
	}
	return r
}

func setOf(paths []string) map[string]bool {
	set := make(map[string]bool, len(paths))
	for _, path := range paths {
		set[path] = true
	}
	return set
}

// remarks returns sanitised text. Paths within it pass through showPath.
func (r remarker) remarks(change patch.Change, showPath func(string) string) string {
	var remarks []string
	add := func(applies bool, remark string) {
		if applies {
			remarks = append(remarks, remark)
		}
	}
	if change.MovedFrom != "" {
		remarks = append(remarks, "moved from "+showPath(change.MovedFrom))
	}
	if to, moved := r.movedTo[change.Path]; moved {
		remarks = append(remarks, "moved to "+showPath(to))
	}
	add(change.Note() != "", change.Note())
	add(r.upstream[change.Path], "came with HEAD")
	add(r.outside[change.Path], "changed outside tool calls")
	add(r.unreviewed[change.Path], "unreviewed")
	return strings.Join(remarks, ", ")
}

// stepTitle returns sanitised text.
func stepTitle(step history.Step) string {
	if step.Outside() {
		return "outside any tool call"
	}
	title := text.OneLine(step.Call.Tool + " " + cmp.Or(step.Call.Label, step.Call.Path))
	if step.Shared {
		title += " (shared with calls that ran at the same time)"
	}
	return title
}

// lines returns an explanation as sanitised lines of at most width cells.
func (e *Explanation) lines(width int) []string {
	var lines []string
	for _, section := range e.Sections {
		lines = append(lines, text.Clip(text.OneLine(section.Title), width))
		for _, line := range text.Wrap(text.SanitizeLines(strings.TrimSpace(section.Text)), width-2) {
			lines = append(lines, strings.TrimRight("  "+line, " "))
		}
	}
	for _, note := range e.Notes {
		lines = append(lines, text.Wrap("Note: "+text.OneLine(note), width)...)
	}
	if e.Model != "" {
		source := "Produced by " + e.Model
		if e.Effort != "" {
			source += ", effort " + e.Effort
		}
		lines = append(lines, text.Wrap(text.OneLine(source), width)...)
	}
	return lines
}
