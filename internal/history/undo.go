package history

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"task-delta/snapshot/store"
)

const (
	undoKind   = "undo"
	redoKind   = "redo"
	missedKind = "missed"
)

// Undo is the log's account of one change that task-delta made to the working tree.
type Undo struct {
	// Restore names the record of what was written.
	Restore string `json:"restore"`
	// Reverses is set in a redo, and is the Restore of the undo that it takes back.
	Reverses string `json:"reverses,omitempty"`
	// Before and After say, by task ID, how much of each task was and is undone.
	Before map[string]Extent `json:"before"`
	After  map[string]Extent `json:"-"`
	// Whole is set if all of one task was asked for. Otherwise Paths are the files that were taken back in full.
	Whole bool         `json:"whole,omitempty"`
	Paths []StoredPath `json:"paths,omitempty"`
}

// Record returns the undo as a line of the log.
func (u Undo) Record() Record {
	record := Record{Kind: undoKind, Undone: u.After}
	if u.Reverses != "" {
		record.Kind = redoKind
	}
	record.Data, _ = json.Marshal(u) // it holds only strings
	return record
}

// Undo returns the undo or redo that a record holds, if it holds one.
func (r Record) Undo() (undo Undo, ok bool) {
	ok = (r.Kind == undoKind || r.Kind == redoKind) && json.Unmarshal(r.Data, &undo) == nil
	undo.After = r.Undone
	return undo, ok
}

// AddUndo records an undo or redo so that it outlasts a power cut.
func (s *Store) AddUndo(ctx context.Context, undo Undo) error {
	if err := s.Append(ctx, undo.Record()); err != nil {
		return err
	}
	return writeError(store.Sync([]string{s.logFile()}))
}

// AddMissed records that a task ran but could not be captured, so that no older one is undone in its place.
func (s *Store) AddMissed(ctx context.Context) error { return s.Append(ctx, Record{Kind: missedKind}) }

// Past is what has been read of the log, going back from its end.
type Past struct {
	// Undos are those that still stand, newest first: neither redone nor overtaken by a move forward.
	Undos []Undo
	// Task is the task that has just been reached, if that is what the last record was.
	Task *Task
	// Missed is set once a task that could not be captured has been passed.
	Missed bool
}

// UndosOf returns the standing undos that took back some of a task.
func (p Past) UndosOf(id string) []Undo {
	return slices.DeleteFunc(slices.Clone(p.Undos), func(undo Undo) bool { return !undo.TakesBack(id) })
}

// TakesBack reports whether the undo left some or all of a task undone.
func (u Undo) TakesBack(id string) bool {
	return u.After[id] == PartlyUndone || u.After[id] == FullyUndone
}

// Rewind reads the log backward until enough is satisfied, and reports whether it was.
func (s *Store) Rewind(enough func(Past) bool) (past Past, found bool, err error) {
	redone, reapplied := map[string]bool{}, map[string]bool{}
	err = s.Records(func(record Record) bool {
		past.Task, past.Missed = record.Task, past.Missed || record.Kind == missedKind
		switch undo, ok := record.Undo(); {
		case !ok || redone[undo.Restore]:
		case undo.Reverses != "":
			redone[undo.Reverses] = true
		default:
			ids := slices.Collect(maps.Keys(undo.After))
			if slices.ContainsFunc(ids, func(id string) bool { return undo.TakesBack(id) && !reapplied[id] }) {
				past.Undos = append(past.Undos, undo)
			}
			for _, id := range ids {
				reapplied[id] = reapplied[id] || !undo.TakesBack(id)
			}
		}
		found = enough(past)
		return !found
	})
	return past, found, err
}
