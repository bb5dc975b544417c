package restore

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"task-delta/snapshot/internal/disk"
	"task-delta/snapshot/store"
)

// ErrChanged says that the working tree is no longer as it was when the plan was made.
var ErrChanged = errors.New("it changed after the plan was made")

// linkAbove fails if a symbolic link or a file stands among the folders that lead to a path.
func linkAbove(root, name string) error {
	for folder := range foldersAbove(name) {
		if info, err := os.Lstat(filepath.Join(root, folder)); err == nil && !info.IsDir() {
			return fmt.Errorf("%q is not a folder: %w", folder, ErrChanged)
		}
	}
	return nil
}

// holds fails unless a path holds exactly this file. A folder counts as no file.
func holds(repo *store.Repository, name string, want store.File) error {
	if err := linkAbove(repo.Root, name); err != nil {
		return err
	}
	absolute := filepath.Join(repo.Root, name)
	info, err := os.Lstat(absolute)
	var found store.File
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case info.IsDir():
	case !want.Exists():
		return ErrChanged
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(absolute)
		if err != nil {
			return err
		}
		found = store.File{Mode: filemode.Symlink, ID: repo.Hash(plumbing.BlobObject, []byte(filepath.ToSlash(target)))}
	default:
		if found, err = hashFile(repo, absolute); err != nil {
			return err
		}
		if want.Mode == filemode.Symlink {
			// Without core.symlinks, a link is a plain file that holds its target.
			found = store.File{Mode: want.Mode, ID: found.ID}
		}
	}
	if found != want {
		return ErrChanged
	}
	return nil
}

func hashFile(repo *store.Repository, absolute string) (store.File, error) {
	file, stamp, err := disk.Open(absolute)
	if err != nil {
		return store.File{}, err
	}
	defer file.Close()
	if !stamp.Mode.IsRegular() {
		return store.File{}, ErrChanged
	}
	id, err := repo.HashStream(io.NewSectionReader(file, 0, stamp.Size), stamp.Size)
	if errors.Is(err, io.EOF) || disk.StampOf(absolute) != stamp {
		err = ErrChanged
	}
	return regular(id, stamp.Mode.Perm()), err
}
