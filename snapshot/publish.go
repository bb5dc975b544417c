package snapshot

import (
	"context"
	"slices"
	"strings"

	"task-delta/snapshot/store"
)

// publish copies a tree's private objects into the repository. Each tree goes in after all that is
// below it, so a tree that is already there needs nothing more.
func (s *scan) publish(ctx context.Context) error {
	// Each round holds the objects of one depth, and the first the root.
	var rounds [][]store.ID
	var collect func(f *folder)
	collect = func(f *folder) {
		if f.nested() || f.id.IsZero() || f.flags&borrowed != 0 || s.repo.Published(f.id) {
			return
		}
		depth := strings.Count(f.path, "/")
		for len(rounds) < depth+2 {
			rounds = append(rounds, nil)
		}
		rounds[depth] = append(rounds[depth], f.id)
		for i := range f.entries {
			if e := &f.entries[i]; e.state == file && e.id != e.trackedID {
				rounds[depth+1] = append(rounds[depth+1], e.id)
			} else if e.folder != nil && e.id.IsZero() {
				collect(e.folder)
			}
		}
	}
	collect(s.index.root)
	for _, ids := range slices.Backward(rounds) {
		if err := inParallel(ctx, len(ids), func(i int) error { return s.repo.Publish(ids[i], s.started) }); err != nil {
			return err
		}
	}
	return nil
}
