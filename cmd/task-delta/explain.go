package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"task-delta/analysis"
	"task-delta/internal/report"
	"task-delta/internal/task"
	"task-delta/overlay/text"
)

func newExplainCommand(a *app) *cobra.Command {
	var question task.Question
	command := &cobra.Command{
		Use:   "explain [TASK]",
		Short: "Have a model explain what a task changed, or why",
		Long: fmt.Sprintf(`Have a model explain what a task changed, or why. TASK defaults to the newest task.

Without --file it gives an overview and explains up to %d files, with one request for each.
Diffs go to the model in "task-delta settings", with secrets masked. Answers are kept with the task.`, task.MaxExplainedFiles),
		Example: `  task-delta explain
  task-delta explain --file src/auth.go --why
  TASK_DELTA_EFFORT=high task-delta explain 3fa9 --regenerate`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("file") && question.Path == "" {
				return usagef("--file is empty")
			}
			question.TaskID = taskArgument(args)
			return a.explain(command.Context(), question)
		},
	}
	flags := command.Flags()
	flags.StringVar(&question.Path, "file", "", "explain only the file at `PATH`")
	flags.BoolVar(&question.Why, "why", false, "give the likely reason for the change; this also sends the task's prompt")
	flags.BoolVar(&question.Regenerate, "regenerate", false, "ask again, with the model and effort now set")
	return command
}

func (a *app) explain(ctx context.Context, question task.Question) error {
	// Reading needs no settings, and the analyst reports a mistake in them.
	worktree, err := task.Open(ctx, a.dir, task.Options{})
	if err != nil {
		return err
	}
	defer worktree.Close()
	a.tellIfInterrupted(ctx, worktree)
	analyst, live := task.ConfiguredAnalyst(), a.startPreview()
	defer live.stop()
	var parts []task.Part
	var printErr error
	audience := task.Audience{Progress: live.show, Part: func(part task.Part) {
		if parts = append(parts, part); len(part.Answer.Sections) > 0 {
			live.clearFor(func() {
				printErr = cmp.Or(printErr, report.WriteExplanation(
					a.stdout, cmp.Or(part.Path, "Overview"), report.ExplanationOf(part.Answer), reportOptions(a.stdout, report.Text)))
			})
		}
	}}
	if question.Path == "" {
		err = worktree.ExplainTask(ctx, analyst, question, audience)
	} else {
		err = explainFile(ctx, worktree, analyst, question, audience)
	}
	if live.stop(); err != nil || printErr != nil {
		return cmp.Or(err, printErr)
	}
	if lines := skippedLines(parts); len(lines) > 0 && slices.ContainsFunc(parts, func(part task.Part) bool { return len(part.Answer.Sections) > 0 }) {
		fmt.Fprintln(a.stdout, "\n"+strings.Join(lines, "\n"))
	}
	return a.reportMissing(parts)
}

func explainFile(ctx context.Context, worktree *task.Worktree, analyst *analysis.Analyst, question task.Question, audience task.Audience) error {
	paths, err := pathsFromRoot(worktree, []string{question.Path})
	if err != nil {
		return err
	}
	question.Path = paths[0]
	answer, err := worktree.Explain(ctx, analyst, question, func(soFar string) { audience.Progress(question.Path, soFar) })
	audience.Part(task.Part{Path: question.Path, Answer: answer})
	return err
}

// group is the parts that have some reason in common.
type group struct {
	reason string
	names  []string
}

// groupParts keeps the order in which reasons first appear, and leaves out the parts that have none.
func groupParts(parts []task.Part, reasonOf func(task.Part) string) (groups []group) {
	for _, part := range parts {
		reason := reasonOf(part)
		if reason == "" {
			continue
		}
		at := slices.IndexFunc(groups, func(g group) bool { return g.reason == reason })
		if at < 0 {
			at, groups = len(groups), append(groups, group{reason: reason})
		}
		groups[at].names = append(groups[at].names, cmp.Or(part.Path, "the overview"))
	}
	return groups
}

func (g group) list(most int) string {
	if len(g.names) <= most {
		return english.WordSeries(g.names, "and")
	}
	return strings.Join(g.names[:most], ", ") + " and " + report.Quantity(len(g.names)-most, "more file")
}

func skippedLines(parts []task.Part) (lines []string) {
	const mostNamed = 50
	for _, group := range groupParts(parts, func(part task.Part) string { return part.Skipped }) {
		lines = append(lines, text.Sanitize("Not sent ("+group.reason+"): "+group.list(mostNamed)))
	}
	return lines
}

// reportMissing says which parts failed, with one line for each cause, and fails if any did.
func (a *app) reportMissing(parts []task.Part) error {
	var cause string
	groups := groupParts(parts, func(part task.Part) string {
		if part.Err == nil {
			return ""
		}
		if !errors.Is(part.Err, task.ErrGaveUp) || cause == "" {
			cause = part.Err.Error()
		}
		return cause
	})
	const mostNamed = 4
	for _, group := range groups {
		a.warn(fmt.Errorf("missing %s: %s", group.list(mostNamed), group.reason))
	}
	if len(groups) > 0 {
		return exitStatus(statusFailure)
	}
	return nil
}
