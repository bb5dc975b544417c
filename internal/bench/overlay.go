//go:build linux

package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/creack/pty"

	"task-delta/internal/gittest"
)

// The overlay runs as a whole process on a pseudo-terminal, and is timed until the wanted text is written to it.
func timeOverlay(b *Bench) {
	const peer, goal = "20 tasks, 40 files, 2 KiB patch", 1 / 1.5
	large, small := b.overlayHistory(200, 2000, 255<<10), b.overlayHistory(20, 40, 2<<10)
	report := func(what string, rounds int, work func(*Repo) Work) {
		times := Race(rounds, work(large), work(small))
		Report("overlay on 200 tasks, 2,000 files, 256 KiB patch: "+what, times[0], peer, times[1], goal)
	}

	var open *overlayProcess
	closeLast := func() {
		if open != nil {
			open.close()
		}
	}
	report("opening, until the diff shows", 40, func(repo *Repo) Work {
		return Work{Prepare: closeLast, Run: func() { open = b.openOverlay(repo) }}
	})
	closeLast()

	const tab, up, down, home = "\t", "\x1b[A", "\x1b[B", "\x1b[H"
	// The overlay reads one step ahead and remembers a few, so only a jump from afar has to compare the files.
	var farAway []keyPress
	for position := 2; position <= 12; position++ {
		farAway = append(farAway, keyPress{down, fmt.Sprint(position, "/")})
	}
	for _, move := range []struct {
		what        string
		focus       keyPress
		away        []keyPress
		timedReturn keyPress
	}{
		{"scrolling the diff", keyPress{tab + tab, "[ Detail ]"}, []keyPress{{down, firstDiffLine}}, keyPress{up, "@@"}},
		{"a step to the long patch", keyPress{tab, "[ Files ]"}, []keyPress{{down, "second file"}}, keyPress{up, firstDiffLine}},
		{"a step to the large task", keyPress{}, []keyPress{{down, "earlier task"}}, keyPress{up, firstDiffLine}},
		{"a jump to the long patch", keyPress{tab, "[ Files ]"}, farAway, keyPress{home, firstDiffLine}},
	} {
		report(move.what, 60, func(repo *Repo) Work {
			process := b.openOverlay(repo)
			b.Cleanup(process.close)
			process.press(move.focus)
			return Work{
				Prepare: func() {
					for _, key := range move.away {
						process.press(key)
					}
					// In step with the frames, every key would take just one.
					time.Sleep(frameInterval + rand.N(frameInterval))
				},
				Run: func() { process.press(move.timedReturn) },
			}
		})
	}
}

// keyPress is some keys, and text that the screen then shows.
type keyPress struct{ keys, shows string }

const (
	firstDiffLine = "top of the long patch"
	frameInterval = time.Second / 120
)

// overlayHistory records tasks. The newest changes so many files, and the first of them has the long patch.
func (b *Bench) overlayHistory(tasks, files, patchBytes int) *Repo {
	repo := b.Adopt(gittest.New(b))
	for i := range tasks - 1 {
		repo.Delta("run", "--prompt", fmt.Sprint("Make change number ", i), "--", "sh", "-c", fmt.Sprintf("echo '// earlier task' > step%d.go", i))
	}
	var before, after strings.Builder
	fmt.Fprintln(&after, "//", firstDiffLine)
	// Every fifth line changes, so the patch holds the whole file and a fifth again, each line with a marker.
	for n := 1; (before.Len()+n)*6/5 < patchBytes; n++ {
		const line = "var v%d = compute(%d, \"some text\")\n"
		fmt.Fprintf(&before, line, n, 1)
		fmt.Fprintf(&after, line, n, min(n%5, 1))
	}
	repo.Write("a.go", before.String())
	repo.Delta("start", "--prompt", "Make the large change")
	repo.Write("a.go", after.String())
	repo.Write("b.go", "// second file\n")
	for i := range files - 2 {
		repo.Write(fmt.Sprintf("pkg/part%d/file%d.go", i/50, i), fmt.Sprintln("package part //", i))
	}
	repo.Delta("settle")
	return repo
}

type overlayProcess struct {
	b        *Bench
	command  *exec.Cmd
	terminal *os.File
}

func (b *Bench) openOverlay(repo *Repo) *overlayProcess { return b.openScreen(repo, b.Binary) }

// openScreen returns once a program shows firstDiffLine.
func (b *Bench) openScreen(repo *Repo, program string, args ...string) *overlayProcess {
	command := exec.Command(program, args...)
	command.Dir, command.Env = repo.Dir, append(os.Environ(), "TERM=xterm-256color", "NO_COLOR=", "CI=")
	terminal, err := pty.StartWithSize(command, &pty.Winsize{Cols: 120, Rows: 40})
	b.Check(err)
	process := &overlayProcess{b, command, terminal}
	process.press(keyPress{shows: firstDiffLine})
	return process
}

func (p *overlayProcess) press(key keyPress) {
	stuck := time.AfterFunc(30*time.Second, func() { _ = p.command.Process.Kill() })
	defer stuck.Stop()
	_, err := p.terminal.WriteString(key.keys)
	p.b.Check(err)
	var seen []byte
	for chunk := make([]byte, 1<<16); !bytes.Contains(seen, []byte(key.shows)); {
		n, err := p.terminal.Read(chunk)
		if err != nil {
			p.b.Fatalf("the overlay never showed %q: %v\n%q", key.shows, err, seen)
		}
		// A program may wait for the terminal to say what it is.
		if seen = append(seen, chunk[:n]...); bytes.Contains(chunk[:n], []byte("\x1b[c")) {
			_, _ = p.terminal.WriteString("\x1b[?62;22c")
		}
	}
}

func (p *overlayProcess) close() {
	_ = p.command.Process.Kill()
	_ = p.command.Wait()
	_ = p.terminal.Close()
}
