package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"task-delta/snapshot/internal/disk"
)

// Limits keep a snapshot from filling the disk. A zero number is no limit.
type Limits struct {
	// UntrackedFileSize is the size above which an untracked file is uncovered.
	UntrackedFileSize int64
	// UntrackedFiles and NewContent bound what one snapshot may add to the store.
	UntrackedFiles int
	NewContent     int64
	// AnyRoot allows a home folder or a file system's root as the working tree.
	AnyRoot bool
}

// Limit names one of the [Limits].
type Limit int

// The limits that refuse a whole snapshot.
const (
	RootLimit Limit = iota + 1
	UntrackedFilesLimit
	NewContentLimit
)

// LimitError is a snapshot that was refused before any file was read.
type LimitError struct {
	Limit   Limit
	Message string
}

func (e *LimitError) Error() string { return e.Message }

// ErrBare says that there is no working tree to take a snapshot of.
var ErrBare = errors.New("there is no working tree here; run this in a checkout, or compare two trees with \"summarize --from TREE --to TREE\"")

// AllowRoot refuses a working tree of which no snapshot may be taken.
func (l Limits) AllowRoot(root string) error {
	if root == "" {
		return ErrBare
	}
	if l.AnyRoot {
		return nil
	}
	kind := "the root of the file system"
	if root != filepath.Dir(root) {
		home, _ := os.UserHomeDir()
		if home, _ = filepath.EvalSymlinks(home); home != root {
			return nil
		}
		kind = "your home folder"
	}
	return &LimitError{RootLimit, fmt.Sprintf("the working tree is %s, which is too much to copy; work in a repository of its own", kind)}
}

// newness adds up what a scan is about to store.
type newness struct {
	refused          bool
	files, bytes     int64
	filesIn, bytesIn map[string]int64
}

// count adds a file that must be read, and ends the scan if that is too much.
func (s *scan) count(f *folder, e *entry, stamp disk.Stamp, isNew bool) {
	if !isNew {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	n := &s.newness
	if n.bytesIn == nil {
		n.filesIn, n.bytesIn = map[string]int64{}, map[string]int64{}
	}
	top := f.path[:strings.IndexByte(f.path, '/')+1]
	if top == "" {
		top = e.name
	}
	n.bytes += stamp.Size
	n.bytesIn[top] += stamp.Size
	if !e.tracked() {
		n.files++
		n.filesIn[top]++
	}
	switch most := s.Limits; {
	case n.refused:
	case most.UntrackedFiles > 0 && n.files > int64(most.UntrackedFiles):
		n.refused = true
		s.fail(&LimitError{UntrackedFilesLimit, fmt.Sprintf("there are more than %d untracked files; add the largest folders to .gitignore (%s)",
			most.UntrackedFiles, largest(n.filesIn))})
	case most.NewContent > 0 && n.bytes > most.NewContent:
		n.refused = true
		s.fail(&LimitError{NewContentLimit, fmt.Sprintf("there is more than %s of new content; add the largest folders to .gitignore (%s)",
			size(most.NewContent), largest(n.bytesIn))})
	}
}

func largest(amounts map[string]int64) string {
	const most = 3
	names := slices.SortedFunc(maps.Keys(amounts), func(a, b string) int {
		return cmp.Or(cmp.Compare(amounts[b], amounts[a]), cmp.Compare(a, b))
	})
	names = names[:min(len(names), most)]
	for i, name := range names {
		names[i] = strconv.Quote(name)
	}
	return strings.Join(names, ", ")
}
