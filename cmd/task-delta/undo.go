package main

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"task-delta/internal/history"
	"task-delta/internal/task"
	"task-delta/snapshot/restore"
)

var _ = register(newUndoCommand)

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
			switch {
			case options.finish && options.rollBack:
				return usagef("give either --continue or --abort")
			case slices.Contains(options.files, "") || slices.Contains(args, ""):
				// An unset variable in a script must not widen the undo.
				return usagef("TASK or --file is empty")
			case !options.finish && !options.rollBack:
				return a.undo(command.Context(), taskArgument(args), options)
			case len(args) > 0 || len(options.files) > 0 || options.outside:
				return usagef("--continue and --abort take no TASK, --file or --outside")
			}
			verb := verbs{"Roll back the interrupted change to", "Rolled back the interrupted change to"}
			if options.finish {
				verb = verbs{"Finish the interrupted change to", "Finished the interrupted change to"}
			}
			_, err := a.planAndApply(command.Context(), verb, options.applyOptions, func(worktree *task.Worktree) (*task.Plan, error) {
				return worktree.PlanRecovery(command.Context(), options.finish)
			})
			return err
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

func (a *app) undo(ctx context.Context, prefix string, options undoOptions) error {
	plan, err := a.planAndApply(ctx, verbs{"Undo", "Undid"}, options.applyOptions, func(worktree *task.Worktree) (*task.Plan, error) {
		undo := task.Undo{Outside: options.outside}
		err := worktree.CheckInterrupted(ctx)
		if err == nil {
			undo.Task, err = taskToUndo(ctx, worktree, prefix)
		}
		if err == nil {
			undo.Paths, err = pathsFromRoot(worktree, options.files)
		}
		if err != nil {
			return nil, err
		}
		return worktree.PlanUndo(ctx, undo)
	})
	isOutside := func(note restore.Note) bool {
		return note.Reason == task.ChangedOutside || note.Reason == task.PartlyChangedOutside
	}
	if err == nil && slices.ContainsFunc(plan.LeftAlone, isOutside) {
		a.say(`to take back what was changed outside tool calls too, run "task-delta undo %s --outside"`, plan.Tasks[0].ID)
	}
	return err
}

func taskToUndo(ctx context.Context, worktree *task.Worktree, prefix string) (history.Task, error) {
	if prefix == "" {
		return worktree.NextToUndo(ctx)
	}
	return worktree.Find(prefix)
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
			return nil, fmt.Errorf("%q is outside the working tree; name a file in %s", file, worktree.Root())
		}
	}
	return paths, nil
}
