//go:build linux

package main

import (
	"fmt"
	"os"
	"time"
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
