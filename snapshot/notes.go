package snapshot

import (
	"context"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"task-delta/snapshot/store"
)

// note is what a Git tree cannot say about one name. A folder's notes are one blob of records
// "STATE PERM ID NAME\0", for just the names that need one. Notes form a tree of their own, so
// keeping and comparing them costs what changed.
type note struct {
	state State
	perm  fs.FileMode
	// id is a file's raw bytes, or a folder's notes.
	id store.ID
}

// usualPerm returns the permissions that need no note, given those of a plain file.
func usualPerm(plain fs.FileMode, mode filemode.FileMode) fs.FileMode {
	if mode == filemode.Regular {
		return plain
	}
	return plain | plain&0o444>>2
}

func appendNote(notes []byte, e *entry, plain fs.FileMode) []byte {
	n, mode := note{state: e.effectiveState(), perm: e.stamp.Mode.Perm(), id: e.raw}, e.mode
	if n.state == directory {
		n.id, mode = e.folder.notes, filemode.Dir
	}
	switch {
	case n.state == absent && e.folder != nil && !e.folder.id.IsZero():
		n.state = Sparse
	case n.state == absent, mode == filemode.Symlink && n.state == file:
		return notes
	case n.state == file || n.state == directory:
		if n.id.IsZero() && n.perm == usualPerm(plain, mode) {
			return notes
		}
	default:
		n.perm = 0
	}
	notes = strconv.AppendUint(append(notes, byte(n.state), ' '), uint64(n.perm), 8)
	notes = append(append(append(notes, ' '), n.id.String()...), ' ')
	return append(append(notes, e.name...), 0)
}

func readNotes(ctx context.Context, repo *store.Repository, id store.ID) (map[string]note, error) {
	if id.IsZero() {
		return map[string]note{}, nil
	}
	content, err := repo.ReadBlob(ctx, id)
	if err != nil {
		return nil, fmt.Errorf("reading a snapshot's notes: %w", err)
	}
	notes, ok := parseNotes(string(content))
	if !ok {
		return nil, fmt.Errorf("a snapshot's notes (%s) are %w; start a new task", id, store.ErrDamaged)
	}
	return notes, nil
}

func parseNotes(content string) (map[string]note, bool) {
	notes := make(map[string]note, strings.Count(content, "\x00"))
	for record := range strings.SplitSeq(strings.TrimSuffix(content, "\x00"), "\x00") {
		fields := strings.SplitN(record, " ", 4)
		if len(fields) != 4 || len(fields[0]) != 1 {
			return nil, false
		}
		perm, err := strconv.ParseUint(fields[1], 8, 9)
		n := note{state: State(fields[0][0]), perm: fs.FileMode(perm)}
		if err != nil || n.id.UnmarshalText([]byte(fields[2])) != nil {
			return nil, false
		}
		notes[fields[3]] = n
	}
	return notes, true
}
