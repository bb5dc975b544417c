package review

import (
	"slices"

	"task-delta/internal/history"
)

// Plan is what the agent said it would do.
type Plan struct {
	Goal    string `json:"goal,omitempty"`
	Current string `json:"current,omitempty"`
	// Files are in the order of review. Those in the repository are relative to its root.
	Files []string `json:"files,omitempty"`
}

// Place returns a file's position in the plan, from 1, and the files after it.
// For a file that was not planned it returns 0 and all of them.
func (p Plan) Place(path string) (position int, remaining []string) {
	position = slices.Index(p.Files, path) + 1
	return position, p.Files[position:]
}

// Record is what is kept of a task that ran with the gate on.
type Record struct {
	// Plan is the latest one, if the agent gave any.
	Plan *Plan
	// Unreviewed lists the files in scope that changed without passing the gate.
	Unreviewed []string
}

// Unreviewed returns the task's files in scope that were changed by a step that did not pass the gate.
func Unreviewed(detail history.Detail, inScope func(path string) bool, passed func(history.Call) bool) []string {
	reviewed := map[string]bool{}
	for _, step := range detail.Steps {
		ok := !step.Outside() && passed(step.Call)
		for _, change := range step.Files {
			soFar, seen := reviewed[change.Path]
			reviewed[change.Path] = ok && (soFar || !seen)
		}
	}
	var paths []string
	for _, change := range detail.Files {
		if !reviewed[change.Path] && inScope(change.Path) {
			paths = append(paths, change.Path)
		}
	}
	return paths
}
