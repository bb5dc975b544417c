package store

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"github.com/sourcegraph/conc/pool"
)

// SyncObjects makes private objects outlast a power cut.
func (r *Repository) SyncObjects(ids []ID) error {
	paths := map[string]bool{r.privateObjects(): true}
	for _, id := range ids {
		file := loosePath(r.privateObjects(), id)
		paths[file], paths[filepath.Dir(file)] = true, true
	}
	return Sync(slices.Collect(maps.Keys(paths)))
}

// ReplaceFileDurably is [ReplaceFile] for a file that must outlast a power cut. It makes the file's folder.
func ReplaceFileDurably(path string, content []byte) error {
	folder := filepath.Dir(path)
	err := os.MkdirAll(folder, FolderPerm)
	if err == nil {
		err = writeAside(folder, func(file *os.File) (string, error) {
			_, err := file.Write(content)
			return path, errors.Join(err, file.Sync())
		})
	}
	if err == nil {
		err = syncPath(folder)
	}
	if err != nil {
		return writeError(err)
	}
	return nil
}

// Sync flushes files and folders to the disk.
func Sync(paths []string) error {
	const many, atOnce = 256, 32
	// Each flush waits for the disk, so for many files it is quicker to flush all there is.
	if len(paths) > many && syncFileSystems(paths) {
		return nil
	}
	group := pool.New().WithErrors().WithFirstError().WithMaxGoroutines(atOnce)
	for _, path := range paths {
		group.Go(func() error { return syncPath(path) })
	}
	return group.Wait()
}

func syncPath(path string) error {
	flag := os.O_RDONLY
	if runtime.GOOS == "windows" {
		flag = os.O_RDWR
	}
	file, err := os.OpenFile(path, flag, 0)
	if err == nil {
		err = errors.Join(file.Sync(), file.Close())
	}
	// Not every system can flush a folder, or a file that is not open to us.
	for _, cannot := range []error{fs.ErrPermission, errors.ErrUnsupported, syscall.EINVAL, syscall.EISDIR} {
		if errors.Is(err, cannot) {
			return nil
		}
	}
	return err
}
