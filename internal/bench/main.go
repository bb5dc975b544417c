//go:build linux

// Command bench times the built binary as a whole process, beside its peers, and prints Markdown tables.
// "make bench" runs it. Each file here holds one group of benchmarks.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"task-delta/internal/gittest"
)

var groups = map[string]func(*Bench){
	"commands":  timeEveryCommand,
	"explain":   timeExplain,
	"hook":      timeHook,
	"large":     timeLarge,
	"opening":   timeOpening,
	"overlay":   timeOverlay,
	"pi-child":  timePiChild,
	"pi-real":   timePiReal,
	"scan":      timeScan,
	"service":   timeService,
	"start-up":  timeStartUp,
	"summarize": timeSummarize,
	"undo":      timeUndo,
}

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 && os.Args[1] == memoryMode {
		reportMemory(os.Args[2:])
		return
	}
	var options options
	flag.StringVar(&options.Binary, "binary", "", "the task-delta to time")
	flag.StringVar(&options.repos, "repos", "", "the folder in which repositories are built, and kept between runs")
	only := flag.String("only", "", "a pattern for the groups to run")
	flag.Parse()

	gittest.Isolated(func() int {
		fmt.Printf("%s, %s, %d cores\n", strings.TrimSpace(options.run(".", options.Binary, "version")),
			strings.TrimSpace(options.run(".", "git", "version")), runtime.NumCPU())
		for _, name := range slices.Sorted(maps.Keys(groups)) {
			if regexp.MustCompile(*only).MatchString(name) {
				fmt.Printf("\n## %s\n\n| Work | task-delta | Peer | Peer's time | Speed-up | Goal |\n|---|---|---|---|---|---|\n", name)
				runGroup(options, groups[name])
			}
		}
		return 0
	})
}

func runGroup(options options, group func(*Bench)) {
	b := &Bench{options: options}
	defer func() {
		for _, cleanup := range slices.Backward(b.cleanups) {
			cleanup()
		}
	}()
	group(b)
}
