package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Folder is a folder whose names can be looked up.
type Folder struct{ path string }

// OpenFolder opens a folder, but not a link to one.
func OpenFolder(path string) (Folder, error) {
	stamp, err := Folder{path}.Stamp()
	if err == nil && !stamp.Mode.IsDir() {
		err = fs.ErrNotExist
	}
	return Folder{path}, err
}

// Close releases the folder.
func (Folder) Close() {}

// Stamp returns the folder's own stamp.
func (f Folder) Stamp() (Stamp, error) { return stampFrom(os.Lstat(f.path)) }

// Lstat returns the stamp of a name in the folder.
func (f Folder) Lstat(name string) (Stamp, error) {
	return stampFrom(os.Lstat(filepath.Join(f.path, name)))
}

// List returns the folder's entries.
func (f Folder) List() ([]fs.DirEntry, error) { return os.ReadDir(f.path) }

// File is a file open for reading.
type File struct{ *os.File }

// Open opens a file.
func Open(path string) (File, Stamp, error) {
	file, err := os.Open(path)
	if err != nil {
		return File{}, Stamp{}, err
	}
	stamp, err := stampFrom(file.Stat())
	if err != nil {
		_ = file.Close()
	}
	return File{file}, stamp, err
}

// Close releases the file.
func (f File) Close() { _ = f.File.Close() }

// Gone reports whether err says that a path no longer leads to what was there.
func Gone(err error) bool { return errors.Is(err, fs.ErrNotExist) }

// Owned is never sure on Windows, which leaves the question to Git.
func Owned(string) bool { return false }

// Now returns a time that no later stamp is before. FAT rounds to two seconds.
func Now(string) (int64, error) { return time.Now().Add(-2 * time.Second).UnixNano(), nil }

func stat(path string) (Stamp, error) { return stampFrom(os.Stat(path)) }

func stampFrom(info fs.FileInfo, err error) (Stamp, error) {
	if err != nil {
		return Stamp{}, err
	}
	modified := info.ModTime().UnixNano()
	return Stamp{Mtime: modified, Ctime: modified, Size: info.Size(), Mode: info.Mode()}, nil
}
