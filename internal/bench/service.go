//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

func timeService(b *Bench) {
	linux := b.Repo("linux")
	start := time.Now()
	pid := linux.StartService()
	ReportFigure("linux: `service start`, first ever", Milliseconds(time.Since(start)))

	monitor := linux.GitMonitor()
	times := Race(30, linux.Snapshots(5, linux.Snapshot, monitor)...)
	Report("linux: snapshot after 5 edits", times[0], GitMonitorName, times[1], 10)

	tenth := b.Repo("go")
	tenth.StartService()
	times = Race(100, tenth.Snapshots(5, tenth.Snapshot)[0], linux.Snapshots(5, linux.Snapshot)[0])
	files := func(r *Repo) int { return strings.Count(r.Git("ls-files", "-z"), "\x00") }
	Report(fmt.Sprintf("linux (%d files): snapshot after 5 edits", files(linux)), times[1], fmt.Sprintf("itself on go (%d files)", files(tenth)), times[0], 0.5)

	times = Race(5, linux.Snapshots(2000, linux.Snapshot, monitor, linux.GitScan())...)
	Report("linux: 2,000 files rewritten", times[0], "the faster of the two Git set-ups", min(times[1], times[2]), 2)

	ReportMemory("linux: the service's peak memory", b.number(fmt.Sprintf("/proc/%s/status", pid), `VmHWM:\s*(\d+)`)<<10, 100<<20)
	const settling, idle = 8 * time.Second, 10 * time.Second
	time.Sleep(settling)
	before := b.processorTime(pid)
	time.Sleep(idle)
	ReportFigure(fmt.Sprint("linux: the service's processor time in ", idle, " of idling"), Milliseconds(b.processorTime(pid)-before))
	ReportMemory("linux: the service's idle memory", b.number(fmt.Sprintf("/proc/%s/status", pid), `VmRSS:\s*(\d+)`)<<10, 100<<20)
}

// StartService starts the service, and returns its process ID once it is watching.
func (r *Repo) StartService() (pid string) {
	status := r.Delta("service", "start")
	found := regexp.MustCompile(`^watching.*process (\d+)`).FindStringSubmatch(status)
	if found == nil {
		r.b.Fatalf("the service is not watching: %s", status)
	}
	return found[1]
}

func (b *Bench) processorTime(pid string) (total time.Duration) {
	threads, _ := filepath.Glob("/proc/" + pid + "/task/*/schedstat")
	for _, thread := range threads {
		total += time.Duration(b.number(thread, `^(\d+)`))
	}
	return total
}

func (b *Bench) number(file, pattern string) int64 {
	content, err := os.ReadFile(file)
	b.Check(err)
	number, err := strconv.ParseInt(string(regexp.MustCompile(pattern).FindSubmatch(content)[1]), 10, 64)
	b.Check(err)
	return number
}
