package restore

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"task-delta/snapshot/store"
)

const recordVersion = 1

// Record is what one restore did, or as the journal, what it set out to do.
type Record struct {
	ID   string
	Time time.Time
	// Edits are in the order in which they were made, and include the backups.
	Edits       []Edit
	FolderPerms map[string]fs.FileMode
	// Folders says which of the folders above the edits were there before.
	Folders map[string]bool
	// Label is the caller's own JSON.
	Label json.RawMessage
	// Unfinished marks the journal among [Restorer.Records].
	Unfinished bool
}

func newRecord(edits []Edit, label []byte) *Record {
	return &Record{ID: strings.ToLower(rand.Text()[:16]), Time: time.Now(), Edits: edits, Label: label}
}

// Objects returns the blobs that finishing or reversing the restore needs.
func (r *Record) Objects() []store.ID {
	var ids []store.ID
	seen := map[store.ID]bool{{}: true}
	for _, edit := range r.Edits {
		for _, id := range []store.ID{edit.Old.ID, edit.New.ID} {
			if !seen[id] {
				ids, seen[id] = append(ids, id), true
			}
		}
	}
	return ids
}

// Forward returns the request that makes the restore again, or finishes it. It lacks Now and Merge.
func (r *Record) Forward() Request {
	return Request{Edits: r.Edits, FolderPerms: r.FolderPerms, OwnFiles: true}
}

// Backward returns the request that takes the restore back. It lacks Now and Merge.
func (r *Record) Backward() Request {
	return Request{Edits: Reversed(r.Edits), FolderPerms: r.FolderPerms, KeepFolders: r.Folders, OwnFiles: true}
}

// storedRecord holds paths as bytes, which JSON strings would not keep whole.
type storedRecord struct {
	Version int             `json:"version"`
	ID      string          `json:"id"`
	Time    time.Time       `json:"time"`
	Label   json.RawMessage `json:"label,omitempty"`
	Edits   []storedEdit    `json:"edits"`
	Folders []storedFolder  `json:"folders,omitempty"`
}

type storedEdit struct {
	Path []byte     `json:"path"`
	Old  store.File `json:"old,omitzero"`
	New  store.File `json:"new,omitzero"`
}

type storedFolder struct {
	Path    []byte      `json:"path"`
	Perm    fs.FileMode `json:"perm"`
	Existed bool        `json:"existed,omitempty"`
}

func (r *Record) save(file string) error {
	stored := storedRecord{Version: recordVersion, ID: r.ID, Time: r.Time, Label: r.Label}
	for _, edit := range r.Edits {
		stored.Edits = append(stored.Edits, storedEdit{[]byte(edit.Path), edit.Old, edit.New})
	}
	for folder, perm := range r.FolderPerms {
		stored.Folders = append(stored.Folders, storedFolder{[]byte(folder), perm, r.Folders[folder]})
	}
	content, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	return store.ReplaceFileDurably(file, content)
}

func readRecord(file string) (*Record, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var stored storedRecord
	err = json.Unmarshal(content, &stored)
	if stored.Version > recordVersion {
		return nil, fmt.Errorf("%s was written by a newer task-delta; upgrade this one", file)
	} else if err != nil || !isInside(stored.ID) || stored.ID == journalName {
		return nil, fmt.Errorf("%s is %w; delete it to go on without it", file, store.ErrDamaged)
	}
	record := &Record{ID: stored.ID, Time: stored.Time, Label: stored.Label, FolderPerms: map[string]fs.FileMode{}, Folders: map[string]bool{}}
	for _, edit := range stored.Edits {
		record.Edits = append(record.Edits, Edit{string(edit.Path), edit.Old, edit.New})
	}
	for _, folder := range stored.Folders {
		record.FolderPerms[string(folder.Path)], record.Folders[string(folder.Path)] = folder.Perm, folder.Existed
	}
	return record, nil
}

const journalName = "journal"

func (r *Restorer) recordsFolder() string       { return filepath.Join(r.repo.Dir, "restores") }
func (r *Restorer) recordFile(id string) string { return filepath.Join(r.recordsFolder(), id+".json") }
func (r *Restorer) journalFile() string         { return r.recordFile(journalName) }

// Interrupted returns the journal of a restore whose process died, and nil if there is none.
func (r *Restorer) Interrupted() (*Record, error) {
	if _, err := os.Stat(r.journalFile()); err != nil {
		return nil, nil
	}
	lock := r.lock()
	defer lock.Close()
	if free, err := lock.TryRLock(); !free {
		return nil, err
	}
	return r.journal()
}

func (r *Restorer) journal() (*Record, error) {
	journal, err := readRecord(r.journalFile())
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return journal, err
}

// Record returns a finished restore. After [Restorer.Forget] the error is [fs.ErrNotExist].
func (r *Restorer) Record(id string) (*Record, error) { return readRecord(r.recordFile(id)) }

// Records returns every finished restore and any journal. Damaged ones are passed over.
func (r *Restorer) Records() (records []*Record, err error) {
	files, err := os.ReadDir(r.recordsFolder())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, file := range files {
		if id, isRecord := strings.CutSuffix(file.Name(), ".json"); isRecord {
			if record, err := r.Record(id); err == nil {
				record.Unfinished = id == journalName
				records = append(records, record)
			} else if !errors.Is(err, store.ErrDamaged) && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
		}
	}
	return records, nil
}

// Forget removes the record of a finished restore, and never the journal.
func (r *Restorer) Forget(id string) error {
	if err := os.Remove(r.recordFile(id)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
