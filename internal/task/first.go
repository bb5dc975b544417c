package task

import "task-delta/patch"

// FirstFiles returns at most so many of a settled task's files, for showing while [Worktree.Detail] is read.
func (w *Worktree) FirstFiles(id string, most int) []patch.Change {
	return w.history.FirstFiles(id, most)
}
