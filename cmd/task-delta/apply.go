package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"task-delta/internal/history"
	"task-delta/internal/report"
	"task-delta/internal/task"
	"task-delta/overlay/text"
)

// applyOptions are the flags that undo and redo share.
type applyOptions struct{ dryRun, yes, force bool }

func (o *applyOptions) addFlags(command *cobra.Command) {
	command.Flags().BoolVarP(&o.dryRun, "dry-run", "n", false, "show the plan and change nothing")
	command.Flags().BoolVarP(&o.yes, "yes", "y", false, "do not ask first")
	command.Flags().BoolVarP(&o.force, "force", "f", false, "go on in spite of conflicts, saving each such file as PATH.undo-conflict-TIME, or of a move of HEAD")
}

// verbs head a plan before and after it is applied.
type verbs struct{ planned, done string }

// planAndApply shows a plan, asks on a terminal, and applies it.
func (a *app) planAndApply(ctx context.Context, worktree *task.Worktree, verb verbs, options applyOptions, makePlan func() (*task.Plan, error)) (*task.Plan, error) {
	done := a.progress("Planning")
	plan, err := makePlan()
	if done(); err != nil {
		return nil, err
	}
	refused := plan.Refusal() != "" && !options.force
	asks := !options.yes && isTerminal(a.stdin) && len(plan.Files) > 0
	switch {
	case refused:
		return nil, errors.Join(printPlan(a.stdout, verb.planned, plan, ""), refusal(plan))
	case options.dryRun:
		defer a.say("this is a dry run; nothing was changed")
		return plan, printPlan(a.stdout, verb.planned, plan, "will be saved")
	case asks:
		if err := printPlan(a.stderr, verb.planned, plan, "will be saved"); err != nil {
			return nil, err
		}
		if !a.agreed("Change these files?") {
			return nil, errors.New("nothing was changed")
		}
	}

	// A signal now rolls the files back, in place of leaving them half done.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	done = a.progress("Writing")
	err = worktree.Apply(ctx, plan, options.force)
	if done(); err != nil {
		return nil, err
	}
	if asks {
		_, err = fmt.Fprintf(a.stdout, "%s %s: %s\n", verb.done, subject(plan), report.Sum(plan.Changes()))
		return plan, err
	}
	return plan, printPlan(a.stdout, verb.done, plan, "saved")
}

func (a *app) agreed(question string) bool {
	fmt.Fprint(a.stderr, question, " [y/N] ")
	answer, _ := bufio.NewReader(a.stdin).ReadString('\n')
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}

func refusal(plan *task.Plan) error {
	const mostNamed = 5
	var names []string
	for _, file := range plan.Files {
		if file.Conflict != "" {
			names = append(names, file.Path)
		}
	}
	if len(names) == 0 {
		return fmt.Errorf("%s; nothing was changed; --force goes on all the same", plan.Refusal())
	}
	if len(names) > mostNamed {
		names = append(names[:mostNamed], "...")
	}
	return fmt.Errorf("%s (%s); nothing was changed; --force saves each such file as PATH.undo-conflict-TIME and goes on",
		plan.Refusal(), text.Sanitize(strings.Join(names, ", ")))
}

func subject(plan *task.Plan) string {
	if len(plan.Tasks) != 1 {
		return report.Quantity(len(plan.Tasks), "task")
	}
	return taskName(plan.Tasks[0])
}

func taskName(named history.Task) string {
	const promptWidth = 50
	name := "task " + named.ID
	if prompt := text.Clip(text.OneLine(named.Prompt), promptWidth); prompt != "" {
		name += " (" + prompt + ")"
	}
	return name
}

// printPlan names the backups only if it is told how to speak of them.
func printPlan(stream io.Writer, verb string, plan *task.Plan, saved string) error {
	out := bufio.NewWriter(stream)
	changes := plan.Changes()
	if len(changes) == 0 {
		fmt.Fprintf(out, "%s %s: no file needs to change\n", verb, subject(plan))
	} else {
		fmt.Fprintf(out, "%s %s: %s\n", verb, subject(plan), report.Sum(changes))
	}
	if err := report.Files(out, changes, reportOptions(stream, report.Text)); err != nil {
		return err
	}
	var notes []string
	for _, file := range plan.Files {
		switch {
		case file.Backup != "" && saved != "":
			notes = append(notes, fmt.Sprintf("conflict: %s (%s); %s as %s", file.Path, file.Conflict, saved, file.Backup))
		case file.Conflict != "":
			notes = append(notes, fmt.Sprintf("conflict: %s (%s)", file.Path, file.Conflict))
		case file.Merged:
			notes = append(notes, fmt.Sprintf("merged: %s keeps its other changes", file.Path))
		}
	}
	for _, note := range plan.LeftAlone {
		notes = append(notes, fmt.Sprintf("left alone: %s (%s)", note.Path, note.Reason))
	}
	for _, note := range slices.Concat(notes, plan.Warnings) {
		fmt.Fprintln(out, text.Sanitize(note))
	}
	return out.Flush()
}
