package watch_test

import (
	"fmt"
	"os"
	"path/filepath"

	"task-delta/snapshot/watch"
)

func Example() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	watcher := watch.New(dir)
	defer watcher.Close()
	_, known := watcher.Changed()
	fmt.Println("known at first:", known)

	watcher.WatchFolder("")
	_ = os.WriteFile(filepath.Join(dir, "new.txt"), nil, 0o644)
	paths, known := watcher.Changed()
	fmt.Println("none missed:", !known || len(paths) == 1)
	// Output:
	// known at first: false
	// none missed: true
}
