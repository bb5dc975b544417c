package history

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"task-delta/snapshot"
	"task-delta/snapshot/store"
)

// Journal is a task that has started and is not in the log yet: its Opening, then a line per Event.
// A tool call only appends to it, and all comparing waits until the task settles.
// Changing a journal needs the store's lock.
type Journal struct {
	Opening
	// Active is when it was last written to.
	Active time.Time

	store *Store
	path  string
}

// Opening is the first line of a journal.
type Opening struct {
	Task     Task              `json:"task"`
	Baseline snapshot.Snapshot `json:"baseline"`
	Head     store.ID          `json:"head,omitzero"`
	// ReportsCalls is set if the agent reports every tool call, so that other changes are not its own.
	ReportsCalls bool `json:"reports_calls,omitempty"`
	// Claimed is set if the process that started the task holds its claim until it settles.
	Claimed bool `json:"claimed,omitempty"`
}

// Event is something that happened during a task.
type Event struct {
	At time.Time `json:"at"`
	// Snapshot is the working tree at that time, unless the event only marks the task.
	Snapshot snapshot.Snapshot `json:"snapshot,omitzero"`
	Begin    *Call             `json:"begin,omitempty"`
	// End is the ID of a call that ended.
	End         string `json:"end,omitempty"`
	Overlapping bool   `json:"overlapping,omitempty"`
	// Close is set on the last event.
	Close *Closing `json:"close,omitempty"`
}

// Closing is how a task ended.
type Closing struct {
	Interrupted bool `json:"interrupted,omitempty"`
	// Head is where HEAD went during the task, if it ended elsewhere than it began.
	Head []store.HeadVisit `json:"head,omitempty"`
}

const (
	runningSuffix = ".running"
	endedSuffix   = ".ended"
	claimSuffix   = ".claim"
)

func (s *Store) runningDir() string { return filepath.Join(s.dir, "running") }

// journalFile names a journal by a hash, as a session's ID may be any text.
func (s *Store) journalFile(key string) string {
	sum := sha256.Sum256([]byte(SessionID(key)))
	return filepath.Join(s.runningDir(), hex.EncodeToString(sum[:12])+runningSuffix)
}

// Open starts the journal of a task. Later calls find it by key.
func (s *Store) Open(key string, opening Opening) (*Journal, error) {
	line, err := json.Marshal(opening)
	if err != nil {
		return nil, err
	}
	journal := &Journal{Opening: opening, store: s, path: s.journalFile(key)}
	if err = os.MkdirAll(s.runningDir(), store.FolderPerm); err == nil {
		err = store.ReplaceFile(journal.path, append(line, '\n'))
	}
	return journal, writeError(err)
}

// Running returns the journal with the given key, or nil.
func (s *Store) Running(key string) *Journal { return s.readJournal(s.journalFile(key)) }

// RunningJournals returns the tasks that have not ended, newest first.
func (s *Store) RunningJournals() []*Journal { return s.journals(runningSuffix) }

// EndedJournals returns the tasks that have ended but are not in the log yet, newest first.
func (s *Store) EndedJournals() []*Journal { return s.journals(endedSuffix) }

func (s *Store) journalFiles(suffix string) (paths []string) {
	entries, _ := os.ReadDir(s.runningDir())
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), suffix) {
			paths = append(paths, filepath.Join(s.runningDir(), entry.Name()))
		}
	}
	return paths
}

func (s *Store) journals(suffix string) []*Journal {
	journals := slices.DeleteFunc(convert(s.journalFiles(suffix), s.readJournal), func(j *Journal) bool { return j == nil })
	slices.SortFunc(journals, func(a, b *Journal) int { return b.Task.Started.Compare(a.Task.Started) })
	return journals
}

func (s *Store) readJournal(path string) *Journal {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	journal := &Journal{store: s, path: path}
	line, _ := bufio.NewReader(file).ReadBytes('\n')
	info, err := file.Stat()
	if err != nil || json.Unmarshal(line, &journal.Opening) != nil || !validID(journal.Task.ID) {
		return nil
	}
	// Without its baseline, a task would seem to have made every file.
	if tree := journal.Baseline.Tree; tree.IsZero() || tree != journal.Task.From {
		return nil
	}
	journal.Active = info.ModTime()
	return journal
}

// Append adds an event.
func (j *Journal) Append(event Event) error {
	err := appendLine(j.path, event)
	if err == nil && event.Snapshot.Tree.IsZero() {
		// A mark left by another task is no sign of life.
		_ = os.Chtimes(j.path, j.Active, j.Active)
	}
	return err
}

// Events returns the events so far. A torn line is passed over.
func (j *Journal) Events() ([]Event, error) {
	content, err := os.ReadFile(j.path)
	_, content, _ = bytes.Cut(content, []byte("\n"))
	var events []Event
	for line := range bytes.Lines(content) {
		var event Event
		if json.Unmarshal(line, &event) == nil {
			events = append(events, event)
		}
	}
	return events, err
}

// End frees the journal's key for the next task. The closing event must be in it already.
func (j *Journal) End() error {
	ended := filepath.Join(j.store.runningDir(), j.Task.ID+endedSuffix)
	if err := os.Rename(j.path, ended); err != nil {
		return writeError(err)
	}
	j.path = ended
	return nil
}

// Remove deletes the journal, and the task's folder too unless the task is in the log.
func (j *Journal) Remove(recorded bool) error {
	if !recorded {
		if err := os.RemoveAll(j.store.TaskDir(j.Task.ID)); err != nil {
			return writeError(err)
		}
	}
	if err := os.Remove(j.path); !errors.Is(err, fs.ErrNotExist) {
		return writeError(err)
	}
	return nil
}

// Claim makes this process the one that answers for a task, unless a live one already does.
func (s *Store) Claim(id string) (release func(), ok bool) {
	if os.MkdirAll(s.runningDir(), store.FolderPerm) != nil {
		return nil, false
	}
	lock := newLock(filepath.Join(s.runningDir(), id+claimSuffix))
	if ok, _ = lock.TryLock(); !ok {
		return nil, false
	}
	return func() {
		_ = lock.Close()
		_ = os.Remove(lock.Path())
	}, true
}
