package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"task-delta/overlay/text"
)

// preview shows an answer on the terminal as it streams. It is wiped before the checked answer is
// printed, since only a whole reply can be validated.
type preview struct {
	// stop wipes it for good. It may be called again.
	stop func()

	mu             sync.Mutex
	terminal       *os.File
	subject, soFar string
	started        time.Time
	// drawn is what is on the screen. The cursor is on the line below it.
	drawn string
}

func (a *app) startPreview() *preview {
	p := &preview{stop: func() {}, started: time.Now()}
	if !isTerminal(a.stderr) || os.Getenv("TERM") == "dumb" {
		return p
	}
	p.terminal = a.stderr.(*os.File)
	ticker, stop := time.NewTicker(50*time.Millisecond), make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				p.redraw()
			case <-stop:
				return
			}
		}
	})
	p.stop = sync.OnceFunc(func() {
		close(stop)
		drawing.Wait()
		p.draw("")
	})
	return p
}

func (p *preview) show(path, soFar string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.subject, p.soFar = " on "+cmp.Or(path, "the overview"), soFar
}

// clearFor wipes the preview while something else is printed.
func (p *preview) clearFor(write func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.subject, p.soFar = "", ""
	p.draw("")
	write()
}

func (p *preview) redraw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	columns, rows, _ := term.GetSize(int(p.terminal.Fd()))
	columns, rows = max(cmp.Or(columns, 80)-1, 4), cmp.Or(rows, 24)
	var frame strings.Builder
	if p.soFar != "" {
		// Lines that have scrolled off the screen could not be wiped.
		lines := text.Wrap(text.SanitizeLines(strings.ReplaceAll("\n"+p.soFar, "\n## ", "\n")[1:]), columns-2)
		for _, line := range lines[max(len(lines)-max(rows-3, 0), 0):] {
			frame.WriteString("  " + line + "\n")
		}
	}
	status := fmt.Sprintf("Working%s... %ds", text.Sanitize(p.subject), int(time.Since(p.started).Seconds()))
	p.draw(frame.String() + text.Clip(status, columns) + "\n")
}

func (p *preview) draw(frame string) {
	if frame == p.drawn {
		return
	}
	up := ""
	if p.drawn != "" {
		up = ansi.CursorUp(strings.Count(p.drawn, "\n"))
	}
	// Writing over the old lines, in place of erasing them first, keeps them from flickering.
	fmt.Fprint(p.terminal, "\r"+up+strings.ReplaceAll(frame, "\n", ansi.EraseLineRight+"\n")+ansi.EraseScreenBelow)
	p.drawn = frame
}
