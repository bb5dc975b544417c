//go:build linux

package main

import (
	"os"
	"path/filepath"
)

func timeScan(b *Bench) {
	for _, size := range []struct {
		name            string
		rounds          int
		goal, firstGoal float64
	}{{"small", 100, 1, 0}, {"go", 30, 0, 0}, {"linux", 20, 2, 1}} {
		repo := b.Repo(size.name)
		times := Race(size.rounds, repo.Snapshots(5, repo.Snapshot, repo.GitScan())...)
		Report(size.name+": snapshot after 5 edits", times[0], GitScanName, times[1], size.goal)

		repo.Reset()
		forget := func() {
			repo.Git("checkout", "--quiet", ".")
			repo.Edit(5)
			repo.Remove(".git/task-delta")
		}
		times = Race(size.rounds/2, Work{forget, func() { repo.Snapshot() }}, Work{forget, func() { repo.peer("first").scan() }})
		Report(size.name+": first snapshot ever", times[0], "the same on a copy of the real index", times[1], size.firstGoal)

		if size.name == "linux" {
			forget()
			ReportMemory("linux: peak memory, first snapshot", b.PeakMemory(repo.Dir, b.Binary, "snapshot"), 100<<20)
			repo.Edit(5)
			ReportMemory("linux: peak memory, later snapshots", b.PeakMemory(repo.Dir, b.Binary, "snapshot"), 100<<20)
		}
	}
}

func timeStartUp(b *Bench) {
	dir := b.TempDir()
	b.Check(os.WriteFile(filepath.Join(dir, "empty.go"), []byte("package main\n\nfunc main() {}\n"), 0o644))
	b.run(dir, "go", "build", "empty.go")
	times := Race(500, Work{Run: func() { b.run(dir, b.Binary, "version") }}, Work{Run: func() { b.run(dir, "./empty") }})
	Report("`version`", times[0], "an empty Go program", times[1], 1.0/3)
}
