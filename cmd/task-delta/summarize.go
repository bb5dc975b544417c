package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"task-delta/internal/history"
	"task-delta/internal/report"
	"task-delta/internal/service"
	"task-delta/internal/task"
)

type summarizeOptions struct {
	from, to string
	format   report.Format
	limits   report.Limits
	explain  bool
	prompt   string
}

func newSummarizeCommand(a *app) *cobra.Command {
	var options summarizeOptions
	command := &cobra.Command{
		Use:   "summarize",
		Short: "Report the difference between two trees",
		Long: `Report the difference between two trees. TREE is any commit, tag, branch or tree.
Between two trees nothing is written, so it works in a bare or read-only repository.
The status is 3 if a limit is exceeded, and otherwise 1 if an explanation is missing.`,
		Example: `  task-delta summarize
  task-delta summarize --from origin/main --to HEAD --format markdown >>"$GITHUB_STEP_SUMMARY"
  task-delta summarize --from origin/main --explain --prompt "$PR_TITLE"
  task-delta summarize --max-files 20 --deny '*.lock' --deny '.github/**'`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			// An unset variable in a CI script must not quietly become the default.
			for name, value := range map[string]string{"from": options.from, "to": options.to} {
				if command.Flags().Changed(name) && strings.TrimSpace(value) == "" {
					return usagef("--%s is empty", name)
				}
			}
			if options.explain && options.format == report.Patch {
				return usagef("a patch has no place for explanations; use --explain with another format")
			}
			if options.prompt != "" && !options.explain {
				a.say("--prompt is only used with --explain")
			}
			return a.summarize(command.Context(), options)
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.from, "from", "HEAD", "the older `TREE`")
	flags.StringVar(&options.to, "to", "", "the newer `TREE` (default the working tree)")
	addFormatFlag(command, &options.format)
	flags.BoolVar(&options.explain, "explain", false, fmt.Sprintf("have a model add an overview and explain up to %d files", task.MaxExplainedFiles))
	flags.StringVar(&options.prompt, "prompt", "", "tell the model, for its overview, the `TEXT` that asked for the change")
	flags.Var(&options.limits.MaxFiles, "max-files", "fail if more than `N` files changed")
	flags.Var(&options.limits.MaxLines, "max-lines", "fail if more than `N` lines were inserted and deleted")
	flags.Var(&options.limits.Deny, "deny", "fail if a path matching `GLOB` changed; may be repeated")
	return command
}

func addFormatFlag(command *cobra.Command, format *report.Format) {
	command.Flags().Var(format, "format", "print as `FORMAT`: text, json, markdown or patch")
	_ = command.RegisterFlagCompletionFunc("format",
		cobra.FixedCompletions([]string{"text", "json", "markdown", "patch"}, cobra.ShellCompDirectiveNoFileComp))
}

func (a *app) summarize(ctx context.Context, options summarizeOptions) error {
	worktree, err := a.open(ctx, service.IfRunning)
	if err != nil {
		return err
	}
	defer worktree.Close()
	done := a.progress("Comparing")
	compare := worktree.Summarize
	if options.format == report.Patch && options.limits.MaxLines == (report.Limit{}) {
		compare = worktree.Compare // nothing needs the line counts
	}
	summary, err := compare(ctx, options.from, options.to)
	if done(); err != nil {
		return err
	}
	delta := report.Delta{From: summary.From, To: summary.To, Detail: history.Detail{Files: summary.Files, Uncovered: summary.Uncovered}}
	delta.Exceeded = options.limits.Check(delta)
	var parts []task.Part
	if options.explain {
		parts = a.addExplanations(ctx, worktree, summary, options.prompt, &delta)
	}
	if err := report.Write(ctx, a.stdout, worktree.Objects(), delta, reportOptions(a.stdout, options.format)); err != nil {
		return err
	}
	missing := a.reportMissing(parts)
	for _, line := range delta.Exceeded {
		a.say("%s", line)
	}
	if len(delta.Exceeded) > 0 {
		return exitStatus(statusLimit)
	}
	return missing
}

// addExplanations puts the model's answers into the delta, and a note in the place of each that is missing.
func (a *app) addExplanations(ctx context.Context, worktree *task.Worktree, summary task.Summary, prompt string, delta *report.Delta) (parts []task.Part) {
	live := a.startPreview()
	defer live.stop()
	audience := task.Audience{Progress: live.show, Part: func(part task.Part) { parts = append(parts, part) }}
	if err := worktree.ExplainSummary(ctx, task.ConfiguredAnalyst(), summary, prompt, audience); err != nil && len(parts) == 0 {
		parts = []task.Part{{Err: err}}
	}
	delta.Explanations = map[string]*report.Explanation{}
	for _, part := range parts {
		explanation := report.ExplanationOf(part.Answer)
		if part.Err != nil && !part.Answer.CutOff {
			explanation = &report.Explanation{Notes: []string{"Missing: " + part.Err.Error() + "."}}
		}
		if part.Path == "" {
			explanation.Notes = append(explanation.Notes, skippedLines(parts)...)
			delta.Overview = explanation
		} else if part.Skipped == "" {
			delta.Explanations[part.Path] = explanation
		}
	}
	return parts
}
