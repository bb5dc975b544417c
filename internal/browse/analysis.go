package browse

import (
	"context"

	"task-delta/analysis"
	"task-delta/internal/task"
	"task-delta/overlay"
)

func (s *source) analyst() *analysis.Analyst {
	if s.host.Analyst != nil {
		return s.host.Analyst
	}
	return task.ConfiguredAnalyst()
}

func (s *source) Model(ctx context.Context) (name, effort string) {
	model, _ := s.analyst().Model(ctx) // A request says what is wrong.
	if model.Name == "" {
		return "", ""
	}
	return model.Name, model.Effort.String()
}

func (s *source) Analyse(ctx context.Context, question overlay.Question, progress func(string)) (overlay.Answer, error) {
	answer, err := s.worktree.Explain(ctx, s.analyst(), task.Question(question), progress)
	if err != nil && !answer.CutOff {
		return overlay.Answer{}, err
	}
	return overlay.Answer{Text: answer.Markdown(), Model: answer.Model, Effort: answer.Effort.String(), CutOff: answer.CutOff}, nil
}
