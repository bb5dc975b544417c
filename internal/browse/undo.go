package browse

import (
	"context"
	"fmt"
	"strings"

	"task-delta/internal/report"
	"task-delta/internal/task"
	"task-delta/overlay"
	"task-delta/overlay/text"
	"task-delta/patch"
)

// mostPreviewed is how many of a plan's files show their lines. All are listed.
const mostPreviewed = 50

func (s *source) CheckInterrupted(ctx context.Context) error { return s.worktree.CheckInterrupted(ctx) }

func (s *source) PlanUndo(ctx context.Context, target overlay.Target) (overlay.UndoPlan, error) {
	found, err := s.worktree.Find(target.TaskID)
	if err != nil {
		return overlay.UndoPlan{}, err
	}
	plan, err := s.worktree.PlanUndo(ctx, task.Undo{Task: found, Paths: target.Paths, Hunk: target.Hunk})
	if err != nil {
		return overlay.UndoPlan{}, err
	}
	part := ""
	if target.Hunk != nil {
		part = "one hunk of "
	} else if len(target.Paths) > 0 {
		part = "one file of "
	}
	return s.preview(ctx, plan, "Undo "+part, "Undone")
}

func (s *source) PlanRedo(ctx context.Context, taskID string) (overlay.UndoPlan, error) {
	plan, err := s.worktree.PlanRedo(ctx, taskID)
	if err != nil {
		return overlay.UndoPlan{}, err
	}
	return s.preview(ctx, plan, "Redo ", "Redone")
}

func (s *source) preview(ctx context.Context, plan *task.Plan, verb, done string) (overlay.UndoPlan, error) {
	size := "no file needs to change"
	if len(plan.Files) > 0 {
		size = report.Sum(plan.Changes()).String()
	}
	shown := overlay.UndoPlan{Title: verb + subject(plan) + ": " + size, Refusal: plan.Refusal()}
	outcome := []string{done + ": " + size + "."}
	for i, file := range plan.Files {
		planned := overlay.UndoFile{Path: file.Path, Action: action(file), Conflict: file.Conflict, Note: file.Note()}
		if i < mostPreviewed {
			var err error
			if planned.Patch, err = s.Patch(ctx, file.Change, patch.DefaultContext); err != nil {
				return overlay.UndoPlan{}, err
			}
		}
		if shown.Files = append(shown.Files, planned); file.Backup != "" {
			shown.Forcing = "Forcing first saves each such file as PATH.undo-conflict-TIME."
			outcome = append(outcome, fmt.Sprintf("Your version is saved as %s.", text.Sanitize(file.Backup)))
		}
	}
	for _, note := range plan.LeftAlone {
		shown.Notes = append(shown.Notes, fmt.Sprintf("Left alone: %s (%s).", text.Sanitize(note.Path), note.Reason))
	}
	for _, warning := range plan.Warnings {
		shown.Notes = append(shown.Notes, "Note: "+warning+".")
	}
	if len(plan.Files) > mostPreviewed {
		shown.Notes = append(shown.Notes, fmt.Sprintf("Lines are shown for the first %d files only.", mostPreviewed))
	}
	shown.Apply = func(ctx context.Context, force bool) (string, error) {
		return strings.Join(outcome, "\n"), s.worktree.Apply(ctx, plan, force)
	}
	return shown, nil
}

func subject(plan *task.Plan) string {
	const promptWidth = 50
	switch {
	case len(plan.Tasks) != 1:
		return report.Quantity(len(plan.Tasks), "task")
	case plan.Tasks[0].Prompt == "":
		return "task " + plan.Tasks[0].ID
	default:
		return "“" + text.Clip(text.OneLine(plan.Tasks[0].Prompt), promptWidth) + "”"
	}
}

func action(file task.PlannedFile) string {
	switch {
	case file.Conflict != "":
		return "conflict"
	case file.Merged:
		return "merge"
	case file.Status() == patch.Added:
		return "create"
	case file.Status() == patch.Deleted:
		return "delete"
	default:
		return "restore"
	}
}
