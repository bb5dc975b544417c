package patch

import (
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

func kind(mode filemode.FileMode) filemode.FileMode {
	const permissionBits = 0o777
	return mode &^ permissionBits
}
