package restore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"task-delta/snapshot/store"
)

// tempPrefix begins the name of each file that waits beside its place.
const tempPrefix = ".task-delta-restore-"

// writer carries edits out in the working tree. Every change goes through root, which cannot leave it.
type writer struct {
	*Restorer
	root        *os.Root
	folderPerms map[string]fs.FileMode
	keepFolders map[string]bool
	// found says which folders above the edits were there at the start.
	found  map[string]bool
	buffer []byte
}

// write stages all the edits and then makes them in order. It returns how many were made.
func (w *writer) write(ctx context.Context, edits []Edit) (made int, err error) {
	staged := make([]string, len(edits))
	defer func() {
		for _, temp := range staged[made:] {
			if temp != "" {
				_ = w.root.Remove(temp) // the journal stays if this matters
			}
		}
	}()
	if err := w.stage(ctx, edits, staged); err != nil {
		return 0, err
	}
	for i, edit := range edits {
		if err := errors.Join(ctx.Err(), w.reached(Replacing)); err != nil {
			return i, err
		}
		if err := w.replace(edit, staged[i]); err != nil {
			return i, failureAt(edit.Path, err)
		}
	}
	return len(edits), nil
}

// failureAt names the user's path in place of a temporary one.
func failureAt(name string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	} else if failure, ok := errors.AsType[*os.LinkError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("%q: %w", name, err)
}

func (w *writer) stage(ctx context.Context, edits []Edit, staged []string) error {
	config, err := w.repo.Config(ctx)
	if err != nil {
		return err
	}
	var ids []store.ID
	var indexes []int
	for i, edit := range edits {
		if edit.New.Exists() {
			ids, indexes = append(ids, edit.New.ID), append(indexes, i)
		}
	}
	var files []string
	prefix := tempPrefix + rand.Text()[:8] + "-"
	err = w.repo.ReadBlobs(ctx, ids, func(n int, _ int64, content io.Reader) (err error) {
		edit := edits[indexes[n]]
		temp := path.Join(nearestFolder(w.repo.Root, edit.Path), prefix+strconv.Itoa(n))
		staged[indexes[n]] = temp
		if edit.New.Mode == filemode.Symlink && config.Symlinks {
			err = w.stageLink(temp, content)
		} else {
			files, err = append(files, filepath.Join(w.repo.Root, temp)), w.stageFile(temp, edit, content)
		}
		if err != nil {
			return failureAt(edit.Path, err)
		}
		return w.reached(Staging)
	})
	if err != nil {
		return err
	}
	return store.Sync(files)
}

// nearestFolder returns the deepest real folder above a path. A file staged there is on the right file system.
func nearestFolder(root, name string) string {
	nearest := "."
	for folder := range foldersAbove(name) {
		if info, err := os.Lstat(filepath.Join(root, folder)); err != nil || !info.IsDir() {
			break
		}
		nearest = folder
	}
	return nearest
}

func (w *writer) stageLink(temp string, content io.Reader) error {
	target, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	return w.root.Symlink(filepath.FromSlash(string(target)), temp)
}

func (w *writer) stageFile(temp string, edit Edit, content io.Reader) error {
	const linkAsFile = 0o644
	file, err := w.root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, store.FilePerm)
	if err != nil {
		return err
	}
	_, err = io.CopyBuffer(struct{ io.Writer }{file}, content, w.buffer)
	if edit.Old.Exists() {
		copyOwner(file, filepath.Join(w.repo.Root, edit.Path))
	}
	if edit.New.Mode == filemode.Symlink {
		edit.New.Perm = linkAsFile
	}
	return errors.Join(err, file.Chmod(edit.New.Perm), file.Close())
}

func (w *writer) replace(edit Edit, temp string) error {
	if !edit.Old.Exists() {
		if err := w.makeRoom(edit.Path); err != nil {
			return err
		}
	}
	if err := holds(w.repo, edit.Path, edit.Old); err != nil {
		return err
	}
	if edit.New.Exists() {
		return w.root.Rename(temp, edit.Path)
	}
	if err := w.root.Remove(edit.Path); err != nil {
		return err
	}
	w.removeEmptyAbove(edit.Path)
	return nil
}

// makeRoom makes the folders above a new file, and removes empty folders from its place.
func (w *writer) makeRoom(name string) error {
	if err := linkAbove(w.repo.Root, name); err != nil {
		return err
	}
	for folder := range foldersAbove(name) {
		if _, err := os.Lstat(filepath.Join(w.repo.Root, folder)); err == nil {
			continue
		}
		perm, known := w.folderPerms[folder]
		if !known {
			perm = fs.ModePerm
		}
		const ownerFills = 0o700
		err := w.root.Mkdir(folder, perm|ownerFills)
		if err == nil && known {
			err = w.root.Chmod(folder, perm|ownerFills)
		}
		if err != nil {
			return err
		}
	}
	return w.removeEmptyFolders(name)
}

func (w *writer) removeEmptyFolders(name string) error {
	absolute := filepath.Join(w.repo.Root, name)
	if info, err := os.Lstat(absolute); err != nil || !info.IsDir() {
		return nil //nolint:nilerr // there is no folder
	}
	entries, _ := os.ReadDir(absolute)
	for _, entry := range entries {
		if err := w.removeEmptyFolders(name + "/" + entry.Name()); err != nil {
			return err
		}
	}
	return w.root.Remove(name)
}

func (w *writer) removeEmptyAbove(name string) {
	for folder := path.Dir(name); folder != "." && !w.keepFolders[folder]; folder = path.Dir(folder) {
		absolute := filepath.Join(w.repo.Root, folder)
		// The user's shell or agent is in the folder from which we were started.
		if info, err := os.Lstat(absolute); err != nil || !info.IsDir() || absolute == w.repo.StartDir() || w.root.Remove(folder) != nil {
			return
		}
	}
}

// sweep removes the files that a killed restore had staged for these edits.
func (w *writer) sweep(edits []Edit) {
	swept := map[string]bool{}
	for _, edit := range edits {
		for _, folder := range append(slices.Collect(foldersAbove(edit.Path)), ".") {
			if swept[folder] || linkAbove(w.repo.Root, folder+"/") != nil {
				continue
			}
			swept[folder] = true
			entries, _ := os.ReadDir(filepath.Join(w.repo.Root, folder))
			for _, entry := range entries {
				if strings.HasPrefix(entry.Name(), tempPrefix) {
					_ = w.root.Remove(path.Join(folder, entry.Name()))
				}
			}
		}
	}
}
