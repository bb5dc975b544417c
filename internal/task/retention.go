package task

import (
	"maps"
	"slices"
	"time"

	"task-delta/internal/history"
	"task-delta/snapshot/restore"
	"task-delta/snapshot/store"
)

// recentUndo is how long an undo can be reversed whatever the limits on age and size.
const recentUndo = 14 * day

// keeping is what stays.
type keeping struct {
	tasks, undos map[string]bool
	objects      map[store.ID]bool
	bytes        int64
}

// choose decides which tasks and undos stay.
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
