package task

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"time"

	"task-delta/internal/history"
	"task-delta/snapshot"
	"task-delta/snapshot/restore"
	"task-delta/snapshot/store"
)

// recentUndo is how long an undo can be reversed whatever the limits on age and size.
const recentUndo = 14 * day

// census works out what a pruning removes. It remembers what it has read, so that judging again,
// under the lock, costs only what is new.
type census struct {
	*Worktree
	// inventory is taken first, so that an object written later is never removed.
	inventory store.Inventory
	// tasks are newest first.
	tasks    []history.Task
	holdings map[string]holding
	running  *snapshot.Reach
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
	return &census{Worktree: w, inventory: w.repo.Inventory(), holdings: map[string]holding{}, running: snapshot.NewReach(w.repo)}
}

func (c *census) judge(ctx context.Context, pruning Pruning) (doomed, error) {
	// A task passes from its journal to the log, so the journals are read first.
	running, damaged, err := c.readJournals(ctx)
	undos, undosErr := restore.New(c.repo, nil).Records()
	if err := errors.Join(err, undosErr, c.readNewTasks(), c.running.Add(ctx, pruning.spared)); err != nil {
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
	for id, size := range c.inventory.Objects {
		if !kept.objects[id] && !c.running.Has(id) {
			d.objects, d.bytes = append(d.objects, id), d.bytes+size
		}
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

func (c *census) readJournals(ctx context.Context) (running map[string]bool, damaged []string, err error) {
	journals, damaged, err := c.history.Journals()
	running = map[string]bool{}
	for _, journal := range journals {
		running[journal.Task.ID] = true
		events, eventsErr := journal.Events()
		if !errors.Is(eventsErr, fs.ErrNotExist) {
			err = errors.Join(err, eventsErr)
		}
		for _, event := range append(events, history.Event{Snapshot: journal.Baseline}) {
			err = errors.Join(err, c.running.Add(ctx, event.Snapshot))
		}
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

// keeping is what stays.
type keeping struct {
	tasks, undos map[string]bool
	objects      map[store.ID]bool
	bytes        int64
}

func (c *census) choose(pruning Pruning, undos []*restore.Record) keeping {
	kept := keeping{tasks: map[string]bool{}, undos: map[string]bool{}, objects: map[store.ID]bool{}}
	undosOf := map[string][]*restore.Record{}
	for _, undo := range undos {
		for _, id := range tasksOf(undo) {
			undosOf[id] = append(undosOf[id], undo)
		}
	}
	// keep adds a task and its undos, unless that would take the total past most.
	keep := func(id string, undos []*restore.Record, most int64) bool {
		objects, bytes := c.holdings[id].blobs, kept.bytes
		if !kept.tasks[id] {
			bytes += c.holdings[id].files
		}
		for _, undo := range undos {
			objects = slices.Concat(objects, undo.Objects())
		}
		added := map[store.ID]bool{}
		for _, object := range objects {
			if !kept.objects[object] && !added[object] {
				added[object], bytes = true, bytes+c.inventory.Objects[object]
			}
		}
		if most > 0 && bytes > most {
			return false
		}
		kept.tasks[id], kept.bytes = true, bytes
		maps.Copy(kept.objects, added)
		for _, undo := range undos {
			kept.undos[undo.ID] = true
		}
		return true
	}

	named := map[string]bool{}
	for _, task := range c.tasks {
		named[task.ID] = pruning.Named != nil && pruning.Named(task)
	}
	live := slices.DeleteFunc(slices.Clone(c.tasks), func(task history.Task) bool { return task.Expired || named[task.ID] })
	for _, undo := range undos {
		allNamed := pruning.Named != nil && !slices.ContainsFunc(tasksOf(undo), func(id string) bool { return !named[id] })
		if undo.Unfinished || !allNamed && time.Since(undo.Time) < recentUndo {
			keep("", []*restore.Record{undo}, 0)
		}
	}
	for i, task := range live {
		if i == 0 || slices.ContainsFunc(undosOf[task.ID], func(undo *restore.Record) bool { return time.Since(undo.Time) < recentUndo }) {
			keep(task.ID, undosOf[task.ID], 0)
		}
	}
	for _, task := range youngerThan(live, pruning.OlderThan) {
		if !kept.tasks[task.ID] && !keep(task.ID, undosOf[task.ID], pruning.MaxSize) {
			break
		}
	}
	return kept
}

// youngerThan goes by the log's order where the clock disagrees with it: a task is no older than
// one recorded before it, and a time in the future says nothing.
func youngerThan(tasks []history.Task, age time.Duration) []history.Task {
	if age == 0 {
		return tasks
	}
	young := 0
	for i, task := range tasks {
		if since := time.Since(task.Settled); since < age && (since > -day || young == i) {
			young = i + 1
		}
	}
	return tasks[:young]
}
