package patch

import (
	"context"
	"io"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"task-delta/snapshot/store"
)

// Trees reads trees.
type Trees interface {
	ReadTrees(ctx context.Context, ids []store.ID, visit func(i int, entries []store.TreeEntry) error) error
}

// Blobs reads blobs, and is called from several goroutines at once.
type Blobs interface {
	ReadBlobs(ctx context.Context, ids []store.ID, visit func(i int, size int64, content io.Reader) error) error
}

// Objects reads trees and blobs, as [store.Repository] does.
type Objects interface {
	Trees
	Blobs
}

// folder is a path at which the two sides have different trees.
type folder struct {
	prefix   string
	from, to store.ID
}

// Compare returns the paths that differ between two trees, sorted, and without line counts.
// The zero ID stands for the empty tree.
func Compare(ctx context.Context, trees Trees, from, to store.ID) ([]Change, error) {
	if from == to {
		return nil, nil
	}
	var changes []Change
	// One request reads all the folders of one depth.
	for level := []folder{{"", from, to}}; len(level) > 0; {
		var ids []store.ID
		var owners, deeper []folder
		for _, f := range level {
			for _, id := range []store.ID{f.from, f.to} {
				if !id.IsZero() {
					ids, owners = append(ids, id), append(owners, f)
				}
			}
		}
		var before []store.TreeEntry
		err := trees.ReadTrees(ctx, ids, func(i int, after []store.TreeEntry) error {
			owner := owners[i]
			if ids[i] == owner.from {
				if before, after = after, nil; !owner.to.IsZero() {
					return nil
				}
			}
			for was, now := range differingEntries(before, after) {
				name := owner.prefix + max(was.Name, now.Name)
				if was.Mode == filemode.Dir || now.Mode == filemode.Dir {
					deeper = append(deeper, folder{name + "/", was.ID, now.ID})
				} else if fileOf(was) != fileOf(now) {
					changes = append(changes, Change{Path: name, Old: fileOf(was), New: fileOf(now)})
				}
			}
			before = nil
			return nil
		})
		if err != nil {
			return nil, err
		}
		level = deeper
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, nil
}

// differingEntries pairs entries by name, with a zero entry for a missing one.
// A file and a folder of the same name are no pair.
func differingEntries(before, after []store.TreeEntry) iter.Seq2[store.TreeEntry, store.TreeEntry] {
	return func(yield func(was, now store.TreeEntry) bool) {
		for len(before) > 0 || len(after) > 0 {
			order := len(after) - len(before)
			if len(before) > 0 && len(after) > 0 {
				order = store.CompareEntries(before[0], after[0])
			}
			var was, now store.TreeEntry
			if order <= 0 {
				was, before = before[0], before[1:]
			}
			if order >= 0 {
				now, after = after[0], after[1:]
			}
			if was != now && !yield(was, now) {
				return
			}
		}
	}
}

// fileOf reads modes as Git does: old trees hold others than 644 and 755.
func fileOf(entry store.TreeEntry) store.File {
	const ownerExecutes = 0o100
	mode := entry.Mode
	if kind(mode) == kind(filemode.Regular) {
		mode = filemode.Regular
		if entry.Mode&ownerExecutes != 0 {
			mode = filemode.Executable
		}
	}
	return store.File{Mode: mode, ID: entry.ID}
}

// MarkMoves sets MovedFrom on each addition that has the content of a deletion.
// Among equal files, those of the same name pair up first, and the rest in order.
func MarkMoves(changes []Change) {
	type source struct {
		kind filemode.FileMode
		id   store.ID
		name string
	}
	taken := map[string]bool{}
	for _, byName := range []bool{true, false} {
		sourceOf := func(file store.File, filePath string) source {
			if byName {
				return source{kind(file.Mode), file.ID, path.Base(filePath)}
			}
			return source{kind(file.Mode), file.ID, ""}
		}
		deleted := map[source][]string{}
		for _, change := range changes {
			if change.Status() == Deleted {
				key := sourceOf(change.Old, change.Path)
				deleted[key] = append(deleted[key], change.Path)
			}
		}
		if len(deleted) == 0 {
			return
		}
		for i, change := range changes {
			if change.Status() != Added || change.MovedFrom != "" {
				continue
			}
			key := sourceOf(change.New, change.Path)
			candidates := deleted[key]
			for len(candidates) > 1 && taken[candidates[0]] {
				candidates = candidates[1:]
			}
			if len(candidates) > 0 {
				deleted[key] = candidates
				changes[i].MovedFrom, taken[candidates[0]] = candidates[0], true
			}
		}
	}
}
