//go:build linux

package main

import (
	"fmt"
	"os"
	"slices"
	"time"
)

type options struct {
	// Binary is the absolute path of task-delta.
	Binary string
	repos  string
}

// Bench is one run of a group of benchmarks. It is a [gittest.T].
type Bench struct {
	options
	cleanups []func()
}

// Helper does nothing.
func (options) Helper() {}

// Fatalf ends the run, after its clean-ups.
func (options) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }

// Check ends the run if err is one.
func (o options) Check(err error) {
	if err != nil {
		o.Fatalf("%v", err)
	}
}

// Cleanup has cleanup called when the group ends.
func (b *Bench) Cleanup(cleanup func()) { b.cleanups = append(b.cleanups, cleanup) }

// TempDir returns a folder that is removed when the group ends.
func (b *Bench) TempDir() string {
	dir, err := os.MkdirTemp("", "task-delta-bench")
	b.Check(err)
	b.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// Work is one thing to time. Prepare, if set, is called before each Run and is not timed.
type Work struct{ Prepare, Run func() }

// Race returns each work's median time. They take turns, so that all meet the same load,
// and a first round warms the caches.
func Race(rounds int, works ...Work) []time.Duration {
	times := make([][]time.Duration, len(works))
	for range 1 + rounds {
		for i, work := range works {
			if work.Prepare != nil {
				work.Prepare()
			}
			start := time.Now()
			work.Run()
			times[i] = append(times[i], time.Since(start))
		}
	}
	medians := make([]time.Duration, len(works))
	for i := range times {
		medians[i] = Median(times[i][1:])
	}
	return medians
}

// Median returns the middle one of some times.
func Median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

// Report prints a time beside a peer's. Goal is the least speed-up that is wanted, or zero for none:
// 1 is no slower, and 1.0/3 is within three times.
func Report(work string, ours time.Duration, peer string, theirs time.Duration, goal float64) {
	speedUp, verdict := float64(theirs)/float64(ours), ""
	if goal > 0 {
		verdict = fmt.Sprintf("%.3gx, %s", goal, met(speedUp >= goal))
	}
	fmt.Printf("| %s | %s | %s | %s | %.2fx | %s |\n", work, Milliseconds(ours), peer, Milliseconds(theirs), speedUp, verdict)
}

// ReportFigure prints a figure that has no peer.
func ReportFigure(work, figure string) { fmt.Printf("| %s | %s | | | | |\n", work, figure) }

// ReportMemory prints an amount of memory beside the most that is wanted.
func ReportMemory(work string, bytes, most int64) {
	fmt.Printf("| %s | %d MiB | | | | under %d MiB, %s |\n", work, bytes>>20, most>>20, met(bytes < most))
}

// Milliseconds formats a time.
func Milliseconds(d time.Duration) string {
	digits := 1
	if d < 10*time.Millisecond {
		digits = 2
	} else if d >= 100*time.Millisecond {
		digits = 0
	}
	return fmt.Sprintf("%.*f ms", digits, d.Seconds()*1000)
}

func met(ok bool) string {
	if ok {
		return "met"
	}
	return "MISSED"
}
