package restore

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"task-delta/snapshot"
	"task-delta/snapshot/store"
)

// Request says what to restore.
type Request struct {
	// Edits happen in order, and several may have the same path.
	Edits []Edit
	// FolderPerms are the permissions of folders that may have to be made.
	FolderPerms map[string]fs.FileMode
	// KeepFolders stay even if they are emptied.
	KeepFolders map[string]bool
	// Now is a restorable snapshot of the working tree.
	Now   snapshot.Snapshot
	Merge Merge
	// OwnFiles says that an earlier restore wrote the edits' old sides. Such a file,
	// if unchanged, may be replaced even though snapshots do not see it.
	OwnFiles bool
}

// Plan is what a restore will do.
type Plan struct {
	// Changes are sorted by path, and go from what is on disk to what will be.
	Changes   []Change
	LeftAlone []Note

	folderPerms map[string]fs.FileMode
	keepFolders map[string]bool
}

// Change is one path of a plan. Its files' IDs are those of the bytes on disk.
type Change struct {
	Edit
	// Merged is set when the result keeps changes that were made since.
	Merged bool
	// Conflict says why later work would be overwritten, and Backup where it is saved first.
	Conflict, Backup string
}

// Note says why a path is left alone.
type Note struct{ Path, Reason string }

type planner struct {
	Request
	repo      *store.Repository
	view      *snapshot.View
	changes   map[string]*Change
	leftAlone []Note
}

// NewPlan works out a restore. It writes only to the private store.
func NewPlan(ctx context.Context, repo *store.Repository, request Request) (*Plan, error) {
	p := &planner{Request: request, repo: repo, view: request.Now.View(repo), changes: map[string]*Change{}}
	byPath := map[string][]Edit{}
	for _, edit := range request.Edits {
		if !isInside(edit.Path) {
			return nil, fmt.Errorf("the history is %w: it names %q, which is not in the working tree", store.ErrDamaged, edit.Path)
		}
		byPath[edit.Path] = append(byPath[edit.Path], Edit{edit.Path, OnDisk(edit.Old), OnDisk(edit.New)})
	}
	paths := slices.Sorted(maps.Keys(byPath))
	for _, name := range paths {
		if err := p.planPath(ctx, byPath[name]); err != nil {
			return nil, fmt.Errorf("%q: %w", name, err)
		}
	}
	for _, name := range paths {
		if change := p.changes[name]; change != nil && !change.Old.Exists() {
			if err := p.clearTheWay(ctx, name); err != nil {
				return nil, err
			}
		}
	}
	plan := &Plan{LeftAlone: p.leftAlone, folderPerms: request.FolderPerms, keepFolders: request.KeepFolders}
	for _, name := range slices.Sorted(maps.Keys(p.changes)) {
		change := *p.changes[name]
		if change.Conflict != "" && change.Old.Exists() {
			change.Backup = p.backupPath(name)
		}
		plan.Changes = append(plan.Changes, change)
	}
	return plan, nil
}

func isInside(name string) bool {
	_, err := filepath.Localize(strings.ToValidUTF8(name, "_"))
	return err == nil && name != "." && !strings.Contains("/"+strings.ToLower(name)+"/", "/.git/")
}

func (p *planner) absolute(name string) string { return filepath.Join(p.repo.Root, name) }

func (p *planner) leave(name, reason string) {
	delete(p.changes, name)
	p.leftAlone = append(p.leftAlone, Note{name, reason})
}

