//go:build linux

package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"task-delta/internal/gittest"
)

func timeUndo(b *Bench) {
	linux := b.Repo("linux")
	gitScan := linux.GitScan()
	const serviceSwitch = "TASK_DELTA_SERVICE"
	b.Check(os.Setenv(serviceSwitch, "off"))
	b.Cleanup(func() { _ = os.Unsetenv(serviceSwitch) })
	// undo returns the work of undoing a task that edited so many files.
	undo := func(files int) Work {
		return Work{
			Prepare: func() {
				linux.Delta("start")
				linux.Edit(files)
				linux.Delta("settle")
				// An undo flushes what it writes, and must not be charged for the task's writes.
				linux.Sh("sync")
			},
			Run: func() { linux.Delta("undo", "--yes") },
		}
	}
	wantClean := func() {
		if status := linux.Git("status", "--porcelain"); status != "" {
			b.Fatalf("undo left changes:\n%.500s", status)
		}
	}
	editAfresh := func() {
		linux.Git("checkout", "--quiet", ".")
		gitScan()
		linux.Edit(5)
	}
	const gitName = "one snapshot, " + GitScanName
	times := Race(10, Work{editAfresh, func() { gitScan() }}, Work{Run: func() { linux.Git("checkout", "--quiet", ".") }}, undo(5))
	wantClean()
	Report("linux: undo of a 5-file task, no service", times[2], gitName, times[0], 1)

	b.Check(os.Unsetenv(serviceSwitch))
	linux.StartService()
	Report("linux: undo of a 5-file task, service warm", Race(10, undo(5))[0], gitName, times[0], 1)

	const few, many = 2_000, 20_000
	times = Race(1, undo(few), undo(many))
	wantClean()
	Report("linux: undo of a 20,000-file task", times[1], "ten times its undo of 2,000 files", times[0]*many/few, 0)
	ReportFigure("linux: undo, for each file of 2,000 and of 20,000", fmt.Sprint((times[0]/few).Round(time.Microsecond), ", ", (times[1]/many).Round(time.Microsecond)))
}

func timeLargeFiles(b *Bench) {
	const most = 512 << 20
	for _, file := range []struct{ name, make, change string }{
		{"a tracked 1 GiB text", "seq 200000000 | head -c 1073741824 >file", "echo more >>file"},
		{"a tracked 1 GiB of random bytes", "head -c 1073741824 /dev/urandom >file", "echo more >>file"},
		{"a 50 MiB line", "seq 20000000 | tr -d '\\n' | head -c 52428800 >file", "printf x | dd of=file bs=1 seek=26000000 conv=notrunc status=none"},
	} {
		repo := b.Adopt(gittest.New(b))
		repo.Sh(file.make + "; git -c core.compression=1 add file; git commit --quiet --message=large")
		before := repo.Sh("cksum file")
		ReportMemory(file.name+": `run`", b.PeakMemory(repo.Dir, b.Binary, "run", "--", "sh", "-c", file.change), most)
		for _, command := range []string{"summarize", "show --format markdown", "show --format patch", "undo"} {
			ReportMemory(file.name+": `"+command+"`", b.PeakMemory(repo.Dir, b.Binary, strings.Fields(command)...), most)
		}
		if repo.Sh("cksum file") != before {
			b.Fatalf("undo did not restore %s", file.name)
		}
	}
}
