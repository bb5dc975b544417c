package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"task-delta/internal/history"
	"task-delta/internal/report"
	"task-delta/internal/service"
	"task-delta/internal/task"
	"task-delta/settings"
)

type pruneOptions struct {
	task.Pruning
	tasks           []string
	session         string
	all, unattended bool
}

func newPruneCommand(a *app) *cobra.Command {
	var options pruneOptions
	command := &cobra.Command{
		Use:   "prune [TASK...]",
		Short: "Remove the content, prompts and explanations of tasks",
		Long: `Remove the content, prompts and explanations of tasks, and what killed runs left behind.
A pruned task stays in the log as expired, and can no longer be undone. Running tasks are left alone.

With no argument it applies the settings retention_days and retention_size, which also happens by itself.
Pruning by age or size spares the newest task, and those undone or redone in the last 14 days.`,
		Example: `  task-delta prune --older-than 30d --dry-run
  task-delta prune --max-size 200MiB
  task-delta prune 3fa9
  task-delta prune --all`,
		RunE: func(command *cobra.Command, args []string) error {
			options.tasks = args
			ways := 0
			for _, given := range []bool{len(args) > 0, command.Flags().Changed("session"), options.all, options.OlderThan > 0 || options.MaxSize > 0} {
				if given {
					ways++
				}
			}
			switch {
			case ways > 1:
				return usagef("choose tasks in one way: by ID, --session, --all, or --older-than and --max-size")
			// An unset variable in a script must not choose what to delete.
			case command.Flags().Changed("session") && options.session == "":
				return usagef("--session is empty")
			case slices.ContainsFunc(args, func(id string) bool { return strings.TrimSpace(id) == "" }):
				return usagef("a task's ID is empty")
			}
			return a.prune(command.Context(), options, ways == 0)
		},
	}
	flags := command.Flags()
	flags.Func("older-than", "prune tasks older than `AGE`, such as 12h, 30d or 8w", func(text string) (err error) {
		options.OlderThan, err = parseAge(text)
		return err
	})
	flags.Func("max-size", "prune the oldest tasks until the rest fit in `SIZE`, such as 500MiB", func(text string) (err error) {
		options.MaxSize, err = settings.ParseSize(strings.TrimSpace(text))
		return err
	})
	flags.StringVar(&options.session, "session", "", "prune the tasks of the session with this `ID`")
	flags.BoolVar(&options.all, "all", false, "prune every task")
	flags.BoolVar(&options.DryRun, "dry-run", false, "say what would be removed, and remove nothing")
	flags.BoolVar(&options.unattended, "unattended", false, "be the pruning that starts by itself")
	_ = flags.MarkHidden("unattended")
	return command
}

func parseAge(text string) (time.Duration, error) {
	const day, century = 24 * time.Hour, 36_500 * 24 * time.Hour
	spelled := strings.ToLower(strings.TrimSpace(text))
	name := strings.TrimLeft(spelled, "0123456789")
	count, _ := strconv.ParseInt(strings.TrimSuffix(spelled, name), 10, 64)
	// "m" could be minutes or months, and the mistake would be costly.
	unit := map[string]time.Duration{
		"h": time.Hour, "hour": time.Hour, "d": day, "day": day, "w": 7 * day, "week": 7 * day,
	}[strings.TrimSuffix(strings.TrimSpace(name), "s")]
	if unit == 0 || count < 1 || count > int64(century/unit) {
		return 0, errors.New("expected a whole number of hours, days or weeks, such as 12h, 30d or 8w")
	}
	return time.Duration(count) * unit, nil
}

func (a *app) prune(ctx context.Context, options pruneOptions, bySettings bool) error {
	// The defaults must not stand in for limits that the user has raised.
	preferences, err := settings.Load()
	if err != nil && bySettings {
		return fmt.Errorf("nothing was pruned: %w", err)
	}
	worktree, err := task.Open(ctx, a.dir, task.Options{Settings: preferences, Service: service.IfRunning})
	if err != nil {
		return err
	}
	defer worktree.Close()
	if options.unattended && bySettings && !options.DryRun {
		return worktree.PruneUnattended(ctx)
	}
	a.tellIfInterrupted(ctx, worktree)
	pruning := options.Pruning
	if bySettings {
		pruning = worktree.Retention()
		pruning.DryRun = options.DryRun
	} else if pruning.Named, err = options.named(worktree); err != nil {
		return err
	}

	done := a.progress("Pruning")
	pruned, err := worktree.Prune(ctx, pruning)
	if done(); err != nil {
		return err
	}
	if err := report.Log(a.stdout, pruned.Tasks, nil, reportOptions(a.stdout, report.Text)); err != nil {
		return err
	}
	outcome := "pruned %s and freed %s\n"
	if options.DryRun {
		outcome = "would prune %s and free %s\n"
	}
	_, err = fmt.Fprintf(a.stdout, outcome, report.Quantity(len(pruned.Tasks), "task"), humanize.IBytes(uint64(pruned.Bytes)))
	return err
}

// named returns the test for the tasks that the command line names.
func (o pruneOptions) named(worktree *task.Worktree) (func(history.Task) bool, error) {
	if o.session != "" {
		tasks, err := worktree.Tasks(history.Query{Session: o.session, Limit: 1})
		if err == nil && len(tasks) == 0 {
			err = fmt.Errorf(`session %q has no settled task; "task-delta log --format json" gives each task's session`, o.session)
		}
		return func(t history.Task) bool { return t.Session == o.session }, err
	}
	ids := map[string]bool{}
	for _, prefix := range o.tasks {
		found, err := worktree.Find(prefix)
		if err != nil {
			return nil, err
		}
		ids[found.ID] = true
	}
	return func(t history.Task) bool { return o.all || ids[t.ID] }, nil
}
