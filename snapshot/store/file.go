package store

import (
	"io/fs"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// File is what one path holds at one moment. The zero File is an absent path.
type File struct {
	Mode filemode.FileMode `json:"mode"`
	// ID is the blob as Git would store it, or a submodule's commit.
	ID ID `json:"id"`
	// Raw is the blob of the bytes on disk, where Git's conversion changes them.
	Raw ID `json:"raw,omitzero"`
	// Perm is a regular file's permission bits. Only a task's files have them.
	Perm fs.FileMode `json:"perm,omitempty"`
}

// Exists reports whether the path held anything.
func (f File) Exists() bool { return f.Mode != filemode.Empty }

// OnDisk returns the blob that holds the bytes as they were in the working tree.
func (f File) OnDisk() ID {
	if f.Raw.IsZero() {
		return f.ID
	}
	return f.Raw
}
