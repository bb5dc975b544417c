package patch_test

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"task-delta/internal/gittest"
	"task-delta/patch"
)

var (
	realRepository = flag.String("repository", "", "a real repository to check against Git, by absolute path")
	realCommits    = flag.String("commits", "1000", "how many of its commits to check")
)

func TestRealHistoryAgreesWithGit(t *testing.T) {
	if *realRepository == "" {
		t.Skip("run: make check-history REPO=path")
	}
	repo := gittest.At(t, t.TempDir())
	repo.Git("clone", "--quiet", "--no-checkout", *realRepository, ".")
	repo.Write(".git/info/attributes", "* !diff\n")
	objects := open(t, repo.Dir)
	var commits, files, sameCounts, texts, sameHunks int
	for line := range strings.Lines(repo.Git("log", "--no-merges", "--min-parents=1", "--format=%T %P", "-n", *realCommits)) {
		to, parent, _ := strings.Cut(strings.TrimSpace(line), " ")
		from := repo.Git("rev-parse", parent+"^{tree}")
		changes, want := compare(t, objects, from, to), gitNumstat(repo, from, to)
		check(t, patch.Count(t.Context(), objects, changes))
		if !slices.EqualFunc(changes, want, func(change patch.Change, stat string) bool { return change.Path == strings.SplitN(stat, "\t", 3)[2] }) {
			t.Fatalf("%s..%s: the file lists differ", from, to)
		}
		if applied(t, repo, objects, from, changes) != to {
			t.Errorf("%s..%s: the patch does not give the new tree", from, to)
		}
		commits, files = commits+1, files+len(changes)
		gitPatch := repo.Git("diff-tree", "-p", "--no-renames", from, to) + "\n"
		for i, change := range changes {
			if numstat(change) == want[i] {
				sameCounts++
			}
			if change.Status() == patch.Modified && !change.Binary {
				result, err := patch.Diff(t.Context(), objects, change, patch.Options{MaxBytes: patch.Unbounded})
				check(t, err)
				if texts++; strings.Contains(gitPatch, result.Unified()) {
					sameHunks++
				}
			}
		}
	}
	t.Logf("%d commits: counts equal Git's on %d of %d files, and hunks on %d of %d modified texts", commits, sameCounts, files, sameHunks, texts)
	if commits == 0 || sameCounts*100 < files*99 {
		t.Error("counts must equal Git's on 99% of files")
	}
}
