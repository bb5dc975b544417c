package restore_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"task-delta/snapshot"
	"task-delta/snapshot/restore"
	"task-delta/snapshot/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// A deleted file comes back, as private as it was.
func Example() {
	ctx, dir := context.Background(), must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)
	must(exec.Command("git", "init", dir).Output())
	repo := must(store.Open(ctx, dir))
	defer repo.Close()

	now := must(snapshot.New(repo, nil).Take(ctx, snapshot.Request{Restorable: true}))
	deleted := store.File{Mode: filemode.Regular, Perm: 0o600, ID: must(repo.WriteBlob([]byte("hello")))}
	plan := must(restore.NewPlan(ctx, repo, restore.Request{Now: now, Edits: []restore.Edit{{Path: "notes/a.txt", New: deleted}}}))
	err := restore.New(repo, nil).Apply(ctx, plan, nil, func(*restore.Record) error { return nil })

	file := filepath.Join(dir, "notes", "a.txt")
	fmt.Println(string(must(os.ReadFile(file))), must(os.Stat(file)).Mode(), err)
	// Output: hello -rw------- <nil>
}
