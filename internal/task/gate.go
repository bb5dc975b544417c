package task

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"task-delta/internal/history"
	"task-delta/internal/review"
	"task-delta/snapshot/store"
)

const gateVersion = 1

type gateFile struct {
	Version    int                  `json:"version"`
	Plan       *review.Plan         `json:"plan,omitempty"`
	Unreviewed []history.StoredPath `json:"unreviewed,omitempty"`
}

func (w *Worktree) gatePath(id string) string { return filepath.Join(w.TaskDir(id), "gate.json") }

// SaveGateRecord keeps the plan and the unreviewed files of a task that ran with the review gate on.
func (w *Worktree) SaveGateRecord(id string, record review.Record) error {
	file := gateFile{Version: gateVersion, Plan: record.Plan}
	for _, path := range record.Unreviewed {
		file.Unreviewed = append(file.Unreviewed, history.StorePath(path))
	}
	content, err := json.Marshal(file)
	if err != nil {
		return err
	}
	return store.ReplaceFile(w.gatePath(id), content)
}

// GateRecord returns what was kept of a task's review. It is empty if the gate was off.
func (w *Worktree) GateRecord(id string) (review.Record, error) {
	content, err := os.ReadFile(w.gatePath(id))
	if errors.Is(err, fs.ErrNotExist) {
		return review.Record{}, nil
	}
	var file gateFile
	if err == nil {
		err = json.Unmarshal(content, &file)
	}
	if err == nil && file.Version > gateVersion {
		err = errors.New("a newer task-delta wrote it; upgrade to read it")
	}
	if err != nil {
		return review.Record{}, fmt.Errorf("reading the review of task %s: %w", id, err)
	}
	record := review.Record{Plan: file.Plan}
	for _, path := range file.Unreviewed {
		record.Unreviewed = append(record.Unreviewed, path.String())
	}
	return record, nil
}
