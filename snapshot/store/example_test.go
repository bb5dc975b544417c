package store_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"

	"task-delta/snapshot/store"
)

func Example() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	_ = exec.Command("git", "init", "--object-format=sha1", dir).Run()

	ctx := context.Background()
	repo, err := store.Open(ctx, dir)
	if err != nil {
		log.Panic(err)
	}
	defer repo.Close()
	id, _ := repo.WriteBlob([]byte("hello\n"))
	content, _ := repo.ReadBlob(ctx, id)
	fmt.Printf("%s %s", id, content)
	// Output: ce013625030ba8dba906f756967f9e9ca394464a hello
}
