package store

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func (r *Repository) pinnedObjects() string { return filepath.Join(r.Dir, "pinned") }

func packsIn(objects string) (packs []string) {
	files, _ := os.ReadDir(filepath.Join(objects, "pack"))
	for _, file := range files {
		if pack, ok := strings.CutSuffix(file.Name(), ".idx"); ok {
			packs = append(packs, filepath.Join("pack", pack))
		}
	}
	return packs
}

// Pin hard-links the repository's packs into the private store, so that a task's snapshots outlive
// even a rewrite of history. Where links cannot be made, the reflog is what protects them.
func (r *Repository) Pin() {
	packs := packsIn(r.sharedObjects())
	if len(packs) == 0 || os.MkdirAll(filepath.Join(r.pinnedObjects(), "pack"), FolderPerm) != nil {
		return
	}
	for _, pack := range packs {
		for _, name := range []string{pack + ".pack", pack + ".idx"} {
			_ = os.Link(filepath.Join(r.sharedObjects(), name), filepath.Join(r.pinnedObjects(), name))
		}
	}
}

// Unpin lets go of the packs that none of the running tasks needs. A pack that the repository has
// dropped is needed only by the tasks that were running when that was first seen.
func (r *Repository) Unpin(running []string) {
	if len(running) == 0 {
		_ = os.RemoveAll(r.pinnedObjects())
		return
	}
	for _, pack := range packsIn(r.pinnedObjects()) {
		link := filepath.Join(r.pinnedObjects(), pack)
		switch holders, err := os.ReadFile(link + ".holders"); {
		case exists(filepath.Join(r.sharedObjects(), pack+".idx")):
			_ = os.Remove(link + ".holders") // the same pack can be made again
		case err != nil:
			_ = ReplaceFile(link+".holders", []byte(strings.Join(running, "\n")))
		case !slices.ContainsFunc(running, func(id string) bool { return strings.Contains(string(holders), id) }):
			for _, suffix := range []string{".pack", ".holders", ".idx"} {
				_ = os.Remove(link + suffix)
			}
		}
	}
}
