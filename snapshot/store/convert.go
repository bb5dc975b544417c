package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Convert has Git add files with their line-ending conversion and clean filters, and returns the
// blob of each that still exists. Tracked is what the user's index holds for those paths and for
// attribute files that are not on disk: Git's conversion depends on both.
func (r *Repository) Convert(ctx context.Context, paths []string, tracked []IndexEntry) (map[string]ID, error) {
	scratch, err := os.MkdirTemp(r.privateObjects(), TempPrefix)
	if err != nil {
		return nil, writeError(err)
	}
	defer os.RemoveAll(scratch)

	git := r.git()
	git.env = []string{
		"GIT_INDEX_FILE=" + filepath.Join(scratch, "index"),
		"GIT_OBJECT_DIRECTORY=" + scratch,
		alternates(r.privateObjects(), r.sharedObjects()),
	}
	git.config = []string{
		"core.safecrlf=false", // the raw bytes are kept, so no conversion loses anything
		"core.bigFileThreshold=1024g", "core.fsync=none", "core.ignoreStat=false",
		"core.splitIndex=false", "core.sparseCheckout=false", "core.untrackedCache=false", "index.sparse=false",
		"lfs.storage=" + filepath.Join(scratch, "lfs"), // or every version of a file would stay in the repository
	}
	for _, entry := range tracked {
		git.stdin = fmt.Appendf(git.stdin, "%o %s\t%s\x00", uint32(entry.Mode), entry.ID, entry.Path)
	}
	if len(tracked) > 0 {
		if _, err := git.run(ctx, "update-index", "-z", "--index-info"); err != nil {
			return nil, err
		}
	}
	git.stdin = []byte(strings.Join(paths, "\x00") + "\x00")
	git.waitDelay = time.Second // a filter can outlive Git, and keep its pipes open
	if _, err := git.run(ctx, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return nil, err
	}
	git.stdin, git.waitDelay = nil, 0
	output, err := git.run(ctx, "ls-files", "--stage", "-t", "-z")
	if err != nil {
		return nil, err
	}
	added, err := parseListing(string(output))
	if err != nil {
		return nil, err
	}

	inIndex := make(map[string]ID, len(tracked))
	for _, entry := range tracked {
		inIndex[entry.Path] = entry.ID
	}
	// Git writes no blob that the repository has, but only the index's are sure to stay there.
	var untracked []ID
	converted := make(map[string]ID, len(added.Entries))
	for _, entry := range added.Entries {
		if converted[entry.Path] = entry.ID; entry.ID != inIndex[entry.Path] && entry.Mode != filemode.Submodule {
			untracked = append(untracked, entry.ID)
		}
		if info, err := os.Lstat(loosePath(scratch, entry.ID)); err == nil {
			r.grew(entry.ID, info.Size())
			if err := copyLoose(scratch, r.privateObjects(), entry.ID, FolderPerm); err != nil {
				return nil, err
			}
		}
	}
	return converted, r.Keep(ctx, untracked)
}
