package task_test

import (
	"context"
	"errors"
	"net/http"
	"testing"

	"task-delta/internal/modeltest"
	"task-delta/internal/task"
)

func TestACancelledAnswerIsNotCachedButTheEffortIsRemembered(t *testing.T) {
	server := modeltest.Start(t, func(c *modeltest.Call) {
		if c.Fields["reasoning_effort"] != nil {
			c.Refuse(http.StatusBadRequest, "unknown parameter reasoning_effort")
			return
		}
		modeltest.Oblige(c)
	})
	t.Setenv("OPENAI_BASE_URL", server.URL)
	t.Setenv("TASK_DELTA_MODEL", "small")
	t.Setenv("TASK_DELTA_EFFORT", "high")
	a := newAgent(t)
	a.start("")
	a.Write("notes", "new\n")
	question := task.Question{TaskID: a.settle().Task.ID, Path: "notes"}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := a.Explain(ctx, task.ConfiguredAnalyst(), question, func(string) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	answer, err := a.Explain(t.Context(), task.ConfiguredAnalyst(), question, nil)
	a.check(err)
	if calls := len(server.Calls()); calls != 3 || answer.Effort.String() != "default" {
		t.Errorf("%d requests gave effort %s; want a refused, a cancelled and an answered one, at the default", calls, answer.Effort)
	}
}
