package task

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"task-delta/internal/history"
	"task-delta/patch"
	"task-delta/snapshot/restore"
	"task-delta/snapshot/store"
)

// Undo says what to take back.
type Undo struct {
	Task history.Task
	// Paths, if any, are the only files or folders to take back, from the root.
	Paths []string
	// Hunk, if set, is the only part to take back of the one file in Paths.
	Hunk *patch.Hunk
	// Outside also takes back what was changed outside tool calls. Naming a file
	// that was changed in no other way asks for that too.
	Outside bool
}

// PlanUndo plans taking back a task, some of its files, or one hunk.
func (w *Worktree) PlanUndo(ctx context.Context, undo Undo) (*Plan, error) {
	if err := w.CheckInterrupted(ctx); err != nil {
		return nil, err
	}
	detail, err := w.undoableDetail(undo.Task)
	if err != nil {
		return nil, err
	}
	done, err := w.undoneFiles(undo.Task)
	if err != nil {
		return nil, err
	}
	files, err := undo.choose(detail.Files, done)
	if err != nil {
		return nil, err
	}
	route := newRoute()
	route.pass(undo.Task, detail)
	if undo.Hunk != nil {
		route.request.Edits, err = w.hunkEdits(ctx, files, *undo.Hunk)
	} else {
		route.request.Edits = restore.Reversed(route.ownEdits(detail, files, undo.asksForOutside(detail)))
	}
	if err != nil {
		return nil, err
	}
	if len(undo.Paths) == 0 {
		for _, uncovered := range detail.Uncovered {
			route.plan.LeftAlone = append(route.plan.LeftAlone, restore.Note{Path: uncovered.Path, Reason: "not covered: " + uncovered.Reason})
		}
	}
	plan, err := w.workOutPlan(ctx, route.plan, route.request)
	if err != nil {
		return nil, err
	}
	if undo.Hunk != nil && !slices.ContainsFunc(plan.Files, func(file PlannedFile) bool { return file.New == restore.OnDisk(files[0].Old) }) {
		files = nil
	}
	plan.noteExtent(undo, files, done, len(detail.Files))
	return plan, nil
}

// noteExtent says in the plan's log entry how much of the task is undone once these files are too.
func (p *Plan) noteExtent(undo Undo, files []patch.Change, done map[string]bool, total int) {
	skipped := map[string]bool{}
	for _, note := range p.restore.LeftAlone {
		skipped[note.Path] = true
	}
	for _, change := range files {
		if !skipped[change.Path] {
			done[change.Path] = true
			p.entry.Paths = append(p.entry.Paths, history.StorePath(change.Path))
		}
	}
	p.entry.Whole, p.entry.After[undo.Task.ID] = len(undo.Paths) == 0, history.PartlyUndone
	if len(done) == total || undo.Task.Undone {
		p.entry.Paths, p.entry.After[undo.Task.ID] = nil, history.FullyUndone
	}
}

// undoneFiles returns the files of a partly undone task that have been taken back in full.
func (w *Worktree) undoneFiles(task history.Task) (map[string]bool, error) {
	done := map[string]bool{}
	if !task.PartlyUndone {
		return done, nil
	}
	undos, err := w.StandingUndos(task.ID)
	for _, undo := range undos {
		for _, file := range undo.Paths {
			done[file.String()] = true
		}
	}
	return done, err
}

// choose returns the files that are named, or else those that have not been taken back yet.
func (u Undo) choose(files []patch.Change, done map[string]bool) (chosen []patch.Change, err error) {
	matched := map[string]bool{}
	for _, name := range u.Paths {
		matched[name] = false
	}
	for _, change := range files {
		wanted := len(u.Paths) == 0 && (!done[change.Path] || u.Outside)
		for name, above := change.Path, ""; name != above && len(u.Paths) > 0; name, above = path.Dir(name), name {
			if _, named := matched[name]; named {
				wanted, matched[name] = true, true
			}
		}
		if wanted {
			chosen = append(chosen, change)
		}
	}
	for _, name := range u.Paths {
		if !matched[name] {
			return nil, fmt.Errorf(`task %s did not change %q; "task-delta show %[1]s" lists what it did`, u.Task.ID, name)
		}
	}
	return chosen, nil
}

func (u Undo) asksForOutside(detail history.Detail) func(path string) bool {
	asked := map[string]bool{}
	for _, name := range u.Paths {
		asked[name] = true
	}
	for _, step := range detail.Steps {
		for _, change := range step.Files {
			if !step.Outside() {
				delete(asked, change.Path)
			}
		}
	}
	return func(path string) bool { return u.Outside || asked[path] }
}

// hunkEdits returns the edit from a file as the task left it to the same without one hunk.
func (w *Worktree) hunkEdits(ctx context.Context, files []patch.Change, hunk patch.Hunk) ([]restore.Edit, error) {
	if len(files) != 1 || files[0].Status() != patch.Modified || files[0].New.Perm == 0 {
		return nil, errors.New("only a modified text file can be undone by the hunk; undo the whole file")
	}
	change := files[0]
	texts, err := patch.ReadTexts(ctx, w.repo, change.Old.OnDisk(), change.New.OnDisk())
	var text []byte
	if err == nil {
		text, err = hunk.Revert(texts[0], texts[1])
	}
	if err != nil {
		return nil, fmt.Errorf("%w; undo the whole file", err)
	}
	reverted := store.File{Mode: change.New.Mode, Perm: change.New.Perm}
	reverted.ID, err = w.repo.WriteBlob(text)
	return []restore.Edit{{Path: change.Path, Old: change.New, New: reverted}}, err
}
