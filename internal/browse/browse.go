// Package browse connects the overlay to a worktree's tasks, for the command line and for Pi.
package browse

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"task-delta/analysis"
	"task-delta/internal/history"
	"task-delta/internal/task"
	"task-delta/overlay"
)

// Host is what differs between the places where the overlay is shown.
type Host struct {
	// Tasks, if set, lists the tasks of one conversation, newest first, in place of the worktree's.
	Tasks func(ctx context.Context) ([]history.Task, error)
	// Analyst, if set, is asked in place of the model in the user's settings.
	Analyst *analysis.Analyst
	// Send hands on the message that a task's comments make.
	Send func(taskID, message string) (overlay.Sent, error)
	// Edit, if set, opens a file, given by its absolute path, in the user's editor.
	Edit func(file string, line int) error
}

// source implements the overlay's interfaces.
type source struct {
	worktree *task.Worktree
	host     Host
}

// Options returns what [overlay.NewBrowser] needs to show a worktree.
func Options(worktree *task.Worktree, host Host) overlay.Options {
	s := &source{worktree: worktree, host: host}
	options := overlay.Options{History: s, Analyst: s, Undoer: s, Reviewer: s, OneSession: host.Tasks != nil}
	if host.Edit != nil {
		options.Edit = s.edit
	}
	return options
}

func (s *source) edit(path string, line int) error {
	file := filepath.Join(s.worktree.Root(), filepath.FromSlash(path))
	if _, err := os.Stat(file); err != nil {
		return fmt.Errorf("%s is not there to open", path)
	}
	return s.host.Edit(file, line)
}
