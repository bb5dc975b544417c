package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"task-delta/internal/history"
	"task-delta/internal/report"
	"task-delta/internal/service"
	"task-delta/internal/task"
)

const defaultLogLimit = 200

type logOptions struct {
	session string
	format  report.Format
	limit   uint
}

func newLogCommand(a *app) *cobra.Command {
	var options logOptions
	command := &cobra.Command{
		Use:   "log",
		Short: "List tasks, newest first",
		Example: `  task-delta log
  task-delta log --session review --format json --limit 0`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if options.format == report.Markdown || options.format == report.Patch {
				return usagef("the log's --format is text or json")
			}
			return a.log(command.Context(), options)
		},
	}
	command.Flags().StringVar(&options.session, "session", "", "list only the session with this `ID`")
	command.Flags().Var(&options.format, "format", "print as `FORMAT`: text or json")
	command.Flags().UintVarP(&options.limit, "limit", "n", defaultLogLimit, "list at most `N` tasks; 0 lists all")
	return command
}

func (a *app) log(ctx context.Context, options logOptions) error {
	worktree, err := a.open(ctx, service.Off)
	if err != nil {
		return err
	}
	defer worktree.Close()
	query := history.Query{Session: options.session}
	if options.limit > 0 {
		query.Limit = int(options.limit) + 1
	}
	tasks, err := worktree.Tasks(query)
	switch {
	case err != nil:
		return err
	case len(tasks) == 0 && options.session == "" && options.format != report.JSON:
		a.warn(task.ErrNoTasks)
	case len(tasks) == query.Limit && query.Limit > 0:
		tasks = tasks[:options.limit]
		defer a.say("there are older tasks; list them all with --limit 0")
	}
	return report.Log(a.stdout, tasks, func(listed history.Task) (report.Delta, error) {
		detail, err := worktree.Detail(listed.ID)
		delta, gateErr := deltaOf(worktree, task.Settled{Task: listed, Detail: detail})
		if err := cmp.Or(err, gateErr); err != nil {
			a.warn(err) // the task is listed with what is left of it
		}
		return delta, nil
	}, reportOptions(a.stdout, options.format))
}
