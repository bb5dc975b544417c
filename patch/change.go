package patch

import (
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"task-delta/snapshot/store"
)

// Status says what happened to a path.
type Status string

// A rename is a deletion and an addition.
const (
	Added       Status = "added"
	Modified    Status = "modified"
	Deleted     Status = "deleted"
	TypeChanged Status = "typechange"
)

// Change is one path that differs between two moments. In a task, the two
// sides may have the same blob and differ only in raw bytes or permissions.
type Change struct {
	// Path is relative to the root, with forward slashes, and may hold any bytes.
	Path     string
	Old, New store.File
	// MovedFrom is the deleted path that had this added file's content.
	MovedFrom string

	Insertions, Deletions int
	Binary                bool
	// Approximate is set when time ran out before the lines were counted exactly.
	Approximate bool
}

// Status says what happened to the path.
func (c Change) Status() Status {
	switch {
	case !c.Old.Exists():
		return Added
	case !c.New.Exists():
		return Deleted
	case kind(c.Old.Mode) != kind(c.New.Mode):
		return TypeChanged
	default:
		return Modified
	}
}

const permissionBits = 0o777

func kind(mode filemode.FileMode) filemode.FileMode { return mode &^ permissionBits }

// Note describes what line counts and hunks cannot show, such as a new mode. It is often empty.
func (c Change) Note() string {
	if c.Status() == TypeChanged {
		return kindName(c.Old.Mode) + " became " + kindName(c.New.Mode)
	}
	if c.Status() != Modified {
		if mode := c.Old.Mode | c.New.Mode; kind(mode) != kind(filemode.Regular) {
			return kindName(mode)
		}
		return ""
	}
	var notes []string
	switch {
	case c.Old.Perm != c.New.Perm && c.Old.Perm != 0 && c.New.Perm != 0:
		notes = append(notes, fmt.Sprintf("mode %o -> %o", c.Old.Perm, c.New.Perm))
	case c.Old.Mode != c.New.Mode:
		notes = append(notes, fmt.Sprintf("mode %o -> %o", c.Old.Mode&permissionBits, c.New.Mode&permissionBits))
	case kind(c.New.Mode) != kind(filemode.Regular):
		notes = append(notes, kindName(c.New.Mode))
	}
	if c.Old.ID == c.New.ID && c.Old.OnDisk() != c.New.OnDisk() {
		notes = append(notes, "only line endings or other bytes that Git converts")
	}
	return strings.Join(notes, ", ")
}

func kindName(mode filemode.FileMode) string {
	switch mode {
	case filemode.Symlink:
		return "symbolic link"
	case filemode.Submodule:
		return "submodule"
	default:
		return "file"
	}
}
