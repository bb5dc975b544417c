package main

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"task-delta/internal/history"
	"task-delta/internal/service"
	"task-delta/internal/task"
	"task-delta/snapshot/restore"
)

type undoOptions struct {
	applyOptions
	files                     []string
	outside, finish, rollBack bool
}

func newUndoCommand(a *app) *cobra.Command {
	var options undoOptions
	command := &cobra.Command{
		Use:   "undo [TASK]",
		Short: "Take a task's changes back, and keep later work",
		Long: `Take a task's changes back. TASK defaults to the newest that is not undone, so repeating walks back.

A file that has changed since is merged. If any conflicts, nothing is written and the status is 1.
HEAD, the index and ignored files are never touched, and "task-delta redo" takes an undo back.`,
		Example: `  task-delta undo
  task-delta undo --dry-run
  task-delta undo 3fa9 --file src/main.go --file docs`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			recovers := options.finish || options.rollBack
			switch {
			case options.finish && options.rollBack:
				return usagef("give either --continue or --abort")
			case recovers && (len(args) > 0 || len(options.files) > 0 || options.outside):
				return usagef("--continue and --abort take no TASK, --file or --outside")
			case slices.Contains(options.files, "") || len(args) > 0 && strings.TrimSpace(args[0]) == "":
				// An unset variable in a script must not quietly name something else.
				return usagef("TASK or --file is empty")
			}
			worktree, err := a.openToRestore(command.Context(), service.IfRunning)
			if err != nil {
				return err
			}
			defer worktree.Close()
			if recovers {
				return a.recover(command.Context(), worktree, options)
			}
			return a.undo(command.Context(), worktree, taskArgument(args), options)
		},
	}
	flags := command.Flags()
	flags.StringArrayVar(&options.files, "file", nil, "take back only the file or folder at `PATH`; may be repeated")
	flags.BoolVar(&options.outside, "outside", false, "also take back what was changed outside the agent's tool calls")
	flags.BoolVar(&options.finish, "continue", false, "finish an undo or redo that was interrupted")
	flags.BoolVar(&options.rollBack, "abort", false, "roll back an undo or redo that was interrupted")
	options.addFlags(command)
	return command
}

func (a *app) recover(ctx context.Context, worktree *task.Worktree, options undoOptions) error {
	verb := verbs{"Roll back the interrupted change to", "Rolled back the interrupted change to"}
	if options.finish {
		verb = verbs{"Finish the interrupted change to", "Finished the interrupted change to"}
	}
	_, err := a.planAndApply(ctx, worktree, verb, options.applyOptions, func() (*task.Plan, error) {
		return worktree.PlanRecovery(ctx, options.finish)
	})
	return err
}

func (a *app) undo(ctx context.Context, worktree *task.Worktree, prefix string, options undoOptions) error {
	undo := task.Undo{Outside: options.outside}
	err := worktree.CheckInterrupted(ctx)
	if err == nil {
		undo.Paths, err = pathsFromRoot(worktree, options.files)
	}
	if err == nil {
		undo.Task, err = a.taskToUndo(ctx, worktree, prefix, options.applyOptions)
	}
	if err != nil {
		return err
	}
	plan, err := a.planAndApply(ctx, worktree, verbs{"Undo", "Undid"}, options.applyOptions, func() (*task.Plan, error) {
		return worktree.PlanUndo(ctx, undo)
	})
	isOutside := func(note restore.Note) bool {
		return note.Reason == task.ChangedOutside || note.Reason == task.PartlyChangedOutside
	}
	if err == nil && slices.ContainsFunc(plan.LeftAlone, isOutside) {
		a.say(`to take back what was changed outside tool calls too, run "task-delta undo %s --outside"`, undo.Task.ID)
	}
	return err
}

func (a *app) taskToUndo(ctx context.Context, worktree *task.Worktree, prefix string, options applyOptions) (history.Task, error) {
	if prefix != "" {
		return worktree.Find(prefix)
	}
	next, err := worktree.NextToUndo(ctx)
	unsettled, ok := errors.AsType[task.UnsettledError](err)
	if !ok {
		return next, err
	}
	question := fmt.Sprintf("The newest %s has not settled, as happens when an agent is stopped. Is it over?", taskName(unsettled.Task))
	if options.dryRun || !options.yes && (!isTerminal(a.stdin) || !a.agreed(question)) {
		return history.Task{}, fmt.Errorf(`%w; if it is over, "task-delta undo --yes" ends it and undoes it, or else name an older task`, err)
	}
	settled, err := worktree.SettleStopped(ctx, unsettled.Task.ID)
	return settled.Task, err
}

// pathsFromRoot reads paths as the shell would. A link is named for itself, not for its target.
func pathsFromRoot(worktree *task.Worktree, files []string) (paths []string, err error) {
	from := worktree.Objects().StartDir()
	for _, file := range files {
		absolute := filepath.Clean(file)
		if !filepath.IsAbs(file) {
			absolute = filepath.Join(from, file)
		}
		if relative, err := filepath.Rel(worktree.Root(), absolute); err == nil && filepath.IsLocal(relative) {
			paths = append(paths, filepath.ToSlash(relative))
		} else if folder := worktree.Relative(from, filepath.Dir(absolute)); folder != "" {
			paths = append(paths, path.Join(folder, filepath.Base(absolute)))
		} else {
			return nil, fmt.Errorf("%q is outside the working tree; name a file that \"task-delta show\" lists", file)
		}
	}
	return paths, nil
}
