package task

import (
	"context"
	"slices"

	"task-delta/patch"
	"task-delta/snapshot/store"
)

// headMoves reports whether a switch, pull, rebase or reset brought in any of a task's changes,
// and lists the files whose whole change came that way.
func (w *Worktree) headMoves(ctx context.Context, start store.ID, visits []store.HeadVisit, files []patch.Change) (moved bool, upstream []string, err error) {
	if !slices.ContainsFunc(visits, func(visit store.HeadVisit) bool { return !visit.Authored }) {
		return false, nil, nil
	}
	var tree store.ID
	if !start.IsZero() {
		if tree, err = w.repo.Resolve(ctx, start.String()); err != nil {
			return true, nil, ctx.Err() // history was rewritten and collected
		}
	}

	// A version is the task's own if HEAD began with it or the task committed it.
	type version struct {
		path string
		id   store.ID
	}
	original, own, foreign := map[string]store.ID{}, map[version]bool{}, map[string]store.ID{}
	for _, visit := range visits {
		changes, err := patch.Compare(ctx, w.repo, tree, visit.Tree)
		if store.IsLoss(err) {
			return true, nil, nil
		}
		if err != nil {
			return false, nil, err
		}
		for _, change := range changes {
			if _, seen := original[change.Path]; !seen {
				original[change.Path] = change.Old.ID
				own[version{change.Path, change.Old.ID}] = true
			}
			_, builtOnForeign := foreign[change.Path]
			switch now := (version{change.Path, change.New.ID}); {
			case visit.Authored:
				own[now] = !builtOnForeign
			case own[now]:
				delete(foreign, change.Path)
			default:
				foreign[change.Path] = change.New.ID
			}
		}
		tree = visit.Tree
	}
	for _, change := range files {
		brought, isForeign := foreign[change.Path]
		if moved = moved || isForeign; isForeign && change.New.ID == brought && change.Old.ID == original[change.Path] {
			upstream = append(upstream, change.Path)
		}
	}
	return moved, upstream, nil
}
