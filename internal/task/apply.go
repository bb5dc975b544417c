package task

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"task-delta/internal/history"
	"task-delta/snapshot/restore"
)

// ErrInterrupted says that an undo or redo stopped half-way. No other can be made until
// a plan from [Worktree.PlanRecovery] has been applied.
var ErrInterrupted = restore.ErrInterrupted

func withRecovery(err error) error {
	if errors.Is(err, ErrInterrupted) {
		return fmt.Errorf(`%w; finish it with "task-delta undo --continue", or roll it back with "task-delta undo --abort"`, err)
	}
	return err
}

// Apply carries a plan out, and records it. Unless forced, it refuses a plan that has a [Plan.Refusal].
// If it fails, every file is as it was, or else the error is [ErrInterrupted].
func (w *Worktree) Apply(ctx context.Context, plan *Plan, force bool) error {
	if refusal := plan.Refusal(); refusal != "" && !force {
		return fmt.Errorf("%s; nothing was changed", refusal)
	}
	return withRecovery(w.besideRunning(ctx, func() error { return w.apply(ctx, restore.New(w.repo, nil), plan) }))
}

func (w *Worktree) apply(ctx context.Context, restorer *restore.Restorer, plan *Plan) error {
	commit := func(record *restore.Record) error {
		entry := plan.entry
		entry.Restore = record.ID
		return w.history.AddUndo(context.WithoutCancel(ctx), entry)
	}
	switch {
	case plan.rollBack:
		return restorer.Recover(ctx, plan.restore, plan.journal, nil)
	case plan.journal != nil:
		return restorer.Recover(ctx, plan.restore, plan.journal, commit)
	}
	label, err := json.Marshal(plan.entry.Record())
	if err != nil {
		return err
	}
	return restorer.Apply(ctx, plan.restore, label, commit)
}

// CheckInterrupted returns [ErrInterrupted], with the way out, if an undo or redo was killed half-way.
// It costs one stat when none was.
func (w *Worktree) CheckInterrupted(ctx context.Context) error {
	journal, err := w.interrupted(ctx)
	if journal != nil {
		return withRecovery(ErrInterrupted)
	}
	return err
}

func (w *Worktree) interrupted(ctx context.Context) (*restore.Record, error) {
	restorer := restore.New(w.repo, nil)
	journal, err := restorer.Interrupted()
	if journal == nil {
		return nil, err
	}
	logged := false
	err = w.history.Records(func(record history.Record) bool {
		undo, isUndo := record.Undo()
		logged = isUndo && undo.Restore == journal.ID
		return !isUndo
	})
	if err != nil || !logged {
		return journal, err
	}
	// Only the removal of the journal was left to do.
	return nil, restorer.Recover(ctx, &restore.Plan{}, journal, nil)
}

// PlanRecovery plans finishing an interrupted undo or redo, or else rolling it back.
func (w *Worktree) PlanRecovery(ctx context.Context, finish bool) (*Plan, error) {
	journal, err := w.interrupted(ctx)
	if err != nil {
		return nil, err
	} else if journal == nil {
		return nil, errors.New("no undo or redo was interrupted here")
	}
	plan := &Plan{entry: entryOf(journal), journal: journal, rollBack: !finish}
	if plan.Tasks, err = w.Tasks(history.Query{IDs: tasksOf(journal)}); err != nil {
		return nil, err
	}
	if finish {
		return w.workOutPlan(ctx, plan, journal.Forward())
	}
	return w.workOutPlan(ctx, plan, journal.Backward())
}

// entryOf returns the log entry with which a restore was labelled.
func entryOf(record *restore.Record) history.Undo {
	var label history.Record
	_ = json.Unmarshal(record.Label, &label) // without one, the files can still be moved
	entry, _ := label.Undo()
	return entry
}

// tasksOf returns the IDs of the tasks that a restore moved across.
func tasksOf(record *restore.Record) []string {
	return slices.AppendSeq([]string{}, maps.Keys(entryOf(record).After))
}