func (p *planner) planPath(ctx context.Context, edits []Edit) error {
	name, first, last := edits[0].Path, edits[0].Old, edits[len(edits)-1].New
	current, state, err := p.view.At(ctx, name)
	if err != nil {
		return err
	}
	current = OnDisk(current)
	if state == snapshot.Ignored {
		// The snapshot did not look, and there may be nothing there.
		if holds(p.repo, name, store.File{}) == nil || linkAbove(p.repo.Root, name) != nil {
			state = 0
		}
	}
	if state.Hidden() && p.OwnFiles {
		for _, own := range []store.File{first, last} {
			if own.Exists() && holds(p.repo, name, own) == nil {
				current, state = own, 0
			}
		}
	}
	hasSubmodule := func(edit Edit) bool {
		return edit.Old.Mode == filemode.Submodule || edit.New.Mode == filemode.Submodule
	}
	switch {
	case state == snapshot.Sparse && current.Exists():
		p.leave(name, "it is outside the sparse checkout")
	case state == snapshot.Ignored:
		p.leave(name, "Git ignores it now")
	case state.Hidden():
		p.leave(name, "snapshots do not cover it now")
	case current == last && (current != first || len(edits) == 1):
	case current.Mode == filemode.Submodule || slices.ContainsFunc(edits, hasSubmodule):
		reason := "it is a repository of its own"
		if last.Mode == filemode.Submodule {
			reason += "; its commit was " + last.ID.String()
		}
		p.leave(name, reason)
	default:
		change, err := carryOut(ctx, p.Merge, current, edits)
		if change.Old != change.New {
			p.changes[name] = &change
		}
		return err
	}
	return nil
}

// clearTheWay deals with whatever stands where a new file, or a folder above it, belongs.
func (p *planner) clearTheWay(ctx context.Context, name string) error {
	for folder := range foldersAbove(name) {
		file, state, err := p.view.At(ctx, folder)
		if err != nil {
			return err
		}
		info, statErr := os.Lstat(p.absolute(folder))
		switch change := p.changes[folder]; {
		case file.Mode == filemode.Submodule:
			p.leave(name, "it is inside a repository of its own")
			return nil
		case change != nil && !change.New.Exists():
			return nil
		case change == nil && (statErr != nil || info.IsDir()):
		case change == nil && file.Exists() && !state.Hidden():
			p.changes[folder] = &Change{Edit: Edit{Path: folder, Old: OnDisk(file)}, Conflict: "a folder belongs in its place"}
			return nil
		default:
			return fmt.Errorf("%q cannot be restored while %q is not a folder; move that away and try again", name, folder)
		}
	}
	if info, err := os.Lstat(p.absolute(name)); err != nil || !info.IsDir() || linkAbove(p.repo.Root, name) != nil {
		return nil
	}
	return filepath.WalkDir(p.absolute(name), func(found string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), tempPrefix) {
			return err
		}
		inside := name + filepath.ToSlash(strings.TrimPrefix(found, p.absolute(name)))
		if change := p.changes[inside]; change == nil || change.New.Exists() {
			return fmt.Errorf("%q cannot be restored while it is a folder that holds %q; move that away and try again", name, inside)
		}
		return nil
	})
}

// foldersAbove yields the folders that lead to a path, from the top down.
func foldersAbove(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range len(name) {
			if name[i] == '/' && !yield(name[:i]) {
				return
			}
		}
	}
}

// backupPath returns a free path beside a file, or beside a folder above it that is to become a file.
func (p *planner) backupPath(name string) string {
	const longestStem = 200 // most file systems allow names of 255 bytes
	beside := name
	for folder := range foldersAbove(name) {
		if change := p.changes[folder]; change != nil && change.New.Exists() {
			beside = folder
		}
	}
	folder, stem := path.Split(beside)
	if len(stem) > longestStem {
		stem = fmt.Sprintf("%s-%08x", strings.ToValidUTF8(stem[:longestStem], ""), crc32.ChecksumIEEE([]byte(stem)))
	}
	first := folder + stem + backupInfix + time.Now().Format("20060102-150405")
	for backup, n := first, 2; ; backup, n = fmt.Sprint(first, "-", n), n+1 {
		if _, err := os.Lstat(p.absolute(backup)); err != nil && p.changes[backup] == nil {
			return backup + name[len(beside):]
		}
	}
}

const backupInfix = ".undo-conflict-"

// edits returns the plan in the order in which it is carried out: backups, deletions, and the rest.
func (p *Plan) edits() []Edit {
	var backups, rest []Edit
	for _, change := range p.Changes {
		if rest = append(rest, change.Edit); change.Backup != "" {
			backups = append(backups, Edit{Path: change.Backup, New: change.Old})
		}
	}
	rank := func(edit Edit) filemode.FileMode { return min(edit.New.Mode, 1) }
	slices.SortStableFunc(rest, func(a, b Edit) int { return cmp.Compare(rank(a), rank(b)) })
	return append(backups, rest...)
}
