package main

import (
	"github.com/spf13/cobra"

	"task-delta/internal/report"
	"task-delta/internal/service"
	"task-delta/internal/task"
)

func newStartCommand(a *app) *cobra.Command {
	var start task.Start
	command := &cobra.Command{
		Use:   "start",
		Short: "Take a task's baseline",
		Long: `Take the baseline of a task, which "settle" ends. Changes that are already there are not the task's.
A task that is still running in the same session is recorded first, as interrupted.`,
		Example: `  task-delta start --prompt "Rename the config package"
  task-delta settle`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			worktree, err := a.open(ctx, service.StartIfSlow)
			if err != nil {
				return err
			}
			defer worktree.Close()
			done := a.progress("Taking the baseline")
			started, err := worktree.Start(ctx, start)
			if done(); err != nil {
				return err
			}
			earlier, err := started.Record(ctx)
			for _, settled := range earlier {
				a.say("recorded task %s, which had not settled: %s", settled.Task.ID, report.TotalsOf(settled.Task))
			}
			if err != nil {
				a.warn(err) // the new task has started all the same
			}
			return nil
		},
	}
	addSessionFlag(command, &start.Session)
	addPromptFlag(command, &start.Prompt)
	return command
}

func addSessionFlag(command *cobra.Command, session *string) {
	command.Flags().StringVar(session, "session", task.DefaultSession, "the `ID` of the session, for running several tasks at once")
}

func addPromptFlag(command *cobra.Command, prompt *string) {
	command.Flags().StringVar(prompt, "prompt", "", "`TEXT` that says what the task is for; the first 16 KiB are kept")
}
