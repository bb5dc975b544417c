package snapshot

import (
	"context"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"task-delta/snapshot/store"
)

// Reach is the set of objects that some snapshots are made of. Adding a snapshot reads only what
// it does not share with the earlier ones.
type Reach struct {
	repo *store.Repository
	// named maps each object to whether the objects that it names in turn have been added.
	named map[store.ID]bool
}

// NewReach returns an empty set.
func NewReach(repo *store.Repository) *Reach { return &Reach{repo, map[store.ID]bool{}} }

// Has reports whether a snapshot needs an object.
func (r *Reach) Has(id store.ID) bool {
	_, has := r.named[id]
	return has
}

// HasContent reports whether an object is the content of one of a snapshot's files, and not a tree or notes.
func (r *Reach) HasContent(id store.ID) bool { return r.Has(id) && !r.named[id] }

// Add adds a snapshot's objects, as far as they can still be found.
func (r *Reach) Add(ctx context.Context, snapshot Snapshot) error {
	for trees := r.name(nil, snapshot.Tree, true); len(trees) > 0; {
		var below []store.ID
		for len(trees) > 0 {
			read := 0
			err := r.repo.ReadTrees(ctx, trees, func(_ int, entries []store.TreeEntry) error {
				for _, entry := range entries {
					below = r.name(below, entry.ID, entry.Mode == filemode.Dir)
				}
				read++
				return nil
			})
			if err != nil && !store.IsLoss(err) {
				return err
			}
			trees = trees[min(read+1, len(trees)):]
		}
		trees = below
	}
	for folders := r.name(nil, snapshot.Notes, true); len(folders) > 0; folders = folders[1:] {
		notes, err := readNotes(ctx, r.repo, folders[0])
		if err != nil && !store.IsLoss(err) {
			return err
		}
		for _, n := range notes {
			folders = r.name(folders, n.id, n.state == directory)
		}
	}
	return nil
}

// name adds an object, and appends it to unread if it names others and is new.
func (r *Reach) name(unread []store.ID, id store.ID, namesOthers bool) []store.ID {
	if id.IsZero() || r.named[id] {
		return unread
	}
	if r.named[id] = namesOthers; namesOthers {
		return append(unread, id)
	}
	return unread
}
