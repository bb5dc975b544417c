package snapshot_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"task-delta/snapshot"
	"task-delta/snapshot/store"
)

func Example() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	_ = exec.Command("git", "init", "--object-format=sha1", dir).Run()
	_ = os.WriteFile(filepath.Join(dir, "hello.txt"), []byte("hello\n"), 0o644)

	ctx := context.Background()
	repo, err := store.Open(ctx, dir)
	if err != nil {
		log.Panic(err)
	}
	defer repo.Close()
	taken, err := snapshot.New(repo, nil).Take(ctx, snapshot.Request{})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(taken.Tree)
	// Output: aaa96ced2d9a1c8e72c56b253a0e2fe78393feb7
}
