package task

import (
	"context"
	"fmt"
	"io"
	"time"

	"task-delta/internal/history"
	"task-delta/snapshot/store"
)

// Health is the state of a worktree's store.
type Health struct {
	Bytes int64
	// Tasks counts the settled tasks, of which Expired have lost their content to pruning.
	Tasks, Expired int
	// Problems are single lines, each with its cure.
	Problems []string
}

// readingBudget is how long [Worktree.Health] reads content, newest first. After it, content need only be there.
const readingBudget = 3 * time.Second

// Health checks the store. It writes nothing, though like any reader it drops an object that it finds damaged.
func (w *Worktree) Health(ctx context.Context) (Health, error) {
	tasks, err := w.Tasks(history.Query{})
	if err != nil {
		return Health{}, err
	}
	health := Health{Bytes: w.repo.Size(), Tasks: len(tasks)}
	var broken []string
	began, whole := time.Now(), map[store.ID]bool{}
	for _, task := range tasks {
		if task.Expired {
			health.Expired++
		} else if err := w.checkContent(ctx, task.ID, whole, time.Since(began) < readingBudget); store.IsLoss(err) {
			broken = append(broken, task.ID)
		} else if err != nil {
			return Health{}, err
		}
	}
	const mostNamed = 10
	for _, id := range broken[:min(len(broken), mostNamed)] {
		health.Problems = append(health.Problems,
			fmt.Sprintf(`task %s has lost content, so it cannot be undone in full; "task-delta prune %[1]s" lets it go`, id))
	}
	if more := len(broken) - mostNamed; more > 0 {
		health.Problems = append(health.Problems, fmt.Sprintf(`so have %d more; "task-delta prune --all" lets every task go`, more))
	}
	return health, nil
}

// checkContent passes over the blobs that are known to be whole, and adds to them.
func (w *Worktree) checkContent(ctx context.Context, id string, whole map[store.ID]bool, read bool) error {
	detail, err := w.history.Detail(id)
	if err != nil {
		return err
	}
	var unsure []store.ID
	for _, blob := range Blobs(history.Detail{Files: detail.Files}) {
		if !whole[blob] && (read || !w.repo.Owns(blob)) {
			unsure = append(unsure, blob)
		}
	}
	return w.repo.ReadBlobs(ctx, unsure, func(i int, _ int64, content io.Reader) error {
		_, err := io.Copy(io.Discard, content)
		whole[unsure[i]] = err == nil
		return err
	})
}
