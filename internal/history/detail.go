package history

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"
	"unicode/utf8"

	"task-delta/patch"
	"task-delta/snapshot"
	"task-delta/snapshot/store"
)

// StoredPath is a path in a JSON file. A JSON string holds only UTF-8, so any other is kept as bytes.
type StoredPath struct {
	Text  string `json:"path,omitempty"`
	Bytes []byte `json:"path_base64,omitempty"`
}

// StorePath returns the stored form of a path.
func StorePath(path string) StoredPath {
	if utf8.ValidString(path) {
		return StoredPath{Text: path}
	}
	return StoredPath{Bytes: []byte(path)}
}

func (p StoredPath) String() string { return p.Text + string(p.Bytes) }

type storedChange struct {
	StoredPath
	Old         store.File `json:"old,omitzero"`
	New         store.File `json:"new,omitzero"`
	MovedFrom   StoredPath `json:"moved_from,omitzero"`
	Insertions  int        `json:"insertions,omitempty"`
	Deletions   int        `json:"deletions,omitempty"`
	Binary      bool       `json:"binary,omitempty"`
	Approximate bool       `json:"approximate,omitempty"`
}

type storedStep struct {
	Call    Call           `json:"call,omitzero"`
	Started time.Time      `json:"started"`
	Shared  bool           `json:"shared,omitempty"`
	Files   []storedChange `json:"files"`
}

type storedFolder struct {
	StoredPath
	Perm fs.FileMode `json:"perm"`
}

type storedDetail struct {
	Files     []storedChange       `json:"files"`
	Uncovered []snapshot.Uncovered `json:"uncovered,omitempty"`
	Steps     []storedStep         `json:"steps,omitempty"`
	Upstream  []StoredPath         `json:"upstream,omitempty"`
	Folders   []storedFolder       `json:"folders,omitempty"`
}

// DetailFile returns the path of the file that lists what a task changed.
func (s *Store) DetailFile(id string) string { return filepath.Join(s.TaskDir(id), "changes.json") }

func (s *Store) writeDetail(id string, detail Detail) error {
	stored := storedDetail{
		Files:     convert(detail.Files, storeChange),
		Uncovered: detail.Uncovered,
		Upstream:  convert(detail.Upstream, StorePath),
		Steps: convert(detail.Steps, func(step Step) storedStep {
			return storedStep{step.Call, step.Started, step.Shared, convert(step.Files, storeChange)}
		}),
		Folders: convert(slices.Sorted(maps.Keys(detail.FolderPerms)), func(path string) storedFolder {
			return storedFolder{StorePath(path), detail.FolderPerms[path]}
		}),
	}
	content, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	return writeError(store.ReplaceFile(s.DetailFile(id), content))
}

// Detail returns what a settled task changed. An expired task keeps this list, but not the content.
func (s *Store) Detail(id string) (Detail, error) {
	var stored storedDetail
	content, err := os.ReadFile(s.DetailFile(id))
	if err == nil {
		err = json.Unmarshal(content, &stored)
	}
	if err == nil && len(stored.Files) == 0 {
		err = errors.New("it lists no file")
	}
	if err != nil {
		return Detail{}, fmt.Errorf("the record of task %s is %w (%w); other tasks are not affected", id, store.ErrDamaged, err)
	}
	detail := Detail{
		Files:     convert(stored.Files, loadChange),
		Uncovered: stored.Uncovered,
		Upstream:  convert(stored.Upstream, StoredPath.String),
		Steps: convert(stored.Steps, func(step storedStep) Step {
			return Step{step.Call, step.Started, step.Shared, convert(step.Files, loadChange)}
		}),
		FolderPerms: make(map[string]fs.FileMode, len(stored.Folders)),
	}
	for _, folder := range stored.Folders {
		detail.FolderPerms[folder.String()] = folder.Perm
	}
	return detail, nil
}

func storeChange(c patch.Change) storedChange {
	return storedChange{StorePath(c.Path), c.Old, c.New, StorePath(c.MovedFrom), c.Insertions, c.Deletions, c.Binary, c.Approximate}
}

func loadChange(c storedChange) patch.Change {
	return patch.Change{
		Path: c.String(), Old: c.Old, New: c.New, MovedFrom: c.MovedFrom.String(),
		Insertions: c.Insertions, Deletions: c.Deletions, Binary: c.Binary, Approximate: c.Approximate,
	}
}

func convert[From, To any](items []From, one func(From) To) []To {
	converted := slices.Grow([]To(nil), len(items))
	for _, item := range items {
		converted = append(converted, one(item))
	}
	return converted
}
