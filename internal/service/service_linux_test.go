package service

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"task-delta/internal/gittest"
	"task-delta/snapshot"
	"task-delta/snapshot/store"
)

func TestMain(m *testing.M) { gittest.Main(m) }

func TestAnIdleServiceExits(t *testing.T) {
	repo, err := store.Open(t.Context(), gittest.Build(t, "small").Dir)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	if err := Serve(t.Context(), repo, snapshot.Limits{}, time.Millisecond); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(repo.Dir, socketName)); err == nil {
		t.Error("it left its socket")
	}
}
