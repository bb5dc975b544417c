package pi

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"task-delta/internal/history"
	"task-delta/internal/task"
	"task-delta/settings"
)

const (
	answerYes    = "Yes"
	answerNo     = "No"
	answerAlways = "Always"
	answerNever  = "Never"
)

// followTree moves the files with the conversation.
func (s *session) followTree(ctx context.Context, event struct{ From, To string }) (any, error) {
	var talk conversation
	if err := s.pi.ask(ctx, "entries", nil, &talk); err != nil {
		return nil, err
	}
	for _, data := range talk.leftBehind(event.To) {
		s.appendEntry(summaryEntry, data)
	}
	if at := s.state().FilesAt; at != nil {
		event.From = *at
	}
	if s.Mode == modeTUI {
		s.pi.tell("widget", nil)
	}
	moved, err := s.moveFiles(ctx, talk, talk.journey(event.From, event.To))
	s.keep(func(state *kept) {
		if state.FilesAt = &event.From; moved {
			state.FilesAt = nil
		}
	})
	if err != nil {
		// Pi clears its notices once it has navigated, but not its widgets.
		s.showMoved(movement{Problem: "The files were not moved: " + err.Error()})
	}
	return nil, nil
}

// moveFiles reports whether the files now match the journey's end.
func (s *session) moveFiles(ctx context.Context, talk conversation, journey []leg) (bool, error) {
	preferences, _ := settings.Load() // A mistake in the file leaves the default, which asks.
	switch {
	case len(journey) == 0:
		return true, nil
	case preferences.TreeRestore == settings.TreeRestoreNever:
		return false, nil
	}
	worktree, err := s.open(ctx)
	if err != nil {
		return false, err
	}
	moves, err := movesOf(worktree, talk, journey)
	if err != nil || len(moves) == 0 {
		return err == nil, err
	}
	plan, err := worktree.PlanMoves(ctx, moves)
	if err != nil {
		return false, err
	}
	if len(plan.Files) == 0 {
		// There is nothing to ask about, but the log must learn which tasks stand.
		err = worktree.Apply(ctx, plan, true)
		return err == nil, err
	}

	if preferences.TreeRestore != settings.TreeRestoreAlways || plan.HeadMoved {
		answer, err := s.confirm(ctx, "Move the files too?", plan, answerYes, answerNo, answerAlways, answerNever)
		if err == nil && (answer == answerAlways || answer == answerNever) {
			err = saveSetting("tree_restore", answer)
		}
		if err != nil || answer != answerYes && answer != answerAlways {
			return false, err
		}
	}
	if err := worktree.Apply(ctx, plan, true); err != nil {
		return false, err
	}
	s.showMoved(movementOf("Files moved", plan))
	return true, nil
}

func saveSetting(key, value string) error {
	path, err := settings.Path()
	if err != nil {
		return err
	}
	return settings.Save(path, settings.Change{Key: key, Value: value})
}

func movesOf(worktree *task.Worktree, talk conversation, journey []leg) ([]task.Move, error) {
	var ids []string
	for _, leg := range journey {
		ids = append(ids, leg.task)
	}
	tasks, err := worktree.Tasks(history.Query{IDs: ids})
	if err != nil {
		return nil, err
	}
	var moves []task.Move
	for _, leg := range journey {
		found := slices.IndexFunc(tasks, func(t history.Task) bool { return t.ID == leg.task })
		if found < 0 || tasks[found].Expired {
			if talk.summarized(leg.task) {
				return nil, fmt.Errorf("task %s is no longer in this worktree's history", leg.task)
			}
			continue // It changed nothing.
		}
		detail, err := worktree.Detail(leg.task)
		if err != nil {
			return nil, err
		}
		move, whole := task.Move{Task: tasks[found], Reverse: leg.back}, true
		for i, step := range detail.Steps {
			if slices.Contains(leg.results, talk.resultOf(step)) {
				move.Steps = append(move.Steps, i)
			} else if !step.Outside() {
				whole = false
			}
		}
		if len(move.Steps) == 0 {
			continue
		}
		if whole {
			move.Steps = nil
		}
		moves = append(moves, move)
	}
	return moves, nil
}

func (s *session) undoTask(ctx context.Context, c command) (any, error) {
	return nil, s.moveTask(ctx, c, direction{"Undo", "undid", "Undone", undoEntry}, func(worktree *task.Worktree, tasks []history.Task) (history.Task, *task.Plan, error) {
		newest := slices.IndexFunc(tasks, func(t history.Task) bool { return !t.Undone && !t.Running() })
		if newest < 0 {
			return history.Task{}, nil, errors.New("this branch has no task to undo")
		}
		plan, err := worktree.PlanUndo(ctx, task.Undo{Task: tasks[newest]})
		return tasks[newest], plan, err
	})
}

func (s *session) redoTask(ctx context.Context, c command) (any, error) {
	return nil, s.moveTask(ctx, c, direction{"Redo", "redid", "Redone", redoEntry}, func(worktree *task.Worktree, tasks []history.Task) (history.Task, *task.Plan, error) {
		undone := func(t history.Task) bool { return t.Undone || t.PartlyUndone }
		last := slices.IndexFunc(tasks, undone)
		if last < 0 {
			return history.Task{}, nil, errors.New("this branch has no undone task to redo")
		}
		// Repeated undos walk back, so the last of them took the oldest task of the run.
		for last+1 < len(tasks) && undone(tasks[last+1]) {
			last++
		}
		plan, err := worktree.PlanRedo(ctx, tasks[last].ID)
		return tasks[last], plan, err
	})
}

// direction is the words and the entry of an undo or a redo.
type direction struct{ verb, pastTense, done, entry string }

// moveTask changes the files and not the conversation, so it offers the user a note for the agent.
func (s *session) moveTask(ctx context.Context, c command, way direction, choose func(*task.Worktree, []history.Task) (history.Task, *task.Plan, error)) error {
	if !c.Idle {
		return errors.New("the agent is still working; wait for it, or press Escape first")
	}
	worktree, err := s.open(ctx)
	if err != nil {
		return err
	}
	if _, err := s.awaitRecords(ctx, struct{}{}); err != nil {
		return err
	}
	tasks, err := s.branchTasks(ctx, 0)
	if err != nil {
		return err
	}
	chosen, plan, err := choose(worktree, tasks)
	if err != nil {
		return err
	}
	question := fmt.Sprintf(`%s the changes of "%s"?`, way.verb, label(chosen.Prompt))
	if answer, err := s.confirm(ctx, question, plan, answerYes, answerNo); err != nil || answer != answerYes {
		return err
	}
	if err := worktree.Apply(ctx, plan, true); err != nil {
		return err
	}
	s.appendEntry(way.entry, summary{Version: entryVersion, Task: chosen.ID})
	moved := movementOf(way.done, plan)
	s.showMoved(moved)
	if len(plan.Files) > 0 {
		s.pi.tell("compose", fmt.Sprintf(`I %s your file changes for "%s" (%s). Read those files again before you edit them.`, way.pastTense, label(chosen.Prompt), moved.names()))
	}
	return nil
}
