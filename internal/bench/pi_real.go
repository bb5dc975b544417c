//go:build linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"task-delta/internal/e2e"
	"task-delta/internal/gittest"
)

func timePiReal(b *Bench) {
	if e2e.Binary() == "" {
		ReportFigure("a task and the review gate in real Pi", "run `make bench-pi`")
		return
	}
	b.Check(e2e.CheckOffline())
	b.piTask()
	b.piGate()
}

// piTask runs the same task in two Pis, of which one has task-delta. The model answers at once,
// so none of the baseline is hidden behind it.
func (b *Bench) piTask() {
	linux := b.Repo("linux")
	with, without := e2e.NewPi(b, linux.Repo), e2e.NewPi(b, linux.Repo)
	with.Run("task-delta", "install", "pi")
	twice := func(snapshot func() string) Work {
		return Work{Prepare: func() { snapshot() }, Run: func() {
			snapshot()
			linux.Write("README", fmt.Sprintln(time.Now()))
			snapshot()
		}}
	}
	const rounds = 20
	times := Race(rounds, b.piTasks(with), b.piTasks(without), twice(linux.GitMonitor()), twice(linux.GitScan()))
	if recorded := strings.Count(linux.Delta("log", "--format", "json"), `"prompt"`); recorded != 1+rounds {
		b.Fatalf("%d of %d tasks were recorded", recorded, 1+rounds)
	}
	ReportFigure("linux: a task of write, edit and bash in Pi alone", Milliseconds(times[1]))
	Report("linux: time added to that task", times[0]-times[1], "two snapshots, "+GitMonitorName, times[2], 0)
	Report("linux: time added to that task", times[0]-times[1], "two snapshots, "+GitScanName, times[3], 0)
}

func (b *Bench) piTasks(pi *e2e.Pi) Work {
	rpc := pi.Command(context.Background(), "pi", "--mode", "rpc")
	in, err := rpc.StdinPipe()
	b.Check(err)
	out, err := rpc.StdoutPipe()
	b.Check(err)
	b.Check(rpc.Start())
	b.Cleanup(func() {
		in.Close()
		b.Check(rpc.Wait())
	})
	events := bufio.NewReader(out)
	return Work{
		Prepare: func() {
			pi.Model.Script(
				e2e.Use(e2e.PiWrite("drivers/net/new.c", fmt.Sprintln("draft", time.Now()))),
				e2e.Use(e2e.PiEdit("drivers/net/new.c", "draft", "final")),
				e2e.Use(e2e.PiBash("echo // >>kernel/fork.c")),
				e2e.Say("done"))
		},
		Run: func() {
			// Pi reports the end of a task only once its extensions have handled it.
			fmt.Fprintln(in, `{"type":"prompt","message":"edit"}`)
			for event := ""; !strings.HasPrefix(event, `{"type":"agent_settled"`); {
				event, err = events.ReadString('\n')
				b.Check(err)
			}
		},
	}
}

// piGate times the way from the model's tool call to the review's arrival at the terminal.
func (b *Bench) piGate() {
	pi := e2e.NewPi(b, gittest.New(b))
	output := filepath.Join(pi.Home, "output")
	pi.Env = append(pi.Env, "PI_TUI_WRITE_LOG="+output)
	pi.Run("task-delta", "install", "pi")
	pi.WriteHome(".pi/agent/extensions/diffloop-config.json", "{}")
	terminal := pi.Terminal("pi")
	terminal.Wait("m1 • ")

	tasks := 0
	review := func(lines int) Work {
		var source strings.Builder
		for i := range lines {
			fmt.Fprintf(&source, "const value%d = %[1]d;\n", i)
		}
		var hold chan struct{}
		return Work{
			Prepare: func() {
				if tasks++; tasks > 1 {
					terminal.Wait("a approve")
					terminal.Press("a")
					terminal.Wait(fmt.Sprint("done ", tasks-1))
				}
				pi.Write("values.ts", source.String())
				hold = make(chan struct{})
				edit := e2e.PiEdit("values.ts", fmt.Sprintf("value%d ", lines/2), "middle ")
				pi.Model.Script(e2e.Reply{Text: fmt.Sprint("ready ", tasks), Hold: hold, Calls: []e2e.Call{edit}}, e2e.Say(fmt.Sprint("done ", tasks)))
				terminal.Submit(fmt.Sprint("edit ", tasks))
				terminal.Wait(fmt.Sprint("ready ", tasks))
				b.Check(os.Truncate(output, 0))
			},
			Run: func() {
				close(hold)
				for start, written := time.Now(), []byte(nil); !bytes.Contains(written, []byte("[ REVIEW ]")); time.Sleep(time.Millisecond) {
					if written, _ = os.ReadFile(output); time.Since(start) > time.Minute {
						b.Fatalf("no review came:\n%s", terminal.Screen())
					}
				}
			},
		}
	}
	times := Race(9, review(20), review(10_000))
	ReportFigure("tool call to review screen, a file of 20 lines", Milliseconds(times[0]))
	ReportFigure("tool call to review screen, a file of 10,000 lines", Milliseconds(times[1]))
}
