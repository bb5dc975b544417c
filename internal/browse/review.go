package browse

import (
	"cmp"
	"context"
	"slices"

	"task-delta/internal/history"
	"task-delta/internal/review"
	"task-delta/overlay"
	"task-delta/patch"
)

func (s *source) addReview(taskID string, detail *overlay.Detail) error {
	notes, err := s.worktree.Review(taskID)
	for _, path := range notes.Reviewed {
		detail.Reviewed = append(detail.Reviewed, path.String())
	}
	for _, stored := range notes.Comments {
		comment := overlay.Comment{Path: stored.String(), Text: stored.Text, Rejected: stored.Rejected()}
		for _, line := range stored.Lines {
			comment.Lines = append(comment.Lines, patch.Line{Kind: patch.LineKind(line.Marker()), Old: line.Old, New: line.New, Text: line.Text})
		}
		detail.Comments = append(detail.Comments, comment)
	}
	gate, gateErr := s.worktree.GateRecord(taskID)
	if detail.Ungated = gate.Unreviewed; gate.Plan != nil {
		detail.Planned = gate.Plan.Files
	}
	return cmp.Or(err, gateErr)
}

func (s *source) Mark(ctx context.Context, taskID string, paths []string, reviewed bool) error {
	return s.worktree.ChangeReview(ctx, taskID, func(notes *review.Notes) { notes.Mark(paths, reviewed) })
}

func (s *source) Comment(ctx context.Context, taskID string, comment overlay.Comment) error {
	stored := review.Comment{StoredPath: history.StorePath(comment.Path), Text: comment.Text}
	for _, line := range comment.Lines {
		stored.Lines = append(stored.Lines, review.Quoted{Old: line.Old, New: line.New, Text: line.Text})
	}
	undos, err := s.worktree.StandingUndos(taskID)
	if err != nil {
		return err
	}
	return s.worktree.ChangeReview(ctx, taskID, func(notes *review.Notes) {
		if at := slices.IndexFunc(notes.Comments, stored.SamePlace); at >= 0 {
			stored.RejectedBy = notes.Comments[at].RejectedBy
		}
		if comment.Rejected && !stored.Rejected() && len(undos) > 0 {
			stored.RejectedBy = undos[0].Restore
		}
		notes.Put(stored)
	})
}

func (s *source) Send(_ context.Context, taskID string) (overlay.Sent, error) {
	notes, err := s.worktree.Review(taskID)
	if err != nil {
		return overlay.Sent{}, err
	}
	return s.host.Send(taskID, notes.Message())
}
