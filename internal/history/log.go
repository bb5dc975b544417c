package history

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"task-delta/snapshot/store"
)

// Record is one line of the log.
type Record struct {
	Version int    `json:"v"`
	Kind    string `json:"kind"`
	// Task is set in a record of kind "task".
	Task *Task `json:"task,omitempty"`
	// Undone says, by task ID, how much of a task is undone from this record on.
	Undone map[string]Extent `json:"undone,omitempty"`
	// Data is whatever else a kind of record needs.
	Data json.RawMessage `json:"data,omitempty"`
}

// Extent is how much of a task is undone.
type Extent string

// The extents.
const (
	NotUndone    Extent = "none"
	PartlyUndone Extent = "part"
	FullyUndone  Extent = "all"
)

const taskKind = "task"

// whole is false of a damaged record that is still JSON.
func (r Record) whole() bool {
	if r.Kind == taskKind && r.Task != nil {
		return r.Version > 0 && validID(r.Task.ID) && !r.Task.Running()
	}
	return r.Version > 0 && r.Kind != taskKind && r.Task == nil
}

func (s *Store) logFile() string { return filepath.Join(s.dir, "log.jsonl") }

// Append adds a record to the log.
func (s *Store) Append(ctx context.Context, record Record) error {
	if err := store.CheckFormat(s.dir); err != nil {
		return err
	}
	unlock, err := acquire(ctx, filepath.Join(s.dir, "log.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	record.Version = store.Format
	return appendLine(s.logFile(), record)
}

// Records calls visit with each record, newest first, until it returns false. A torn line is passed over.
func (s *Store) Records(visit func(Record) bool) error {
	return s.records(func([]byte) bool { return true }, visit)
}

// records parses only the lines that are wanted.
func (s *Store) records(wanted func(line []byte) bool, visit func(Record) bool) error {
	if err := store.CheckFormat(s.dir); err != nil {
		return err
	}
	file, err := os.Open(s.logFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("reading the history: %w", err)
	}
	defer file.Close()
	var newer error
	err = linesBackward(file, func(line []byte) bool {
		if !wanted(line) {
			return true
		}
		var record Record
		err := json.Unmarshal(line, &record)
		if record.Version > store.Format {
			newer = store.ErrNewerFormat
			return false
		}
		return err != nil || !record.whole() || visit(record)
	})
	return errors.Join(err, newer)
}

// Query selects tasks. The zero Query selects every settled one.
type Query struct {
	Session string
	// IDs, unless nil, are the only tasks wanted.
	IDs []string
	// Prefix begins the ID of every task wanted.
	Prefix string
	// After, unless empty, is the ID of a task. Only those recorded later are wanted.
	After string
	// Limit is the most settled tasks to return; zero is no limit.
	Limit int
	// Running puts the tasks that have not settled first.
	Running bool
}

// Tasks returns the tasks that a query selects, newest first.
func (s *Store) Tasks(query Query) ([]Task, error) {
	query.Session = SessionID(query.Session)
	ids := make(map[string]bool, len(query.IDs))
	for _, id := range query.IDs {
		ids[id] = true
	}
	wantedID := func(id string) bool { return (query.IDs == nil || ids[id]) && strings.HasPrefix(id, query.Prefix) }
	wanted := func(task Task) bool {
		return wantedID(task.ID) && (query.Session == "" || task.Session == query.Session)
	}
	session, _ := json.Marshal(query.Session)

	var tasks []Task
	if query.Running {
		for _, journal := range s.RunningJournals() {
			if wanted(journal.Task) {
				tasks = append(tasks, s.withPrompt(journal.Task))
			}
		}
	}
	settled, undone := 0, map[string]Extent{}
	err := s.records(func(line []byte) bool {
		// Parsing is most of the cost, so lines that are plainly of other tasks are skipped.
		_, rest, isTask := bytes.Cut(line[:min(len(line), 64)], []byte(`"task":{"id":"`))
		id, _, _ := bytes.Cut(rest, []byte(`"`))
		return !isTask || wantedID(string(id)) && (query.Session == "" || bytes.Contains(line, session))
	}, func(record Record) bool {
		for id, extent := range record.Undone {
			if undone[id] == "" {
				undone[id] = extent
			}
		}
		if record.Task != nil && wanted(*record.Task) {
			if record.Task.ID == query.After {
				return false
			}
			task := s.withPrompt(*record.Task)
			task.Undone, task.PartlyUndone = undone[task.ID] == FullyUndone, undone[task.ID] == PartlyUndone
			tasks, settled = append(tasks, task), settled+1
		}
		return (query.Limit == 0 || settled < query.Limit) && (query.IDs == nil || settled < len(ids))
	})
	return tasks, err
}
