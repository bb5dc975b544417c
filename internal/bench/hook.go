//go:build linux

package main

import (
	"fmt"
	"os/exec"
	"strings"
)

func timeHook(b *Bench) {
	for _, name := range []string{"linux", "small"} {
		repo := b.Repo(name)
		goal := 0.0
		if name == "linux" {
			repo.StartService()
			goal = 1 / 1.5
		}
		turn := 0
		send := func(event, wantReply string) func() { return func() { repo.hook(event, turn, wantReply) } }
		edit := func() { repo.Edit(5) }
		// A round is one whole task, and then the snapshots that do the same work with no task.
		times := Race(100,
			Work{func() { turn++ }, send("UserPromptSubmit", "")},
			Work{Run: send("PreToolUse", "")},
			Work{edit, send("PostToolUse", "")},
			Work{Run: send("Stop", "5 files changed +5 -0")},
			Work{func() { repo.Snapshot() }, func() { repo.Snapshot() }},
			Work{edit, func() { repo.Snapshot() }},
		)
		const unchanged, edited = "`snapshot` with no change", "`snapshot` after 5 edits"
		Report(name+": hook at a prompt", times[0], unchanged, times[4], goal)
		Report(name+": hook before a tool call", times[1], unchanged, times[4], goal)
		Report(name+": hook after a call that made 5 edits", times[2], edited, times[5], goal)
		Report(name+": hook that settles and sums up the task", times[3], edited, times[5], 0)
	}
}

// hook sends one of Claude Code's events.
func (r *Repo) hook(event string, turn int, wantReply string) {
	command := exec.Command(r.b.Binary, "hook", "claude")
	command.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name": %q, "session_id": "bench", "prompt_id": "%d", "cwd": %q,
		"prompt": "edit", "tool_name": "Bash", "tool_use_id": "call", "tool_input": {"command": "make"}}`, event, turn, r.Dir))
	if reply := r.b.Output(command); !strings.Contains(reply, wantReply) || wantReply == "" && reply != "" {
		r.b.Fatalf("%s gave %q", event, reply)
	}
}
