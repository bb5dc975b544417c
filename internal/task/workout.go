package task

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"task-delta/internal/history"
	"task-delta/patch"
	"task-delta/snapshot/store"
)

// countingBudget is how long settling may spend on exact line counts.
const countingBudget = 5 * time.Second

var errJournalGone = errors.New("the task has just settled")

// workOut turns a journal into a task. For one that is still running, now is its latest event.
func (w *Worktree) workOut(ctx context.Context, journal *history.Journal, now *history.Event) (Settled, error) {
	events, err := journal.Events()
	if errors.Is(err, fs.ErrNotExist) {
		err = errJournalGone
	}
	if err != nil {
		return Settled{}, err
	}
	if now != nil {
		events = append(events, *now)
	}
	task, last := journal.Task, history.Event{At: journal.Task.Started, Snapshot: journal.Baseline}
	var closing history.Closing
	for _, event := range events {
		task.Overlapping = task.Overlapping || event.Overlapping
		if !event.Snapshot.Tree.IsZero() {
			last = event
		}
		if event.Close != nil {
			closing = *event.Close
			// The clock may have been put back.
			task.Settled = slices.MaxFunc([]time.Time{task.Started, last.At}, time.Time.Compare)
		}
	}
	prompt, _ := os.ReadFile(w.history.PromptFile(task.ID))
	task.To, task.Interrupted, task.Prompt = last.Snapshot.Tree, closing.Interrupted, string(prompt)

	detail, err := w.compare(ctx, journal.Baseline, last.Snapshot)
	if err != nil || len(detail.Files) == 0 {
		return Settled{task, detail}, err
	}
	if journal.ReportsCalls {
		if detail.Steps, err = w.steps(ctx, journal, events, nil); err != nil {
			return Settled{}, err
		}
		detail.Steps = withoutUncovered(detail.Steps, detail.Uncovered)
	}
	if task.HeadMoved, detail.Upstream, err = w.headMoves(ctx, journal.Head, closing.Head, detail.Files); err != nil {
		return Settled{}, err
	}
	if err := w.count(ctx, allChanges(detail)); err != nil {
		return Settled{}, err
	}
	task.FileCount = len(detail.Files)
	for _, change := range detail.Files {
		task.Insertions += change.Insertions
		task.Deletions += change.Deletions
		task.Approximate = task.Approximate || change.Approximate
	}
	return Settled{task, detail}, nil
}

// allChanges returns the net changes, and then those of each step.
func allChanges(detail history.Detail) [][]patch.Change {
	lists := [][]patch.Change{detail.Files}
	for _, step := range detail.Steps {
		lists = append(lists, step.Files)
	}
	return lists
}

// count fills in line counts within the budget, and counts a change that stands in several lists once.
func (w *Worktree) count(ctx context.Context, lists [][]patch.Change) error {
	ctx, cancel := context.WithTimeout(ctx, countingBudget)
	defer cancel()
	var distinct []patch.Change
	positions := map[[2]store.File]int{}
	for _, change := range slices.Concat(lists...) {
		if _, seen := positions[[2]store.File{change.Old, change.New}]; !seen {
			positions[[2]store.File{change.Old, change.New}] = len(distinct)
			distinct = append(distinct, change)
		}
	}
	err := patch.Count(ctx, w.repo, distinct)
	if store.IsLoss(err) {
		// One lost object must not cost the whole task its record.
		for i := range distinct {
			if err = patch.Count(ctx, w.repo, distinct[i:i+1]); store.IsLoss(err) {
				distinct[i].Approximate, err = true, nil
			}
			if err != nil {
				break
			}
		}
	}
	for _, list := range lists {
		for i := range list {
			change, counted := &list[i], distinct[positions[[2]store.File{list[i].Old, list[i].New}]]
			change.Insertions, change.Deletions = counted.Insertions, counted.Deletions
			change.Binary, change.Approximate = counted.Binary, counted.Approximate
		}
	}
	return err
}

// Blobs returns every blob that showing or undoing a task needs.
func Blobs(detail history.Detail) []store.ID {
	var blobs []store.ID
	seen := map[store.ID]bool{{}: true}
	for _, list := range allChanges(detail) {
		for _, change := range list {
			for _, file := range []store.File{change.Old, change.New} {
				for _, id := range []store.ID{file.ID, file.Raw} {
					if file.Mode != filemode.Submodule && !seen[id] {
						seen[id], blobs = true, append(blobs, id)
					}
				}
			}
		}
	}
	return blobs
}

// keep makes a task's record self-contained, as far as its objects still exist.
func (w *Worktree) keep(ctx context.Context, detail history.Detail) error {
	blobs := Blobs(detail)
	err := w.repo.Keep(ctx, blobs)
	if !store.IsLoss(err) {
		return err
	}
	for i := range blobs {
		if err := w.repo.Keep(ctx, blobs[i:i+1]); err != nil && !store.IsLoss(err) {
			return err
		}
	}
	return nil
}
