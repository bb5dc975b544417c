package history

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"task-delta/analysis"
	"task-delta/snapshot/store"
)

// The limits on a worktree's stored answers. Past either, the oldest go.
const (
	maxAnswers      = 4096
	maxAnswersBytes = 32 << 20
)

type storedAnswer struct {
	Created time.Time `json:"created"`
	analysis.Answer
}

// Answers is the cache of one task's answers: a file for each kind, path, model and effort.
type Answers struct {
	store *Store
	dir   string
	names []string
}

// Answers lists what is cached for a task at this moment.
func (s *Store) Answers(id string) *Answers {
	answers := &Answers{store: s, dir: s.answersDir(id)}
	entries, _ := os.ReadDir(answers.dir)
	answers.names = convert(entries, fs.DirEntry.Name)
	return answers
}

func (s *Store) answersDir(id string) string { return filepath.Join(s.TaskDir(id), "answers") }

// Newest returns the latest answer about a path, whichever model gave it. A damaged one counts as missing.
func (a *Answers) Newest(kind analysis.Kind, path string) (answer analysis.Answer, found bool) {
	var newest storedAnswer
	key := kind.Key(path)
	first, _ := slices.BinarySearch(a.names, key)
	for _, name := range a.names[first:] {
		if !strings.HasPrefix(name, key) {
			break
		}
		var stored storedAnswer
		content, err := os.ReadFile(filepath.Join(a.dir, name))
		if err == nil && json.Unmarshal(content, &stored) == nil && len(stored.Sections) > 0 && stored.Created.After(newest.Created) {
			newest, found = stored, true
		}
	}
	return newest.Answer, found
}

// Add stores a complete answer in place of any from the same model and effort.
func (a *Answers) Add(kind analysis.Kind, path string, answer analysis.Answer) error {
	content, err := json.Marshal(storedAnswer{time.Now(), answer})
	if err != nil {
		return err
	}
	if len(content) > analysis.MaxAnswerBytes {
		return fmt.Errorf("it is over %d KiB", analysis.MaxAnswerBytes>>10)
	}
	// Not MkdirAll, which would bring back the folder of a task that has just been pruned.
	if err := os.Mkdir(a.dir, store.FolderPerm); err != nil && !errors.Is(err, fs.ErrExist) {
		return writeError(err)
	}
	if err := store.ReplaceFile(filepath.Join(a.dir, kind.Key(path)+"-"+answer.Key()+".json"), content); err != nil {
		return writeError(err)
	}
	a.store.trimAnswers(maxAnswers, maxAnswersBytes)
	return nil
}

// trimAnswers needs no lock: at worst, two processes remove the same file.
func (s *Store) trimAnswers(count int, size int64) {
	type file struct {
		path string
		fs.FileInfo
	}
	var files []file
	tasks, _ := os.ReadDir(s.TaskDir(""))
	for _, task := range tasks {
		dir := s.answersDir(task.Name())
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil {
				files = append(files, file{filepath.Join(dir, entry.Name()), info})
			}
		}
	}
	slices.SortFunc(files, func(a, b file) int { return b.ModTime().Compare(a.ModTime()) })
	for i, file := range files {
		if size -= file.Size(); i >= count || size < 0 {
			_ = os.Remove(file.path)
		}
	}
}
