//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"regexp"

	"task-delta/internal/e2e"
	"task-delta/internal/history"
	"task-delta/internal/host/pi"
)

func timePiChild(b *Bench) {
	linux := b.Repo("linux")
	child := linux.startPiChild()
	child.call("before_agent_start", e2e.Object{"prompt": "edit"})
	child.call("agent_start", nil)

	// A tool call has a snapshot on each side. The second is timed, from Pi's request to the reply.
	monitor, calls := linux.GitMonitor(), 0
	event := func() e2e.Object { return e2e.Object{"id": fmt.Sprint(calls), "tool": "bash"} }
	ours := Work{
		Prepare: func() {
			calls++
			child.call("tool_call", event())
			linux.Edit(5)
		},
		Run: func() { child.call("tool_result", event()) },
	}
	theirs := Work{
		Prepare: func() {
			events, err := history.At(linux.Path(".git/task-delta")).Running(benchSession).Events()
			b.Check(err)
			if got, want := events[len(events)-1].Snapshot.Tree.String(), monitor(); got != want {
				b.Fatalf("Pi's child took the tree %s, and Git %s", got, want)
			}
			linux.Edit(5)
		},
		Run: func() { monitor() },
	}
	times := Race(30, ours, theirs)
	Report("linux: snapshot after 5 edits, through Pi's child", times[0], GitMonitorName, times[1], 20)
}

const benchSession = "bench"

// piChild is the process that Pi's extension starts, with the benchmark in Pi's place.
type piChild struct {
	b   *Bench
	in  *json.Encoder
	out *json.Decoder
}

func (r *Repo) startPiChild() piChild {
	command := exec.Command(r.b.Binary, "-C", r.Dir, "pi")
	in, err := command.StdinPipe()
	r.b.Check(err)
	out, err := command.StdoutPipe()
	r.b.Check(err)
	r.b.Check(command.Start())
	r.b.Cleanup(func() {
		in.Close()
		r.b.Check(command.Wait())
	})
	child := piChild{r.b, json.NewEncoder(in), json.NewDecoder(out)}
	version, settings := regexp.MustCompile(`VERSION = "(.*)"`).FindSubmatch(pi.Shim(""))[1], r.b.TempDir()
	child.call("hello", e2e.Object{"version": string(version), "session": benchSession, "mode": "print", "agentDir": settings, "folder": settings})
	child.call("session_start", nil)
	return child
}

// call waits for the reply. What the child asks of Pi meanwhile gets an empty one.
func (c piChild) call(name string, params any) {
	c.b.Check(c.in.Encode(e2e.Object{"id": 1, "call": name, "params": params}))
	for {
		var message struct {
			ID, Reply   int
			Call, Error string
			Params      json.RawMessage
		}
		c.b.Check(c.out.Decode(&message))
		switch {
		case message.Error != "" || message.Call == "notify":
			c.b.Fatalf("%s: %s%s", name, message.Error, message.Params)
		case message.Reply != 0:
			return
		case message.ID != 0:
			c.b.Check(c.in.Encode(e2e.Object{"reply": message.ID}))
		}
	}
}
