// Package task is the one API that every front end calls: it starts, steps, settles, lists,
// explains and undoes the tasks of a worktree.
package task

import (
	"context"
	"path/filepath"
	"strings"

	"task-delta/internal/history"
	"task-delta/internal/service"
	"task-delta/settings"
	"task-delta/snapshot/store"
)

// Options configure a [Worktree].
type Options struct {
	Settings settings.Settings
	// Service says how snapshots are sped up. The zero value only uses a service that is running.
	Service service.Use
	// AutoPrune lets this program start itself again, as "task-delta prune", when that is due.
	AutoPrune bool
}

// Worktree is one working tree and its history. It is safe for concurrent use.
type Worktree struct {
	repo    *store.Repository
	history *history.Store
	source  *service.Source
	options Options
}

// Open finds the worktree that holds dir. It writes nothing.
func Open(ctx context.Context, dir string, options Options) (*Worktree, error) {
	repo, err := store.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	return &Worktree{repo: repo, history: history.At(repo.Dir), source: service.NewSource(repo, options.Service), options: options}, nil
}

// Close releases the worktree's processes and watches.
func (w *Worktree) Close() {
	w.source.Close()
	w.repo.Close()
}

// Root returns the top of the working tree, which is empty in a bare repository.
func (w *Worktree) Root() string { return w.repo.Root }

// Dir returns the private folder, which exists once a task has started.
func (w *Worktree) Dir() string { return w.repo.Dir }

// TaskDir returns the folder for files that are kept, and pruned, with a task.
func (w *Worktree) TaskDir(id string) string { return w.history.TaskDir(id) }

// Objects returns the store from which the blobs of changes are read.
func (w *Worktree) Objects() *store.Repository { return w.repo }

// Relative returns the path in the tree that a write to path, from the folder dir, would change.
// It is empty if that lies outside the working tree.
func (w *Worktree) Relative(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	relative, err := filepath.Rel(w.repo.Root, followLinks(path))
	if err != nil || !filepath.IsLocal(relative) {
		return ""
	}
	return filepath.ToSlash(relative)
}

// followLinks resolves as much of a path as exists.
func followLinks(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if parent := filepath.Dir(path); err != nil && parent != path {
		return filepath.Join(followLinks(parent), strings.TrimPrefix(path, parent))
	}
	return resolved
}
