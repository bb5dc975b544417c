package restore

import (
	"cmp"
	"context"
	"io/fs"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"task-delta/snapshot/store"
)

// Edit turns what a path holds from one thing into another.
type Edit struct {
	// Path is relative to the root, with forward slashes.
	Path     string
	Old, New store.File
}

// Reversed returns the edits that take these back.
func Reversed(edits []Edit) []Edit {
	reversed := make([]Edit, 0, len(edits))
	for _, edit := range slices.Backward(edits) {
		reversed = append(reversed, Edit{edit.Path, edit.New, edit.Old})
	}
	return reversed
}

// OnDisk reduces a file to what the working tree holds of it, so that files compare with ==.
func OnDisk(file store.File) store.File {
	if !isRegular(file) {
		return store.File{Mode: file.Mode, ID: file.ID}
	}
	return regular(file.OnDisk(), file.Perm)
}

func regular(id store.ID, perm fs.FileMode) store.File {
	const ownerExecutes = 0o100
	if perm&ownerExecutes != 0 {
		return store.File{Mode: filemode.Executable, ID: id, Perm: perm}
	}
	return store.File{Mode: filemode.Regular, ID: id, Perm: perm}
}

func isRegular(file store.File) bool {
	return file.Mode == filemode.Regular || file.Mode == filemode.Executable
}

// Merge returns the blob that has the changes of both ours and theirs, or says why they conflict.
type Merge func(ctx context.Context, base, ours, theirs store.ID) (merged store.ID, conflict string, err error)

// carryOut works out what one path holds after its edits. A conflicting edit wins.
func carryOut(ctx context.Context, merge Merge, current store.File, edits []Edit) (Change, error) {
	change := Change{Edit: Edit{edits[0].Path, current, current}}
	if current != edits[0].Old {
		// The file may be some way along already.
		for i, edit := range slices.Backward(edits) {
			if edit.New == current {
				edits = edits[i+1:]
				break
			}
		}
	}
	for len(edits) > 0 {
		edit := edits[0]
		for edits = edits[1:]; len(edits) > 0 && edits[0].Old == edit.New; edits = edits[1:] {
			edit.New = edits[0].New
		}
		if err := change.take(ctx, merge, edit); err != nil {
			return Change{}, err
		}
	}
	return change, nil
}

func (c *Change) take(ctx context.Context, merge Merge, edit Edit) (err error) {
	now, result, conflict := c.New, edit.New, ""
	switch {
	case edit.Old == edit.New:
		result = now
	case now == edit.Old || now == edit.New:
	case isRegular(now) && isRegular(edit.New) && (isRegular(edit.Old) || now.ID == edit.New.ID):
		if !isRegular(edit.Old) {
			edit.Old = edit.New
		}
		var id store.ID
		if id, conflict, err = mergeContent(ctx, merge, edit.Old.ID, now.ID, edit.New.ID); conflict != "" {
			id = edit.New.ID
		}
		// Bits that were changed since keep their value.
		perm := now.Perm ^ (edit.Old.Perm^edit.New.Perm)&^(edit.Old.Perm^now.Perm)
		if id != edit.New.ID {
			// Later work was never open to anyone who could not read it until now.
			const othersAccess = 0o066
			perm, c.Merged = perm&^(othersAccess&^now.Perm), true
		}
		result = regular(id, perm)
	case !now.Exists():
		conflict = "it has been deleted since"
	case !edit.Old.Exists():
		conflict = "another file has taken its place"
	case isRegular(now) && now.ID == edit.Old.ID && isRegular(edit.Old):
		// Only its permissions changed, and it is to go.
	default:
		conflict = "it has been changed since"
	}
	c.New, c.Conflict = result, cmp.Or(c.Conflict, conflict)
	return err
}

func mergeContent(ctx context.Context, merge Merge, base, ours, theirs store.ID) (store.ID, string, error) {
	switch {
	case ours == base || ours == theirs:
		return theirs, "", nil
	case theirs == base:
		return ours, "", nil
	default:
		return merge(ctx, base, ours, theirs)
	}
}
