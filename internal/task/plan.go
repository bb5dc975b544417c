package task

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"task-delta/internal/history"
	"task-delta/internal/report"
	"task-delta/patch"
	"task-delta/snapshot/restore"
	"task-delta/snapshot/store"
)

// Plan is what an undo or redo will do. Making one changes no file. None of its text is sanitised.
type Plan struct {
	// Tasks are those that it takes back or brings back.
	Tasks []history.Task
	// Files are sorted by path.
	Files     []PlannedFile
	LeftAlone []restore.Note
	Warnings  []string
	// HeadMoved is set if HEAD moved during one of the tasks.
	HeadMoved bool

	restore *restore.Plan
	entry   history.Undo
	// journal is set in a plan that recovers from an interruption.
	journal  *restore.Record
	rollBack bool
}

// PlannedFile goes from what is on disk to what will be. [Worktree.Patch] gives its hunks.
type PlannedFile struct {
	patch.Change
	// Merged is set when the result keeps changes that were made since.
	Merged bool
	// Conflict says why later work is in the way, and Backup where forcing the plan saves it.
	// A file that has been deleted since has a conflict and no backup.
	Conflict, Backup string
}

// Changes returns the change to each file.
func (p *Plan) Changes() []patch.Change {
	changes := make([]patch.Change, len(p.Files))
	for i, file := range p.Files {
		changes[i] = file.Change
	}
	return changes
}

// Refusal says why the plan is applied only if forced, and is empty if it need not be.
func (p *Plan) Refusal() string {
	conflicts := 0
	for _, file := range p.Files {
		conflicts += min(len(file.Conflict), 1)
	}
	const moved = "HEAD moved during the task, so not all of these changes are the agent's"
	switch inTheWay := "later work is in the way in " + report.Quantity(conflicts, "file"); {
	case conflicts > 0 && p.HeadMoved:
		return inTheWay + ", and " + moved
	case conflicts > 0:
		return inTheWay
	case p.HeadMoved && len(p.Files) > 0:
		return moved
	}
	return ""
}

// workOutPlan fills in a plan's files, from a snapshot of this moment.
func (w *Worktree) workOutPlan(ctx context.Context, plan *Plan, request restore.Request) (*Plan, error) {
	release, err := w.holdObjects(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	if request.Now, err = w.capture(ctx); err != nil {
		return nil, err
	}
	request.Merge = w.merge
	if plan.restore, err = restore.NewPlan(ctx, w.repo, request); err != nil {
		return nil, explainLoss(err)
	}
	changes := make([]patch.Change, len(plan.restore.Changes))
	for i, change := range plan.restore.Changes {
		changes[i] = patch.Change{Path: change.Path, Old: change.Old, New: change.New}
	}
	counting, cancel := context.WithTimeout(ctx, countingBudget)
	defer cancel()
	if err := patch.Count(counting, w.repo, changes); err != nil {
		return nil, explainLoss(err)
	}
	for i, change := range plan.restore.Changes {
		plan.Files = append(plan.Files, PlannedFile{changes[i], change.Merged, change.Conflict, change.Backup})
	}
	plan.LeftAlone = slices.Concat(plan.restore.LeftAlone, plan.LeftAlone)
	return plan, nil
}

func explainLoss(err error) error {
	if store.IsLoss(err) {
		return fmt.Errorf("content that this needs is lost, so no file was changed: %w", err)
	}
	return err
}

func (w *Worktree) merge(ctx context.Context, base, ours, theirs store.ID) (merged store.ID, conflict string, err error) {
	texts, err := patch.ReadTexts(ctx, w.repo, base, ours, theirs)
	var text []byte
	if err == nil {
		text, err = patch.Merge(ctx, texts[0], texts[1], texts[2])
	}
	if errors.Is(err, patch.ErrConflict) || errors.Is(err, patch.ErrUnmergeable) {
		return store.ID{}, err.Error(), nil
	} else if err != nil {
		return store.ID{}, "", err
	}
	merged, err = w.repo.WriteBlob(text)
	return merged, "", err
}
