package task

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"task-delta/internal/history"
	"task-delta/patch"
	"task-delta/snapshot"
	"task-delta/snapshot/store"
)

// compare returns what changed on disk between two restorable snapshots, without line counts.
// A path that either could not see is uncovered: it must not look created or deleted.
func (w *Worktree) compare(ctx context.Context, from, to snapshot.Snapshot) (history.Detail, error) {
	before, after := from.View(w.repo), to.View(w.repo)
	changes, err := w.candidates(ctx, from, to, before, after)
	if err != nil {
		return history.Detail{}, err
	}
	detail := history.Detail{Uncovered: slices.Concat(to.Uncovered, from.Uncovered), FolderPerms: map[string]fs.FileMode{}}
	leaveOut := func(path, reason string) {
		detail.Uncovered = append(detail.Uncovered, snapshot.Uncovered{Path: path, Reason: reason})
	}
	wasNested, isNested := nestedRepositories(changes)
	for _, change := range changes {
		var was, is snapshot.State
		if change.Old, was, err = before.Describe(ctx, change.Path, change.Old); err != nil {
			return history.Detail{}, err
		}
		if change.New, is, err = after.Describe(ctx, change.Path, change.New); err != nil {
			return history.Detail{}, err
		}
		switch {
		case was == snapshot.Ignored:
			leaveOut(change.Path, "ignored when the task started")
		case is == snapshot.Ignored && w.onDisk(change.Path):
			leaveOut(change.Path, "ignored when the task ended")
		case below(wasNested, change.Path):
			leaveOut(change.Path, "inside a repository of its own when the task started")
		case below(isNested, change.Path) && w.onDisk(change.Path):
			leaveOut(change.Path, "inside a repository of its own when the task ended")
		case was == snapshot.Sparse && is == snapshot.Sparse:
			leaveOut(change.Path, "outside the sparse checkout")
		case was.Hidden(), is.Hidden() && is != snapshot.Ignored, sameOnDisk(change.Old, change.New):
		case (was == snapshot.Sparse || is == snapshot.Sparse) && change.Old.ID == change.New.ID:
		default:
			detail.Files = append(detail.Files, change)
		}
	}
	patch.MarkMoves(detail.Files)
	slices.SortStableFunc(detail.Uncovered, func(a, b snapshot.Uncovered) int { return cmp.Compare(a.Path, b.Path) })
	detail.Uncovered = slices.CompactFunc(detail.Uncovered, func(a, b snapshot.Uncovered) bool { return a.Path == b.Path })
	return detail, noteFolderPerms(ctx, detail, before, after)
}

// candidates returns the changes between the trees, and those that only the notes show.
func (w *Worktree) candidates(ctx context.Context, from, to snapshot.Snapshot, before, after *snapshot.View) ([]patch.Change, error) {
	changes, err := patch.Compare(ctx, w.repo, from.Tree, to.Tree)
	if err != nil {
		return nil, err
	}
	noted, err := before.NotedDifferences(ctx, after)
	if err != nil || len(noted) == 0 {
		return changes, err
	}
	listed := make(map[string]bool, len(changes))
	for _, change := range changes {
		listed[change.Path] = true
	}
	for _, path := range noted {
		if listed[path] {
			continue
		}
		file, _, err := after.At(ctx, path)
		if err != nil {
			return nil, err
		}
		file = store.File{Mode: file.Mode, ID: file.ID}
		changes = append(changes, patch.Change{Path: path, Old: file, New: file})
	}
	sortByPath(changes)
	return changes, nil
}

// nestedRepositories returns the changed paths that were repositories of their own, and those that are.
// Files that show only because a ".git" went were not created, and undo must not delete them.
func nestedRepositories(changes []patch.Change) (were, are map[string]bool) {
	were, are = map[string]bool{}, map[string]bool{}
	for _, change := range changes {
		if change.Old.Mode == filemode.Submodule {
			were[change.Path] = true
		}
		if change.New.Mode == filemode.Submodule {
			are[change.Path] = true
		}
	}
	return were, are
}

func below(folders map[string]bool, name string) bool {
	for len(folders) > 0 && name != "." {
		if name = path.Dir(name); folders[name] {
			return true
		}
	}
	return false
}

func sortByPath(changes []patch.Change) {
	slices.SortFunc(changes, func(a, b patch.Change) int { return cmp.Compare(a.Path, b.Path) })
}

// sameOnDisk is true, too, of a file whose blob changed only because the attributes did.
func sameOnDisk(a, b store.File) bool {
	return a.Mode == b.Mode && a.OnDisk() == b.OnDisk() && a.Perm == b.Perm
}

func (w *Worktree) onDisk(path string) bool {
	_, err := os.Lstat(filepath.Join(w.repo.Root, path))
	return err == nil
}

// noteFolderPerms lets undo make a private folder private again.
func noteFolderPerms(ctx context.Context, detail history.Detail, views ...*snapshot.View) error {
	seen := map[string]bool{".": true}
	for _, change := range detail.Files {
		for folder := path.Dir(change.Path); !seen[folder]; folder = path.Dir(folder) {
			seen[folder] = true
			for _, view := range slices.Backward(views) {
				perm, unusual, err := view.FolderPerm(ctx, folder)
				if err != nil {
					return err
				}
				if unusual {
					detail.FolderPerms[folder] = perm
				}
			}
		}
	}
	return nil
}
