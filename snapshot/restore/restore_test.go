package restore_test

import (
	"errors"
	"testing"

	"task-delta/internal/gittest"
	"task-delta/snapshot/restore"
	"task-delta/snapshot/store"
)

// Undo as a whole is tested in internal/task, on real tasks.
func TestMain(m *testing.M) { gittest.Main(m) }

func TestNoPlanLeavesTheWorkingTree(t *testing.T) {
	repo := must(store.Open(t.Context(), gittest.New(t).Dir))
	defer repo.Close()
	for _, path := range []string{"", ".", "..", "../x", "a/../../x", "/x", ".git/config", "a/.GIT/config", "a//b", "a\x00b"} {
		if _, err := restore.NewPlan(t.Context(), repo, restore.Request{Edits: []restore.Edit{{Path: path}}}); !errors.Is(err, store.ErrDamaged) {
			t.Errorf("%q: %v", path, err)
		}
	}
}
