//go:build linux

package main

import (
	"fmt"
	"sort"
	"strings"
)

func timeSummarize(b *Bench) {
	repo := b.Repo("lazygit")
	commits := strings.Fields(repo.Git("rev-list", "--first-parent", "HEAD"))
	changedSince := func(commit string) int {
		return strings.Count(repo.Git("diff-tree", "-r", "--name-only", "-z", commit, "HEAD"), "\x00")
	}
	for _, size := range []struct {
		files int
		goal  float64
	}{{20, 0}, {2000, 1}} {
		from := commits[sort.Search(len(commits)-1, func(i int) bool { return changedSince(commits[i]) >= size.files })]
		var summary string
		times := Race(20,
			Work{Run: func() { summary = repo.Delta("summarize", "--from", from, "--to", "HEAD", "--format", "json") }},
			Work{Run: func() { repo.Git("diff-tree", "-r", "--numstat", from, "HEAD") }})
		files := changedSince(from)
		if listed := strings.Count(summary, `"status":`); listed != files {
			b.Fatalf("summarize lists %d files, and Git %d", listed, files)
		}
		Report(fmt.Sprintf("lazygit: `summarize --format json`, %d changed files", files), times[0], "`git diff-tree -r --numstat`", times[1], size.goal)
	}
}
