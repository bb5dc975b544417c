package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gofrs/flock"
)

// Nobody but the owner may read the private store.
const (
	FolderPerm fs.FileMode = 0o700
	FilePerm   fs.FileMode = 0o600
)

// TempPrefix begins the name of every file and folder that is still being written. Git's own
// clean-up knows it too.
const TempPrefix = "tmp_obj_"

// Format is the version of everything in the private store that is not a cache.
const Format = 1

// ErrNewerFormat says that a later release wrote the store.
var ErrNewerFormat = errors.New("this worktree's history was written by a newer task-delta; upgrade to read it")

// CheckFormat refuses a private folder that this release might misread.
func CheckFormat(dir string) error {
	content, _ := os.ReadFile(formatFile(dir))
	if version, _ := strconv.Atoi(strings.TrimSpace(string(content))); version > Format {
		return ErrNewerFormat
	}
	return nil
}

func formatFile(dir string) string { return filepath.Join(dir, "format") }

// Prepare makes the private store if it is missing, and returns its epoch. While the epoch stays
// the same, no object that was written has been removed.
func (r *Repository) Prepare() (epoch string, err error) {
	if err := CheckFormat(r.Dir); err != nil {
		return "", err
	}
	content, err := os.ReadFile(r.EpochFile())
	if err == nil && len(content) > 0 {
		return string(content), nil
	}
	epoch = rand.Text()
	if err = os.MkdirAll(r.privateObjects(), FolderPerm); err == nil {
		// The caller may not hold the objects' lock yet, so nothing is written aside among them: a sweep would take it.
		err = errors.Join(ReplaceFile(formatFile(r.Dir), fmt.Appendln(nil, Format)), writeAside(r.Dir, func(file *os.File) (string, error) {
			_, err := file.WriteString(epoch)
			return r.EpochFile(), err
		}))
	}
	if err != nil {
		return "", writeError(err)
	}
	return epoch, nil
}

// EndEpoch must be called before private objects are removed. It makes every private index start afresh.
func (r *Repository) EndEpoch() error {
	if err := os.Remove(r.EpochFile()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// EpochFile returns the path of the file that holds the epoch. Its times mean nothing.
func (r *Repository) EpochFile() string { return filepath.Join(r.privateObjects(), "epoch") }

// ObjectsLock returns the lock that guards against the removal of private objects. Hold it shared
// from writing an object until something on disk refers to it, and exclusively to remove any.
func (r *Repository) ObjectsLock() *flock.Flock {
	return flock.New(filepath.Join(r.Dir, "objects.lock"), flock.SetPermissions(FilePerm))
}

// ReplaceFile writes a private file aside and renames it into place.
func ReplaceFile(path string, content []byte) error {
	return writeAside(filepath.Dir(path), func(file *os.File) (string, error) {
		_, err := file.Write(content)
		return path, err
	})
}

// writeAside has write fill a new private file in dir, and renames it to the path that write returns.
func writeAside(dir string, write func(*os.File) (string, error)) error {
	file, err := os.CreateTemp(dir, TempPrefix)
	if err != nil {
		return err
	}
	path, err := write(file)
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

func writeError(err error) error {
	return fmt.Errorf("cannot write to the Git directory (%w); check its free space and permissions", err)
}

// readCloser is a reader with its own way to close.
type readCloser struct {
	io.Reader
	close func() error
}

func (r readCloser) Close() error { return r.close() }
