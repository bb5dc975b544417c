package store

import (
	"fmt"
	"io"
	"os"

	"github.com/go-git/go-git/v5/plumbing"
)

// discard removes a damaged object, so that the next snapshot writes it again if a file still has it.
// A crash seldom damages only one, and each of the others would cost another task, so all the small
// ones are checked too.
func (r *Repository) discard(id ID) error {
	const small = 1 << 20
	if r.EndEpoch() == nil && os.Remove(loosePath(r.privateObjects(), id)) == nil && r.checking.TryLock() {
		defer r.checking.Unlock()
		for other, size := range r.Inventory().Objects {
			if size > small {
				continue
			}
			// Reading an object to its end discards it if need be.
			if content, _, err := r.openPrivate(other, plumbing.AnyObject); err == nil {
				_, _ = io.Copy(io.Discard, content)
				_ = content.Close()
			}
		}
	}
	// A snapshot that began meanwhile may have counted on what is now gone.
	_ = r.EndEpoch()
	return fmt.Errorf("stored object %s was %w and has been dropped; run the command again", id, ErrDamaged)
}
