//go:build linux

package main

import (
	"os"
	"os/exec"
	"strings"
	"time"

	"task-delta/internal/modeltest"
)

func timeExplain(b *Bench) {
	repo := b.Repo("lazygit")
	repo.Delta("start", "--prompt", "rename the receivers")
	// Real code, so that masking has real work to do.
	files := strings.Split(repo.Git("ls-files", "pkg/commands/git_commands/*.go"), "\n")
	const file = "pkg/commands/git_commands/sync.go"
	for _, path := range append(files[:4], file) {
		repo.Write(path, strings.ReplaceAll(repo.Read(path), "self", "this")+"// renamed\n")
	}
	repo.Delta("settle")

	server := modeltest.Start(b, modeltest.Oblige)
	var untilRequest []time.Duration
	run := func(requests int, args ...string) Work {
		return Work{Run: func() {
			command := exec.Command(b.Binary, args...)
			command.Dir, command.Env = repo.Dir, append(os.Environ(), "OPENAI_BASE_URL="+server.URL, "TASK_DELTA_MODEL=scripted")
			before, start := len(server.Calls()), time.Now()
			b.Output(command)
			if calls := server.Calls()[before:]; len(calls) != requests {
				b.Fatalf("%q made %d requests, not %d", args, len(calls), requests)
			} else if requests > 0 {
				untilRequest = append(untilRequest, calls[0].Arrived.Sub(start))
			}
		}}
	}
	const rounds, show, goal = 50, "`show`", 1.0 / 3
	for _, scope := range []struct {
		name     string
		requests int
		args     []string
	}{{"one file", 1, []string{"explain", "--file", file}}, {"a task of 5 files", 6, []string{"explain"}}} {
		untilRequest = nil
		times := Race(rounds, run(0, "show"), run(scope.requests, append(scope.args, "--regenerate")...), run(0, scope.args...))
		Report("lazygit: `explain` of "+scope.name+", until the server has the first request", Median(untilRequest), show, times[0], goal)
		Report("lazygit: `explain` of "+scope.name+", cached", times[2], show, times[0], goal)
	}
}
