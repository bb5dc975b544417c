package restore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"task-delta/snapshot/store"
)

// Restorer applies plans to one working tree, and keeps their records.
type Restorer struct {
	repo *store.Repository
	// observe is told of each stage, and can fail it.
	observe func(Stage) error
}

// Stage is a point that [Restorer.Apply] passes.
type Stage string

// The stages, in order. Staging and Replacing are passed once for each file.
const (
	Secured   Stage = "secured"
	Journaled Stage = "journaled"
	Staging   Stage = "staging"
	Replacing Stage = "replacing"
	Replaced  Stage = "replaced"
	Committed Stage = "committed"
)

// New returns a restorer. Observe, if not nil, is called at each stage; its error is that stage's failure.
func New(repo *store.Repository, observe func(Stage) error) *Restorer {
	return &Restorer{repo, observe}
}

func (r *Restorer) reached(stage Stage) error {
	if r.observe == nil {
		return nil
	}
	return r.observe(stage)
}

// ErrInterrupted says that a restore was left half done, and must be recovered before another can start.
var ErrInterrupted = errors.New("an undo or redo was interrupted")

// Apply carries out a plan, conflicts included. Label is kept in the journal for the caller,
// and commit is called with the record once the files have changed.
func (r *Restorer) Apply(ctx context.Context, plan *Plan, label []byte, commit func(*Record) error) error {
	return r.locked(ctx, plan, func(w *writer) error {
		if _, err := os.Stat(r.journalFile()); err == nil {
			return ErrInterrupted
		}
		record := newRecord(plan.edits(), label)
		record.FolderPerms, record.Folders = w.folderPerms, w.found
		if err := errors.Join(r.secure(ctx, record.Edits), r.reached(Secured)); err != nil {
			return unchanged(err)
		}
		if err := record.save(r.journalFile()); err != nil {
			return unchanged(err)
		}
		made, err := 0, r.reached(Journaled)
		if err == nil {
			made, err = w.write(ctx, record.Edits)
		}
		if err == nil {
			err = w.finish(record, commit)
		}
		if err == nil || errors.Is(err, ErrInterrupted) {
			return err
		}
		w.keepFolders = w.found
		if _, backErr := w.write(context.WithoutCancel(ctx), Reversed(record.Edits[:made])); backErr != nil {
			return fmt.Errorf("%w, and then %w: %w", err, backErr, ErrInterrupted)
		}
		return unchanged(errors.Join(err, os.Remove(r.journalFile())))
	})
}

// Recover carries out a plan that was made from the journal's edits. With a commit
// function the restore counts as finished, and without one as never begun.
func (r *Restorer) Recover(ctx context.Context, plan *Plan, journal *Record, commit func(*Record) error) error {
	return r.locked(ctx, plan, func(w *writer) error {
		if current, err := readRecord(r.journalFile()); err != nil || current.ID != journal.ID {
			return errors.New("another command has recovered it already")
		}
		edits := plan.edits()
		w.sweep(journal.Edits)
		err := r.secure(ctx, edits)
		if err == nil {
			_, err = w.write(ctx, edits)
		}
		if err != nil {
			return fmt.Errorf("%w: %w", err, ErrInterrupted)
		}
		if commit != nil {
			return w.finish(journal, commit)
		}
		return os.Remove(r.journalFile())
	})
}

func unchanged(err error) error { return fmt.Errorf("%w; every file is as it was", err) }

func (r *Restorer) lock() *flock.Flock {
	return flock.New(filepath.Join(r.repo.Dir, "restore.lock"), flock.SetPermissions(store.FilePerm))
}

func (r *Restorer) locked(ctx context.Context, plan *Plan, do func(*writer) error) error {
	const retry = 5 * time.Millisecond
	restoring, objects := r.lock(), r.repo.ObjectsLock()
	defer restoring.Close()
	defer objects.Close()
	if _, err := restoring.TryLockContext(ctx, retry); err != nil {
		return err
	}
	if _, err := objects.TryRLockContext(ctx, retry); err != nil {
		return err
	}
	root, err := os.OpenRoot(r.repo.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	w := &writer{Restorer: r, root: root, keepFolders: plan.keepFolders, buffer: make([]byte, 128<<10)}
	w.noteFolders(plan)
	return do(w)
}

// noteFolders finds the folders that the plan may empty, so that they can come back as they were.
func (w *writer) noteFolders(plan *Plan) {
	w.folderPerms, w.found = map[string]fs.FileMode{}, map[string]bool{}
	for _, change := range plan.Changes {
		for folder := range foldersAbove(change.Path) {
			if _, seen := w.found[folder]; seen {
				continue
			}
			info, err := os.Lstat(filepath.Join(w.repo.Root, folder))
			if w.found[folder] = err == nil && info.IsDir(); w.found[folder] {
				w.folderPerms[folder] = info.Mode().Perm()
			} else if perm, known := plan.folderPerms[folder]; known {
				w.folderPerms[folder] = perm
			}
		}
		if change.Backup != "" && path.Dir(change.Backup) != path.Dir(change.Path) {
			// The folder that this one stands in for may have been private.
			w.folderPerms[path.Dir(change.Backup)] = store.FolderPerm
		}
	}
}

// secure makes sure that both sides of each edit can be read from the private store, even after a power cut.
func (r *Restorer) secure(ctx context.Context, edits []Edit) error {
	all := (&Record{Edits: edits}).Objects()
	if err := r.repo.Keep(ctx, all); err != nil {
		return err
	}
	var overwritten []store.ID
	for _, edit := range edits {
		if edit.Old.Exists() {
			overwritten = append(overwritten, edit.Old.ID)
		}
	}
	// Reading an object to its end verifies it.
	err := r.repo.ReadBlobs(ctx, overwritten, func(_ int, _ int64, content io.Reader) error {
		_, err := io.Copy(io.Discard, content)
		return err
	})
	if err != nil {
		return err
	}
	return r.repo.SyncObjects(all)
}

func (w *writer) finish(record *Record, commit func(*Record) error) error {
	folders := map[string]bool{}
	for _, edit := range record.Edits {
		folders[filepath.Join(w.repo.Root, nearestFolder(w.repo.Root, edit.Path))] = true
	}
	if err := errors.Join(store.Sync(slices.Collect(maps.Keys(folders))), w.reached(Replaced)); err != nil {
		return err
	}
	// The record must be there before anything refers to it, and the journal must stay until then.
	if err := record.save(w.recordFile(record.ID)); err != nil {
		return err
	}
	if err := commit(record); err != nil {
		return errors.Join(err, os.Remove(w.recordFile(record.ID)))
	}
	err := w.reached(Committed)
	if err == nil {
		err = os.Remove(w.journalFile())
	}
	if err != nil {
		return fmt.Errorf("%w: %w", err, ErrInterrupted)
	}
	return nil
}
