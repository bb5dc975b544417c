package snapshot

import (
	"encoding/json"
	"fmt"
)

// Uncovered is a path that a snapshot leaves out. It is never stored, sent, deleted or overwritten.
// If it is tracked, the tree holds it as the user's index does.
type Uncovered struct {
	Path   string
	Reason string
}

// storedUncovered keeps a path's bytes whole, which a JSON string would not.
type storedUncovered struct {
	Path   []byte `json:"path"`
	Reason string `json:"reason"`
}

// MarshalJSON implements [json.Marshaler], with the path in base64.
func (u Uncovered) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedUncovered{[]byte(u.Path), u.Reason})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (u *Uncovered) UnmarshalJSON(data []byte) error {
	var stored storedUncovered
	err := json.Unmarshal(data, &stored)
	*u = Uncovered{string(stored.Path), stored.Reason}
	return err
}

func (f *folder) listUncovered(list []Uncovered, limits Limits) []Uncovered {
	if f.flags&holdsUncovered == 0 {
		return list
	}
	for i := range f.entries {
		entry := &f.entries[i]
		if state := entry.effectiveState(); state.uncovered() {
			list = append(list, Uncovered{f.path + entry.name, state.reason(limits)})
		} else if entry.folder != nil {
			list = entry.folder.listUncovered(list, limits)
		}
	}
	return list
}

func (s State) uncovered() bool { return s.reason(Limits{}) != "" }

func (s State) reason(limits Limits) string {
	switch s {
	case tooLarge:
		return "untracked and over " + size(limits.UntrackedFileSize)
	case unreadable:
		return "unreadable"
	case special:
		return "a special file"
	case restless:
		return "kept changing while it was read"
	case refusedName:
		return "a name that Git refuses"
	case noCommit:
		return "a nested repository without a commit"
	default:
		return ""
	}
}

// size writes a number of bytes exactly, in the largest unit that can.
func size(bytes int64) string {
	unit := "bytes"
	for _, larger := range []string{"KiB", "MiB", "GiB"} {
		if bytes != 0 && bytes%1024 == 0 {
			bytes, unit = bytes/1024, larger
		}
	}
	return fmt.Sprint(bytes, " ", unit)
}
