//go:build linux

package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"task-delta/internal/gittest"
	"task-delta/internal/service"
	"task-delta/internal/task"
)

// memoryCap is a hard limit on the heap of each process, Git's too. One that needs more fails the run.
const memoryCap = 512 << 20

// scenario prepares a repository at some size, and has each command measured.
type scenario struct {
	name string
	size int
	run  func(repo *Repo, size int, measure func(work string, args ...string))
}

func timeLarge(b *Bench) {
	// Pruning must not start by itself, and run beside what is being timed.
	b.run(".", b.Binary, "settings", "set", "retention_size", "1TiB")
	b.Cleanup(func() { b.run(".", b.Binary, "settings", "set", "retention_size", "") })
	for _, s := range []scenario{
		{"a tracked 1 GiB of random bytes changes", 1 << 30, largeFile("cat /dev/urandom")},
		{"a tracked 1 GiB text changes", 1 << 30, largeFile("seq 200000000")},
		{"a 50 MiB single line changes", 50 << 20, longLine},
		{"a 50,000-file task", 50_000, manyFiles},
		{"500,000 ignored files", 500_000, manyIgnored},
		{"10,000 tasks of history", 10_000, longHistory},
	} {
		tenth := s.measure(b, s.size/10)
		for i, full := range s.measure(b, s.size) {
			fmt.Printf("| %s: %s | %s | a tenth of the size | %s | | under %d MiB, %s |\n",
				s.name, full.work, full, tenth[i], memoryCap>>20, met(full.memory < memoryCap))
		}
	}
}

type cost struct {
	work   string
	time   time.Duration
	memory int64
}

func (c cost) String() string { return fmt.Sprintf("%s, %d MiB", Milliseconds(c.time), c.memory>>20) }

func (s scenario) measure(b *Bench, size int) (costs []cost) {
	runGroup(b.options, func(b *Bench) {
		repo := b.Adopt(gittest.Build(b, "small"))
		repo.Git("config", "gc.auto", "0")
		s.run(repo, size, func(work string, args ...string) {
			capped := fmt.Sprintf(`ulimit -d %d && TASK_DELTA_SERVICE=off exec "$@"`, memoryCap>>10)
			began := time.Now()
			memory := b.PeakMemory(repo.Dir, "sh", append([]string{"-c", capped, "sh", b.Binary}, args...)...)
			costs = append(costs, cost{work, time.Since(began), memory})
		})
	})
	return costs
}

// wholeTask measures a task from its start to its undo, which must bring back the tree that it began with.
func wholeTask(repo *Repo, measure func(string, ...string), change func()) {
	before := repo.Tree()
	measure("`start`", "start")
	change()
	measure("`settle`", "settle")
	measure("`show --format patch`", "show", "--format=patch")
	measure("`undo`", "undo", "--yes")
	if after := repo.Tree(); after != before {
		repo.b.Fatalf("undo left tree %s in place of %s", after, before)
	}
}

// largeFile takes its content from a command.
func largeFile(source string) func(*Repo, int, func(string, ...string)) {
	return func(repo *Repo, size int, measure func(string, ...string)) {
		repo.Sh(fmt.Sprint(source, " | head -c ", size, " >large"))
		repo.Git("config", "core.compression", "0")
		repo.Commit()
		wholeTask(repo, measure, func() { repo.Sh("echo more >>large") })
	}
}

func longLine(repo *Repo, size int, measure func(string, ...string)) {
	half := strings.Repeat(`{"a":12},`, size/18)
	repo.Write("line.json", half+half)
	repo.Commit()
	wholeTask(repo, measure, func() { repo.Write("line.json", half+"changed"+half) })
}

func writeMany(repo *Repo, folder string, count int, content func(i int) string) {
	for i := range count {
		repo.Write(fmt.Sprintf("%s/%d/%d.txt", folder, i/100, i), content(i))
	}
}

func manyFiles(repo *Repo, count int, measure func(string, ...string)) {
	lines := func(i int) string { return strings.Repeat(fmt.Sprintln("a line of file", i), 20) }
	writeMany(repo, "many", count, lines)
	repo.Commit()
	repo.Git("repack", "-adq")
	wholeTask(repo, measure, func() {
		writeMany(repo, "many", count, func(i int) string { return lines(i) + "one more\n" })
	})
}

func manyIgnored(repo *Repo, count int, measure func(string, ...string)) {
	writeMany(repo, "build", count, func(int) string { return "" })
	wholeTask(repo, measure, func() { repo.Edit(2) })
}

func longHistory(repo *Repo, count int, measure func(string, ...string)) {
	ctx := context.Background()
	worktree, err := task.Open(ctx, repo.Dir, task.Options{Service: service.Off})
	repo.b.Check(err)
	defer worktree.Close()
	for i := range count {
		_, err := worktree.Run(ctx, task.Start{Prompt: fmt.Sprint("Task number ", i)}, func() bool {
			repo.Write("src/count.txt", fmt.Sprintln(i))
			return false
		})
		repo.b.Check(err)
	}
	wholeTask(repo, measure, func() { repo.Edit(2) })
	measure("`log`", "log")
	measure("`prune`", "prune")
	measure("`prune --all`", "prune", "--all")
}
