package task

import (
	"context"

	"task-delta/patch"
	"task-delta/snapshot"
	"task-delta/snapshot/store"
)

// Summary is the difference between two trees.
type Summary struct {
	From, To  store.ID
	Files     []patch.Change
	Uncovered []snapshot.Uncovered
}

// Summarize is [Worktree.Compare] with exact line counts.
func (w *Worktree) Summarize(ctx context.Context, from, to string) (Summary, error) {
	summary, err := w.Compare(ctx, from, to)
	if err != nil {
		return Summary{}, err
	}
	return summary, patch.Count(ctx, w.repo, summary.Files)
}

// Compare lists what differs between two revisions. An empty "to" is the working tree;
// with any other, nothing is written.
func (w *Worktree) Compare(ctx context.Context, from, to string) (summary Summary, err error) {
	if summary.From, err = w.repo.Resolve(ctx, from); err != nil {
		return Summary{}, err
	}
	if to != "" {
		summary.To, err = w.repo.Resolve(ctx, to)
	} else {
		var current snapshot.Snapshot
		current, err = w.peek(ctx)
		summary.To, summary.Uncovered = current.Tree, current.Uncovered
	}
	if err != nil {
		return Summary{}, err
	}
	if summary.Files, err = patch.Compare(ctx, w.repo, summary.From, summary.To); err != nil {
		return Summary{}, err
	}
	patch.MarkMoves(summary.Files)
	return summary, nil
}

// peek takes a snapshot that nothing will keep, in a temporary store if the repository is read-only.
func (w *Worktree) peek(ctx context.Context) (snapshot.Snapshot, error) {
	request := snapshot.Request{Limits: w.limits()}
	if err := request.Limits.AllowRoot(w.repo.Root); err != nil {
		return snapshot.Snapshot{}, withSetting(err)
	}
	if !w.repo.Writable() {
		if err := w.repo.UseScratch(); err != nil {
			return snapshot.Snapshot{}, err
		}
	} else {
		defer w.pruneIfDue()
	}
	release, err := w.holdObjects(ctx)
	if err != nil {
		return snapshot.Snapshot{}, err
	}
	defer release()
	return w.take(ctx, request)
}
