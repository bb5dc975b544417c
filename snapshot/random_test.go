package snapshot_test

import (
	"testing"

	"task-delta/internal/gittest"
	"task-delta/snapshot"
)

func TestRandomChangesEqualGit(t *testing.T) {
	gittest.EachSeed(t, 8, func(t *testing.T, m *gittest.Mutator) {
		for range 40 {
			m.Mutate()
			wantGitsTree(t, m.Repo, take(t, m.Repo, randomRequest(m)))
		}
		wantEveryObject(m.Repo, take(t, m.Repo, snapshot.Request{Publish: true}))
	})
}

func randomRequest(m *gittest.Mutator) snapshot.Request {
	return snapshot.Request{Restorable: m.IntN(2) == 0, Publish: m.IntN(4) == 0}
}

// wantEveryObject fails unless Git can read all of a published tree.
func wantEveryObject(repo *gittest.Repo, published snapshot.Snapshot) {
	repo.Git("archive", "--output=../archive.tar", published.Tree.String())
}
