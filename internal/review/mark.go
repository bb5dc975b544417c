package review

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"task-delta/internal/history"
	"task-delta/snapshot/store"
)

// Notes is the user's review of a settled task.
type Notes struct {
	Version  int                  `json:"v"`
	Reviewed []history.StoredPath `json:"reviewed,omitempty"`
	Comments []Comment            `json:"comments,omitempty"`
}

func notesFile(taskDir string) string { return filepath.Join(taskDir, "review.json") }

// LoadNotes reads the notes in a task's folder. They are empty if none were made.
func LoadNotes(taskDir string) (Notes, error) {
	var notes Notes
	content, err := os.ReadFile(notesFile(taskDir))
	if errors.Is(err, fs.ErrNotExist) {
		return notes, nil
	}
	if err == nil {
		err = json.Unmarshal(content, &notes)
	}
	switch {
	case notes.Version > store.Format:
		return Notes{}, store.ErrNewerFormat
	case err != nil:
		return Notes{}, fmt.Errorf("cannot read the review (%w); mend or delete %s", err, notesFile(taskDir))
	}
	return notes, nil
}

// Save writes the notes into a task's folder.
func (n *Notes) Save(taskDir string) error {
	n.Version = store.Format
	content, err := json.Marshal(n)
	if err == nil {
		err = store.ReplaceFile(notesFile(taskDir), content)
	}
	if err != nil {
		return fmt.Errorf("saving the review: %w", err)
	}
	return nil
}

// Mark sets whether some files are reviewed.
func (n *Notes) Mark(paths []string, reviewed bool) {
	n.Reviewed = slices.DeleteFunc(n.Reviewed, func(path history.StoredPath) bool { return slices.Contains(paths, path.String()) })
	if reviewed {
		for _, path := range paths {
			n.Reviewed = append(n.Reviewed, history.StorePath(path))
		}
	}
}
