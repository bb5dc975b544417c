package overlay

import (
	"fmt"
	"slices"
	"strings"

	"task-delta/overlay/text"
	"task-delta/patch"
)

// entry is a row of the files pane: a change, a heading, or a path that has no diff.
type entry struct {
	change *patch.Change
	// step counts from 1 the step that the entry belongs to.
	step      int
	generated bool
	*remark
}

// remark is the text of an entry that is not a change.
type remark struct {
	heading bool
	// name and tag are its row, and about fills the detail pane.
	name, tag, about string
}

func (e entry) path() string {
	if e.change == nil {
		return e.name
	}
	return e.change.Path
}

// paths includes where a file was moved from.
func (e entry) paths() []string {
	if e.change.MovedFrom != "" {
		return []string{e.change.Path, e.change.MovedFrom}
	}
	return []string{e.change.Path}
}

type grouping int

const (
	flat grouping = iota
	bySteps
	byPlan
)

// lister builds the rows of the files pane.
type lister struct {
	filter  string
	entries []entry
}

func list(detail *Detail, by grouping, filter string) []entry {
	l := lister{strings.ToLower(filter), make([]entry, 0, len(detail.Files))}
	switch {
	case by == bySteps && len(detail.Steps) > 0:
		for i, step := range detail.Steps {
			l.section(stepHeading(i+1, step), i+1, func() { l.changes(step.Files, i+1, nil) })
		}
	case by == byPlan && len(detail.Planned) > 0:
		l.plan(detail)
	default:
		l.changes(detail.Files, 0, nil)
	}
	l.section(remark{name: "Uncovered", about: "These paths are never stored, so a change to them cannot be shown or undone."}, 0, func() {
		for _, uncovered := range detail.Uncovered {
			l.other(remark{name: uncovered.Path, about: "Not covered: " + uncovered.Reason + "."})
		}
	})
	return l.entries
}

func (l *lister) plan(detail *Detail) {
	planned, changed := set(detail.Planned), map[string]bool{}
	for i := range detail.Files {
		changed[detail.Files[i].Path] = true
	}
	l.section(remark{name: "Planned and changed", about: "The agent's plan named these files."}, 0, func() {
		l.changes(detail.Files, 0, func(path string) bool { return planned[path] })
	})
	l.section(remark{name: "Changed, not planned", about: "The agent's plan did not name these files."}, 0, func() {
		l.changes(detail.Files, 0, func(path string) bool { return !planned[path] })
	})
	l.section(remark{name: "Planned, not changed", about: "The task left these files as they were."}, 0, func() {
		for _, path := range detail.Planned {
			if !changed[path] {
				l.other(remark{name: path, about: "The plan named this file, and the task did not change it."})
			}
		}
	})
}

func stepHeading(number int, step Step) remark {
	heading := remark{name: text.OneLine(fmt.Sprint(number, " ", step.Tool, " ", firstWords(step.Label, 100))), about: step.Tool + "\n" + step.Label}
	switch {
	case step.Outside:
		heading = remark{name: fmt.Sprint(number, " outside any call"), about: "These changes were made outside the agent's calls, while none was running."}
	case step.Shared:
		heading.tag = "shared"
		heading.about += "\n\nShared: other calls ran at the same time, and may have made some of these changes."
	}
	return heading
}

// section adds a heading, unless nothing is listed under it.
func (l *lister) section(heading remark, step int, fill func()) {
	heading.heading = true
	l.entries = append(l.entries, entry{remark: &heading, step: step})
	before := len(l.entries)
	if fill(); len(l.entries) == before {
		l.entries = l.entries[:before-1]
	}
}

func (l *lister) other(r remark) {
	if l.passes(r.name) {
		l.entries = append(l.entries, entry{remark: &r})
	}
}

// changes lists generated files last, and a move as one entry.
func (l *lister) changes(files []patch.Change, step int, wanted func(path string) bool) {
	moved := map[string]bool{}
	for i := range files {
		if files[i].MovedFrom != "" {
			moved[files[i].MovedFrom] = true
		}
	}
	var generated []entry
	for i := range files {
		switch c := &files[i]; {
		case moved[c.Path] && !c.New.Exists(), wanted != nil && !wanted(c.Path), !l.passes(c.Path) && !l.passes(c.MovedFrom):
		case patch.Generated(c.Path):
			generated = append(generated, entry{change: c, step: step, generated: true})
		default:
			l.entries = append(l.entries, entry{change: c, step: step})
		}
	}
	l.entries = append(l.entries, generated...)
}

func (l *lister) passes(path string) bool {
	return l.filter == "" || strings.Contains(strings.ToLower(path), l.filter)
}

func firstChange(entries []entry) int {
	return max(slices.IndexFunc(entries, func(e entry) bool { return e.change != nil }), 0)
}

func set(paths []string) map[string]bool {
	members := make(map[string]bool, len(paths))
	for _, path := range paths {
		members[path] = true
	}
	return members
}
