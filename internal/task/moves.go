package task

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"task-delta/internal/history"
	"task-delta/patch"
	"task-delta/snapshot/restore"
)

// Move is one stretch of a journey through the history.
type Move struct {
	Task history.Task
	// Reverse takes the changes back. Otherwise they are made again.
	Reverse bool
	// Steps, unless nil, are the positions in the task's detail of the only steps to move across.
	Steps []int
}

// PlanMoves plans crossing any number of tasks, in the order given, as one change to each file.
// What was changed outside tool calls is left alone.
func (w *Worktree) PlanMoves(ctx context.Context, moves []Move) (*Plan, error) {
	if err := w.CheckInterrupted(ctx); err != nil {
		return nil, err
	}
	route := newRoute()
	for _, move := range moves {
		if move.Reverse && move.Task.Undone {
			continue
		}
		detail, err := w.undoableDetail(move.Task)
		if err != nil {
			return nil, err
		}
		route.pass(move.Task, detail)
		var edits []restore.Edit
		var steps []int
		for i, step := range detail.Steps {
			if !step.Outside() {
				steps = append(steps, i)
			}
		}
		crossed := func(step int) bool { return move.Steps == nil || slices.Contains(move.Steps, step) }
		// The files of a partly undone task may stand between two calls, which the net change does not know.
		if move.Steps == nil && (len(steps) == 0 || !move.Task.PartlyUndone) {
			edits = route.ownEdits(detail, detail.Files, func(string) bool { return false })
		} else {
			for _, step := range steps {
				if crossed(step) {
					edits = append(edits, editsOf(detail.Steps[step].Files...)...)
				}
			}
		}
		extent, farEnd := history.NotUndone, len(steps)-1
		if move.Reverse {
			edits, extent, farEnd = restore.Reversed(edits), history.FullyUndone, 0
		} else {
			route.plan.entry.Forward = append(route.plan.entry.Forward, move.Task.ID)
		}
		if len(steps) > 0 && !crossed(steps[farEnd]) {
			extent = history.PartlyUndone
		}
		route.plan.entry.After[move.Task.ID] = extent
		route.request.Edits = append(route.request.Edits, edits...)
	}
	return w.workOutPlan(ctx, route.plan, route.request)
}

func (w *Worktree) undoableDetail(task history.Task) (history.Detail, error) {
	switch {
	case task.Running():
		return history.Detail{}, fmt.Errorf("task %s is still running; wait for it to settle", task.ID)
	case task.Expired:
		return history.Detail{}, Expired(task.ID)
	}
	return w.history.Detail(task.ID)
}

// route gathers the edits and remarks of the tasks that a plan crosses.
type route struct {
	plan    *Plan
	request restore.Request
}

func newRoute() *route {
	entry := history.Undo{Before: map[string]history.Extent{}, After: map[string]history.Extent{}}
	return &route{&Plan{entry: entry}, restore.Request{FolderPerms: map[string]fs.FileMode{}}}
}

func (r *route) pass(task history.Task, detail history.Detail) {
	r.plan.Tasks = append(r.plan.Tasks, task)
	switch {
	case task.Undone:
		r.plan.entry.Before[task.ID] = history.FullyUndone
	case task.PartlyUndone:
		r.plan.entry.Before[task.ID] = history.PartlyUndone
	default:
		r.plan.entry.Before[task.ID] = history.NotUndone
	}
	maps.Copy(r.request.FolderPerms, detail.FolderPerms)
	r.plan.HeadMoved = r.plan.HeadMoved || task.HeadMoved
	if task.HeadMoved {
		r.warn("HEAD moved during task %s: what a switch, pull, rebase or reset brought in is changed too, and HEAD is not", task.ID)
	}
	if task.Overlapping {
		r.warn("another task ran at the same time as task %s, and may have made some of these changes", task.ID)
	}
}

func (r *route) warn(format string, args ...any) {
	r.plan.Warnings = append(r.plan.Warnings, fmt.Sprintf(format, args...))
}

// Why a change that the agent did not make stays.
const (
	ChangedOutside       = "it was changed outside tool calls"
	PartlyChangedOutside = "the part of it that was changed outside tool calls"
)

// ownEdits returns the edits that make the agent's own changes to some files, and names the changes
// that were made outside its calls. Asked says for which files those are wanted too.
func (r *route) ownEdits(detail history.Detail, files []patch.Change, asked func(path string) bool) []restore.Edit {
	outside, byCalls := map[string]bool{}, map[string][]patch.Change{}
	for _, step := range detail.Steps {
		for _, change := range step.Files {
			if step.Outside() {
				outside[change.Path] = true
			} else {
				byCalls[change.Path] = append(byCalls[change.Path], change)
			}
		}
	}
	var edits []restore.Edit
	for _, change := range files {
		if !outside[change.Path] || asked(change.Path) {
			edits = append(edits, editsOf(change)...)
			continue
		}
		note := restore.Note{Path: change.Path, Reason: ChangedOutside}
		if own := byCalls[change.Path]; len(own) > 0 {
			edits, note.Reason = append(edits, editsOf(own...)...), PartlyChangedOutside
		}
		r.plan.LeftAlone = append(r.plan.LeftAlone, note)
	}
	return edits
}

func editsOf(changes ...patch.Change) []restore.Edit {
	edits := make([]restore.Edit, len(changes))
	for i, change := range changes {
		edits[i] = restore.Edit{Path: change.Path, Old: change.Old, New: change.New}
	}
	return edits
}
