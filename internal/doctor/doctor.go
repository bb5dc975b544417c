// Package doctor checks all that task-delta depends on, and says how to mend what is wrong.
// It makes no network request.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"task-delta/internal/report"
	"task-delta/internal/task"
	"task-delta/settings"
	"task-delta/snapshot/store"
)

// Verdict says whether a finding calls for action.
type Verdict string

// A note is about something optional or past. A problem keeps something from working now.
const (
	OK      Verdict = "ok"
	Note    Verdict = "note"
	Problem Verdict = "problem"
)

// Finding is the result of one check. Its text is not sanitised.
type Finding struct {
	Verdict       Verdict
	Subject, Text string
}

type examination struct{ findings []Finding }

func (e *examination) add(verdict Verdict, subject, format string, args ...any) {
	e.findings = append(e.findings, Finding{verdict, subject, fmt.Sprintf(format, args...)})
}

// failed adds an error, if there is one, as a problem. Errors name their own cure.
func (e *examination) failed(subject string, err error) bool {
	if err != nil {
		e.add(Problem, subject, "%v", err)
	}
	return err != nil
}

// Examine runs every check for a user who works in dir.
func Examine(ctx context.Context, dir string) []Finding {
	var e examination
	preferences, mistake := settings.Load()
	project := dir
	if e.git(ctx) {
		if worktree := e.open(ctx, dir, preferences); worktree != nil {
			defer worktree.Close()
			e.repository(ctx, worktree)
			e.store(ctx, worktree)
			e.service(ctx, worktree)
			if worktree.Root() != "" {
				project = worktree.Root()
			}
		}
	}
	if !e.failed("Settings", mistake) {
		e.model(ctx)
	}
	e.agents(project)
	e.hookFailures()
	return e.findings
}

func (e *examination) git(ctx context.Context) (usable bool) {
	version, err := store.GitVersion(ctx)
	if e.failed("Git", err) {
		return false
	}
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil || slices.Compare([]int{major, minor}, []int{2, 39}) < 0 {
		e.add(Problem, "Git", "%s is too old; install Git 2.39 or later", version)
		return false
	}
	e.add(OK, "Git", "%s", version)
	return true
}

func (e *examination) open(ctx context.Context, dir string, preferences settings.Settings) *task.Worktree {
	worktree, err := task.Open(ctx, dir, task.Options{Settings: preferences})
	if errors.Is(err, store.ErrNotRepository) {
		e.add(Note, "Repository", "%v", err)
	} else {
		e.failed("Repository", err)
	}
	return worktree
}

func (e *examination) repository(ctx context.Context, worktree *task.Worktree) {
	current, err := worktree.Probe(ctx)
	if e.failed("Repository", err) {
		return
	}
	e.add(OK, "Repository", "%s", worktree.Root())
	const mostNamed = 5
	for _, uncovered := range current.Uncovered[:min(len(current.Uncovered), mostNamed)] {
		e.add(Note, "Repository", "not covered: %s (%s)", uncovered.Path, uncovered.Reason)
	}
	if more := len(current.Uncovered) - mostNamed; more > 0 {
		e.add(Note, "Repository", `%d more are not covered; "task-delta snapshot" lists them`, more)
	}
}

func (e *examination) store(ctx context.Context, worktree *task.Worktree) {
	health, err := worktree.Health(ctx)
	if e.failed("Store", err) {
		return
	}
	contents := report.Quantity(health.Tasks, "task")
	if health.Expired > 0 {
		contents += fmt.Sprintf(" (%d expired)", health.Expired)
	}
	e.add(OK, "Store", "%s, %s in %s", contents, humanize.IBytes(uint64(health.Bytes)), worktree.Dir())
	for _, problem := range health.Problems {
		e.add(Problem, "Store", "%s", problem)
	}
	e.failed("Store", worktree.CheckInterrupted(ctx))
}

func (e *examination) service(ctx context.Context, worktree *task.Worktree) {
	switch status := worktree.ServiceStatus(ctx); {
	case status.Stuck:
		e.add(Problem, "Service", `%s, which slows every snapshot; kill this worktree's "task-delta service run" process`, status)
	case status.PID != 0 && status.Reason != "":
		e.add(Note, "Service", `%s; "task-delta service stop" lets a new one try again`, status)
	default:
		e.add(OK, "Service", "%s", status)
	}
}

func (e *examination) model(ctx context.Context) {
	if model, err := task.ConfiguredAnalyst().Model(ctx); err != nil {
		e.add(Note, "Model", "explanations outside Pi are not set up: %v", err)
	} else {
		e.add(OK, "Model", "%s (no request was made)", model.Name)
	}
}
