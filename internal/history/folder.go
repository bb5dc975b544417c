package history

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"task-delta/snapshot/store"
)

// MaxPromptBytes is how much of a task's prompt is kept.
const MaxPromptBytes = 16 << 10

const idBytes = 6

// NewID returns an ID for a task.
func NewID() string {
	var random [idBytes]byte
	_, _ = rand.Read(random[:])
	return hex.EncodeToString(random[:])
}

// validID keeps a damaged record from naming a folder elsewhere.
func validID(id string) bool { return id != "" && strings.Trim(id, "0123456789abcdef") == "" }

// TaskDir returns the folder for everything that is kept with a task. It exists from the task's start.
func (s *Store) TaskDir(id string) string { return filepath.Join(s.dir, "tasks", id) }

// PromptFile returns the path of a task's prompt. Every task has one, if only empty, until it expires.
func (s *Store) PromptFile(id string) string { return filepath.Join(s.TaskDir(id), "prompt") }

// AddPrompt adds to a task's prompt, up to the limit.
func (s *Store) AddPrompt(id, prompt string) error {
	if earlier, _ := os.ReadFile(s.PromptFile(id)); len(earlier) > 0 {
		prompt = string(earlier) + "\n\n" + prompt
	}
	if len(prompt) > MaxPromptBytes {
		prompt = strings.ToValidUTF8(prompt[:MaxPromptBytes], "")
	}
	if err := os.MkdirAll(s.TaskDir(id), store.FolderPerm); err != nil {
		return writeError(err)
	}
	return writeError(store.ReplaceFile(s.PromptFile(id), []byte(prompt)))
}

func (s *Store) withPrompt(task Task) Task {
	prompt, err := os.ReadFile(s.PromptFile(task.ID))
	task.Prompt, task.Expired = string(prompt), errors.Is(err, fs.ErrNotExist)
	return task
}

// Add records a settled task. The log line comes last, so that a listed task is always whole.
func (s *Store) Add(ctx context.Context, task Task, detail Detail) error {
	if err := s.writeDetail(task.ID, detail); err != nil {
		return err
	}
	return s.Append(ctx, Record{Kind: taskKind, Task: &task})
}
