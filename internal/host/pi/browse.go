package pi

import (
	"context"

	"task-delta/analysis"
	"task-delta/internal/browse"
	"task-delta/internal/history"
	"task-delta/overlay"
	"task-delta/settings"
)

// browse opens the overlay on the tasks of the active branch.
func (s *session) browse(ctx context.Context, _ command) (any, error) {
	worktree, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	if !s.browsing.CompareAndSwap(false, true) {
		return nil, nil // F6 came again before Pi had given the overlay the keys.
	}
	defer s.browsing.Store(false)
	limits, _ := settings.Load() // The session's start reported any mistake.
	return nil, s.show(ctx, overlay.NewBrowser(browse.Options(worktree, browse.Host{
		Analyst: analysis.New(provider{s}, limits),
		Tasks:   func(ctx context.Context) ([]history.Task, error) { return s.branchTasks(ctx, overlay.MaxTasks) },
		Send: func(_, message string) (overlay.Sent, error) {
			s.pi.tell("compose", message)
			return overlay.Sent{Close: true}, nil
		},
	})))
}

// branchTasks returns the active branch's tasks, newest first: at most limit of them, unless that is zero.
func (s *session) branchTasks(ctx context.Context, limit int) ([]history.Task, error) {
	worktree, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	var own []entry
	if err := s.pi.ask(ctx, "branch", nil, &own); err != nil {
		return nil, err
	}
	var ids []string
	for _, e := range own {
		if id := e.task(); id != "" {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	return worktree.Tasks(history.Query{IDs: ids, Limit: limit, Running: true})
}
