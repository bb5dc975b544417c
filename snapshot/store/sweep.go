package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// IsLoss reports whether an error says that an object is missing or damaged.
func IsLoss(err error) bool { return errors.Is(err, ErrMissing) || errors.Is(err, ErrDamaged) }

// onDisk rounds a file's size up to the blocks that it takes.
func onDisk(size int64) int64 {
	const block = 4096
	return (size + block - 1) / block * block
}

// DiskUsage returns the space that a file or a whole folder takes.
func DiskUsage(path string) (bytes int64) {
	eachFile(path, func(_ string, info fs.FileInfo) { bytes += onDisk(info.Size()) })
	return bytes
}

// eachFile passes over what it cannot read, and what vanishes meanwhile.
func eachFile(dir string, visit func(path string, info fs.FileInfo)) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				visit(path, info)
			}
		}
		return nil
	})
}

// Size returns the space that deleting the private store would free.
func (r *Repository) Size() (bytes int64) {
	eachFile(r.Dir, func(path string, info fs.FileInfo) {
		pack, pinned := strings.CutPrefix(path, r.pinnedObjects())
		if linked := pinned && exists(r.sharedObjects()+pack) || strings.HasSuffix(path, lfsSuffix); !linked {
			bytes += onDisk(info.Size())
		}
	})
	return bytes
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Inventory is what the private store holds at one moment.
type Inventory struct {
	// Objects gives the space that each object takes.
	Objects map[ID]int64
	// Leftovers are files that are being written, unless their writer was killed.
	Leftovers []string
}

// Inventory lists the private objects.
func (r *Repository) Inventory() Inventory {
	inventory := Inventory{Objects: map[ID]int64{}, Leftovers: leftoversIn(r.privateObjects())}
	folders, _ := os.ReadDir(r.privateObjects())
	for _, folder := range folders {
		if len(folder.Name()) != 2 {
			continue
		}
		eachFile(filepath.Join(r.privateObjects(), folder.Name()), func(path string, info fs.FileInfo) {
			if id, err := ParseID(folder.Name() + info.Name()); err == nil {
				inventory.Objects[id] = onDisk(info.Size())
			} else if id, err := ParseID(folder.Name() + strings.TrimSuffix(info.Name(), lfsSuffix)); err == nil {
				inventory.Objects[id] = 0 // the space is Git LFS's
			} else {
				inventory.Leftovers = append(inventory.Leftovers, path)
			}
		})
	}
	return inventory
}

func leftoversIn(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), TempPrefix) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// OldLeftovers lists the half-written files in a folder whose writers take no lock.
func OldLeftovers(dir string) []string {
	return slices.DeleteFunc(leftoversIn(dir), func(path string) bool { return !Stale(path) })
}

// Stale reports whether a file has lain untouched for longer than any write lasts.
func Stale(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && time.Since(info.ModTime()).Abs() > time.Hour
}

// SweepLargeLeftovers removes what killed processes had written of large files, unless a live one
// may be writing. It is cheap enough to do before each task, so that they cannot pile up.
func (r *Repository) SweepLargeLeftovers() {
	leftovers := leftoversIn(r.privateObjects())
	if len(leftovers) == 0 {
		return
	}
	lock := r.ObjectsLock()
	defer lock.Close()
	if alone, _ := lock.TryLock(); alone {
		for _, path := range leftovers {
			_ = os.RemoveAll(path)
		}
	}
}

// RemoveObjects deletes private objects for about as long as turn, and returns those that are left.
// The caller holds the objects lock exclusively.
func (r *Repository) RemoveObjects(ids []ID, turn time.Duration) (left []ID, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	if err := r.EndEpoch(); err != nil {
		return nil, err
	}
	began := time.Now()
	for i, id := range ids {
		err := os.Remove(loosePath(r.privateObjects(), id))
		if errors.Is(err, fs.ErrNotExist) {
			err = os.Remove(r.lfsLink(id))
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if time.Since(began) >= turn {
			return ids[i+1:], nil
		}
	}
	return nil, nil
}
