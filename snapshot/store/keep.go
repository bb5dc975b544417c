package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"

	"task-delta/snapshot/internal/disk"
)

// Keep makes sure that the private store has its own copy of each blob, out of reach of "git gc".
func (r *Repository) Keep(ctx context.Context, blobs []ID) error {
	var borrowed []ID
	for _, id := range blobs {
		if !r.Owns(id) {
			borrowed = append(borrowed, id)
		}
	}
	return r.ReadBlobs(ctx, borrowed, func(i int, size int64, content io.Reader) error {
		id, err := r.WriteStream(content, size)
		if err == nil && id != borrowed[i] {
			return fmt.Errorf(`the repository's object %s is %w or replaced; see "git fsck" and "git replace"`, borrowed[i], ErrDamaged)
		}
		return err
	})
}

// LooseObjects lists the repository's objects that are in no pack.
func (r *Repository) LooseObjects() map[ID]bool {
	loose := map[ID]bool{}
	folders, _ := os.ReadDir(r.sharedObjects())
	for _, folder := range folders {
		if len(folder.Name()) != 2 {
			continue
		}
		files, _ := os.ReadDir(filepath.Join(r.sharedObjects(), folder.Name()))
		for _, file := range files {
			if id, err := ParseID(folder.Name() + file.Name()); err == nil {
				loose[id] = true
			}
		}
	}
	return loose
}

// KeepLoose puts one of the repository's loose objects into the private store: a large one as a hard link.
func (r *Repository) KeepLoose(id ID) error {
	if r.Owns(id) {
		return nil
	}
	const large = 64 << 10
	from, to := loosePath(r.sharedObjects(), id), loosePath(r.privateObjects(), id)
	if info, err := os.Stat(from); err == nil && info.Size() >= large && os.MkdirAll(filepath.Dir(to), FolderPerm) == nil && os.Link(from, to) == nil {
		return nil
	}
	err := copyLoose(r.sharedObjects(), r.privateObjects(), id, FolderPerm)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // it has just been packed
	}
	return err
}

// Published reports whether the repository has an object loose.
func (r *Repository) Published(id ID) bool { return hasLoose(r.sharedObjects(), id) }

// Publish copies a private object into the repository, readable by whoever can read the others there.
// One that was stored before the given time, by the clock that stamps files, is checked on the way:
// Git would trust a damaged copy, and never write the object again.
func (r *Repository) Publish(id ID, trustedSince int64) error {
	if r.Published(id) {
		return nil
	}
	info, err := os.Stat(r.sharedObjects())
	if err != nil {
		return err
	}
	folderPerm := info.Mode() & (fs.ModePerm | fs.ModeSetgid)
	if disk.StampOf(loosePath(r.privateObjects(), id)).Ctime >= trustedSince {
		return copyLoose(r.privateObjects(), r.sharedObjects(), id, folderPerm)
	}
	object, size, err := r.openPrivate(id, plumbing.AnyObject)
	if err != nil {
		return err
	}
	defer object.Close()
	return writeLoose(loosePath(r.sharedObjects(), id), folderPerm, func(file *os.File) error { return compress(file, object.kind, object, size) })
}

func copyLoose(from, to string, id ID, folderPerm fs.FileMode) error {
	source, err := os.Open(loosePath(from, id))
	if err != nil {
		return err
	}
	defer source.Close()
	return writeLoose(loosePath(to, id), folderPerm, func(file *os.File) error {
		_, err := io.Copy(file, source)
		return err
	})
}
