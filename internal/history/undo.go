package history

import (
	"cmp"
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
	// Forward lists the tasks whose changes were made again, as when crossing to another branch.
	Forward []string `json:"forward,omitempty"`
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
	// Undone says how much of each task that has been mentioned is undone now.
	Undone map[string]Extent
	// Task is the task that has just been reached, if that is what the last record was.
	Task *Task
	// Missed is set once a task that could not be captured has been passed.
	Missed bool
}

// UndosOf returns the standing undos that took back some of a task.
func (p Past) UndosOf(id string) (undos []Undo) {
	for _, undo := range p.Undos {
		if undo.TakesBack(id) {
			undos = append(undos, undo)
		}
	}
	return undos
}

// TakesBack reports whether the undo took back some or all of a task.
func (u Undo) TakesBack(id string) bool { return u.After[id] != "" && !slices.Contains(u.Forward, id) }

// Rewind reads the log backward until enough is satisfied, and reports whether it was.
func (s *Store) Rewind(enough func(Past) bool) (past Past, found bool, err error) {
	past.Undone = map[string]Extent{}
	redone, madeAgain := map[string]bool{}, map[string]bool{}
	err = s.Records(func(record Record) bool {
		past.Task, past.Missed = record.Task, past.Missed || record.Kind == missedKind
		for id, extent := range record.Undone {
			past.Undone[id] = cmp.Or(past.Undone[id], extent)
		}
		switch undo, ok := record.Undo(); {
		case !ok || redone[undo.Restore]:
		case undo.Reverses != "":
			redone[undo.Reverses] = true
		default:
			takenBack := slices.DeleteFunc(slices.Collect(maps.Keys(undo.After)), func(id string) bool { return !undo.TakesBack(id) })
			if len(takenBack) > 0 && !slices.ContainsFunc(takenBack, func(id string) bool { return madeAgain[id] }) {
				past.Undos = append(past.Undos, undo)
			}
			for _, id := range undo.Forward {
				madeAgain[id] = true
			}
		}
		found = enough(past)
		return !found
	})
	return past, found, err
}
