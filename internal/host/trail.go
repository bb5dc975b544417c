package host

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"task-delta/snapshot/store"
)

// trail is what has to be known of a session before any repository is: the worktrees in which it
// has a task running, and whether it has been told that it is in none. It is a folder of marks in
// the user's cache. Without one, events only reach the worktree of their own folder.
type trail string

const rootMark = "root-"

func trailOf(session string) trail {
	folder, err := inCache(filepath.Join("sessions", digest(session)))
	if err != nil {
		return ""
	}
	return trail(folder)
}

func (t trail) roots() []string {
	marks, _ := os.ReadDir(string(t))
	var roots []string
	for _, mark := range marks {
		if !strings.HasPrefix(mark.Name(), rootMark) {
			continue
		}
		if root, _ := os.ReadFile(filepath.Join(string(t), mark.Name())); len(root) > 0 {
			roots = append(roots, string(root))
		}
	}
	return roots
}

func (t trail) mark(root string, running bool) {
	switch name := rootMark + digest(root); {
	case t == "":
	case running:
		t.add(name, root)
	case os.Remove(filepath.Join(string(t), name)) == nil:
		_ = os.Remove(string(t)) // unless it holds other marks
	}
}

func (t trail) firstTimeOutside() bool { return t == "" || t.add("outside", "") }

// add leaves a mark if it can, and reports whether it was missing.
func (t trail) add(name, content string) bool {
	path := filepath.Join(string(t), name)
	if _, err := os.Stat(path); err == nil {
		return false
	}
	sweep(filepath.Dir(string(t)))
	if os.MkdirAll(string(t), store.FolderPerm) == nil {
		_ = os.WriteFile(path, []byte(content), store.FilePerm)
	}
	return true
}

// sweep removes what sessions have left in a folder. Agents do not always say that one has ended.
func sweep(folder string) {
	const forgottenAfter = 7 * 24 * time.Hour
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > forgottenAfter {
			_ = os.RemoveAll(filepath.Join(folder, entry.Name()))
		}
	}
}
