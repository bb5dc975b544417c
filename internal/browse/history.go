package browse

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"task-delta/internal/history"
	"task-delta/internal/review"
	"task-delta/internal/task"
	"task-delta/overlay"
	"task-delta/patch"
)

func (s *source) Tasks(ctx context.Context, session string, limit int) ([]overlay.Task, error) {
	var tasks []history.Task
	var err error
	if s.host.Tasks != nil {
		tasks, err = s.host.Tasks(ctx)
	} else {
		tasks, err = s.worktree.Tasks(history.Query{Session: session, Limit: limit, Running: true})
	}
	rows := make([]overlay.Task, len(tasks))
	for i, t := range tasks {
		notes, _ := review.LoadNotes(s.worktree.TaskDir(t.ID)) // Its detail reports a failure.
		rows[i] = overlay.Task{
			ID: t.ID, Session: t.Session, Agent: t.Agent, Prompt: t.Prompt, Started: t.Started.UTC(),
			Files: t.FileCount, Insertions: t.Insertions, Deletions: t.Deletions, Approximate: t.Approximate,
			Reviewed: len(notes.Reviewed),
			Running:  t.Running(), Undone: t.Undone, PartlyUndone: t.PartlyUndone, Interrupted: t.Interrupted,
			Overlapping: t.Overlapping, HeadMoved: t.HeadMoved, Expired: t.Expired,
		}
	}
	return rows, err
}

func (s *source) Detail(ctx context.Context, t overlay.Task) (overlay.Detail, error) {
	recorded, err := s.changes(ctx, t)
	if err != nil {
		return overlay.Detail{}, err
	}
	detail := overlay.Detail{Files: recorded.Files, Uncovered: recorded.Uncovered, Upstream: recorded.Upstream}
	for _, step := range recorded.Steps {
		detail.Steps = append(detail.Steps, overlay.Step{
			Tool: step.Call.Tool, Label: cmp.Or(step.Call.Label, step.Call.Path),
			Shared: step.Shared, Outside: step.Outside(), Files: step.Files,
		})
	}
	if t.PartlyUndone {
		var undos []history.Undo
		undos, err = s.worktree.StandingUndos(t.ID)
		for _, undo := range undos {
			for _, path := range undo.Paths {
				detail.Undone = append(detail.Undone, path.String())
			}
		}
	}
	return detail, cmp.Or(s.addReview(t.ID, &detail), err)
}

func (s *source) FirstFiles(_ context.Context, taskID string, most int) []patch.Change {
	return s.worktree.FirstFiles(taskID, most)
}

func (s *source) changes(ctx context.Context, t overlay.Task) (history.Detail, error) {
	if !t.Running {
		return s.worktree.Detail(t.ID)
	}
	soFar, err := s.worktree.SoFar(ctx, t.ID)
	if errors.Is(err, task.ErrNotRunning) {
		// It has just settled. Its record may not be written yet, or ever, and the next listing will tell.
		soFar.Detail, _ = s.worktree.Detail(t.ID)
		err = nil
	}
	return soFar.Detail, err
}

// Total takes each file from before the first task that changed it to after the last.
// Comparing the outer trees would add what the user and other sessions did to other files.
// A file that something else changed between two of the tasks holds that too, and is marked approximate.
func (s *source) Total(ctx context.Context, taskIDs []string) ([]patch.Change, error) {
	net, recount, mixed := map[string]patch.Change{}, map[string]bool{}, map[string]bool{}
	for _, id := range taskIDs {
		detail, err := s.worktree.Detail(id)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		for _, change := range detail.Files {
			change.MovedFrom = ""
			if later, seen := net[change.Path]; seen {
				mixed[change.Path] = mixed[change.Path] || change.New.ID != later.Old.ID
				change, recount[change.Path] = patch.Change{Path: change.Path, Old: change.Old, New: later.New}, true
			}
			net[change.Path] = change
		}
	}
	var changes, uncounted []patch.Change
	for change := range maps.Values(net) {
		switch {
		case change.Old == change.New:
		case recount[change.Path]:
			uncounted = append(uncounted, change)
		default:
			changes = append(changes, change)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := patch.Count(ctx, s.worktree.Objects(), uncounted); err != nil {
		return nil, err
	}
	for _, change := range uncounted {
		change.Approximate = change.Approximate || mixed[change.Path]
		changes = append(changes, change)
	}
	slices.SortFunc(changes, func(a, b patch.Change) int { return strings.Compare(a.Path, b.Path) })
	patch.MarkMoves(changes)
	return changes, nil
}

// patience is how long comparing may take before counts are approximate or a patch is omitted.
const patience = 5 * time.Second

func (s *source) Patch(ctx context.Context, change patch.Change, contextLines int) (patch.Patch, error) {
	options := patch.Options{Context: contextLines}
	if contextLines > patch.DefaultContext {
		options.MaxBytes = 32 * patch.DefaultMaxBytes // The user asked for more of the file.
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return s.worktree.Patch(ctx, change, options)
}
