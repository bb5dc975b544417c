package watch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func wantToGiveUp(t *testing.T, w *Watcher, reason string) {
	t.Helper()
	if watches, failure := w.Status(); watches > 0 || failure == nil || !strings.Contains(failure.Error(), reason) {
		t.Errorf("it has %d watches, and says %v", watches, failure)
	}
	for range 2 {
		if _, known := w.Changed(); known {
			t.Error("it claims to know what changed")
		}
	}
}

func TestItGivesUpAtTheWatchLimit(t *testing.T) {
	dir := t.TempDir()
	w := New(dir)
	defer w.Close()
	w.limit = 1
	for _, name := range []string{"a", "b"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o644); err != nil {
			t.Fatal(err)
		}
		w.WatchFile(name)
	}
	wantToGiveUp(t, w, "max_user_watches")
}

func TestItGivesUpOnAFileSystemThatChangesWithoutEvents(t *testing.T) {
	w := New("/proc")
	defer w.Close()
	w.WatchFolder("")
	wantToGiveUp(t, w, "cannot be trusted")
}
