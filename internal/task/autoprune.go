package task

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"task-delta/internal/detach"
	"task-delta/internal/history"
	"task-delta/snapshot"
	"task-delta/snapshot/store"
)

// prunedFile is empty. Its time is when pruning last began.
func (w *Worktree) prunedFile() string { return filepath.Join(w.repo.Dir, "pruned") }

// notePruning needs no free space.
func (w *Worktree) notePruning() bool {
	w.repo.ResetGrowth()
	now := time.Now()
	return os.Chtimes(w.prunedFile(), now, now) == nil || os.WriteFile(w.prunedFile(), nil, store.FilePerm) == nil
}

// pruneIfDue prunes in another process: daily, and whenever the store has grown.
func (w *Worktree) pruneIfDue() {
	if !w.options.AutoPrune {
		return
	}
	last, err := os.Stat(w.prunedFile())
	if err != nil {
		_ = os.WriteFile(w.prunedFile(), nil, store.FilePerm)
	}
	if err == nil && time.Since(last.ModTime()).Abs() > day {
		w.startPruning()
	} else {
		w.pruneIfGrown()
	}
}

// pruneIfGrown prunes in another process if the store has grown by an eighth of its limit.
func (w *Worktree) pruneIfGrown() {
	if w.options.AutoPrune && w.repo.Growth() > w.options.Settings.RetentionSize/8 {
		w.startPruning()
	}
}

func (w *Worktree) startPruning() {
	if w.notePruning() {
		_, _ = detach.Start("prune", "--unattended", "-C", w.repo.Root)
	}
}

// PruneUnattended applies the retention settings, and leaves the next snapshot as quick as it would have been.
func (w *Worktree) PruneUnattended(ctx context.Context) error {
	newest, err := w.Tasks(history.Query{Limit: 1, Running: true})
	if err != nil || !exists(w.repo.Dir) {
		return err
	}
	// Without a snapshot, as on a full disk, pruning only removes more.
	current := func() snapshot.Snapshot {
		release, err := w.holdObjects(ctx)
		if err != nil {
			return snapshot.Snapshot{}
		}
		defer release()
		taken, _ := w.take(ctx, snapshot.Request{Limits: w.limits(), Restorable: len(newest) > 0})
		return taken
	}
	pruning := w.Retention()
	pruning.spared = current()
	if _, err := w.Prune(ctx, pruning); err != nil {
		return err
	}
	current() // removing objects made the private index start afresh
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
