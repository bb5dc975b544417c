package task

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"task-delta/internal/history"
	"task-delta/snapshot"
	"task-delta/snapshot/restore"
	"task-delta/snapshot/store"
)

// census works out what a pruning removes. It remembers what it has read, so that judging again,
// under the lock, costs only what is new.
type census struct {
	*Worktree
	// inventory is taken first, so that an object written later is never removed.
	inventory store.Inventory
	// tasks are newest first.
	tasks    []history.Task
	holdings map[string]holding
	// ends holds the first and latest snapshots of the running tasks, and between all the others.
	ends, between *snapshot.Reach
}

// holding is the space that a task takes, or for an expired one, that it should no longer take.
type holding struct {
	blobs []store.ID
	files int64
	// unstripped is set for an expired task whose folder holds more than its list of files.
	unstripped bool
}

// doomed is what a pruning removes.
type doomed struct {
	tasks, unstripped []history.Task
	undos             []*restore.Record
	objects           []store.ID
	leftovers         []string
	bytes             int64
}

func newCensus(w *Worktree) *census {
	return &census{
		Worktree: w, inventory: w.repo.Inventory(), holdings: map[string]holding{},
		ends: snapshot.NewReach(w.repo), between: snapshot.NewReach(w.repo),
	}
}

func (c *census) judge(ctx context.Context, pruning Pruning) (doomed, error) {
	// A task passes from its journal to the log, so the journals are read first.
	running, damaged, err := c.readJournals(ctx)
	undos, undosErr := restore.New(c.repo, nil).Records()
	if err := errors.Join(err, undosErr, c.readNewTasks(), c.ends.Add(ctx, pruning.spared)); err != nil {
		return doomed{}, err
	}
	kept := c.choose(pruning, undos)

	var d doomed
	for _, task := range c.tasks {
		if held := c.holdings[task.ID]; held.unstripped {
			d.unstripped, d.bytes = append(d.unstripped, task), d.bytes+held.files
		} else if !task.Expired && !kept.tasks[task.ID] {
			d.tasks, d.bytes = append(d.tasks, task), d.bytes+held.files
		}
	}
	d.undos = slices.DeleteFunc(undos, func(undo *restore.Record) bool { return kept.undos[undo.ID] })
	d.objects = c.unneeded(kept, pruning.StepsSize)
	for _, id := range d.objects {
		d.bytes += c.inventory.Objects[id]
	}
	d.leftovers = slices.Concat(c.inventory.Leftovers, damaged, c.history.Leftovers(func(id string) bool {
		_, logged := c.holdings[id]
		return logged || running[id]
	}))
	d.leftovers = slices.Compact(slices.Sorted(slices.Values(d.leftovers)))
	for _, path := range d.leftovers {
		d.bytes += store.DiskUsage(path)
	}
	return d, nil
}

// unneeded returns the objects that nothing needs. A large file that changes in every tool call
// would fill the disk within one task, so past stepsSize the largest versions that a running task
// only passed through go too. Its net change, and which call changed what, do not need them.
func (c *census) unneeded(kept keeping, stepsSize int64) (objects []store.ID) {
	var passing []store.ID
	for id := range c.inventory.Objects {
		switch {
		case kept.objects[id] || c.ends.Has(id):
		case !c.between.Has(id):
			objects = append(objects, id)
		case c.between.HasContent(id) && stepsSize > 0:
			passing = append(passing, id)
		}
	}
	slices.SortFunc(passing, func(a, b store.ID) int { return cmp.Compare(c.inventory.Objects[a], c.inventory.Objects[b]) })
	for _, id := range passing {
		if stepsSize -= c.inventory.Objects[id]; stepsSize < 0 {
			objects = append(objects, id)
		}
	}
	return objects
}

func (c *census) readJournals(ctx context.Context) (running map[string]bool, damaged []string, err error) {
	journals, damaged, err := c.history.Journals()
	running = map[string]bool{}
	for _, journal := range journals {
		running[journal.Task.ID] = true
		events, eventsErr := journal.Events()
		if !errors.Is(eventsErr, fs.ErrNotExist) {
			err = errors.Join(err, eventsErr)
		}
		latest := journal.Baseline
		for _, event := range events {
			if !event.Snapshot.Tree.IsZero() {
				latest, err = event.Snapshot, errors.Join(err, c.between.Add(ctx, event.Snapshot))
			}
		}
		err = errors.Join(err, c.ends.Add(ctx, journal.Baseline), c.ends.Add(ctx, latest))
	}
	return running, damaged, err
}

// readNewTasks reads the log back to where it last began.
func (c *census) readNewTasks() error {
	var query history.Query
	if len(c.tasks) > 0 {
		query.After = c.tasks[0].ID
	}
	added, err := c.history.Tasks(query)
	if err != nil {
		return err
	}
	c.tasks = append(added, c.tasks...)
	for _, task := range added {
		remains := c.history.Remains(task.ID)
		held := holding{unstripped: task.Expired && len(remains) > 0}
		for _, path := range remains {
			held.files += store.DiskUsage(path)
		}
		if !task.Expired {
			detail, err := c.history.Detail(task.ID)
			// A record that cannot be read just now may still name objects.
			if errors.As(err, new(*fs.PathError)) && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			held.blobs = Blobs(detail)
		}
		c.holdings[task.ID] = held
	}
	return nil
}
