package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"task-delta/internal/report"
	"task-delta/internal/service"
	"task-delta/internal/task"
	"task-delta/overlay/text"
	"task-delta/settings"
)

// app is what every command shares. Results go to stdout, and everything else to stderr.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	// dir is the value of -C.
	dir     string
	running bool
}

// open opens the worktree, and says so if an undo or redo was left half done.
func (a *app) open(ctx context.Context, use service.Use) (*task.Worktree, error) {
	worktree, err := a.openToRestore(ctx, use)
	if err == nil {
		a.tellIfInterrupted(ctx, worktree)
	}
	return worktree, err
}

func (a *app) tellIfInterrupted(ctx context.Context, worktree *task.Worktree) {
	if err := worktree.CheckInterrupted(ctx); err != nil {
		a.warn(err)
	}
}

// openToRestore opens the worktree. A mistake in the settings is reported, but does not stop a capture.
func (a *app) openToRestore(ctx context.Context, use service.Use) (*task.Worktree, error) {
	preferences, err := settings.Load()
	if err != nil {
		a.warn(err)
	}
	return task.Open(ctx, a.dir, task.Options{Settings: preferences, Service: use, AutoPrune: true})
}

// say prints one line of our own. Its arguments must be sanitised.
func (a *app) say(format string, args ...any) {
	fmt.Fprintf(a.stderr, "task-delta: "+format+"\n", args...)
}

func (a *app) warn(err error) {
	a.say("%s", text.Sanitize(strings.ReplaceAll(err.Error(), "\n", "; ")))
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// reportOptions suits a report to the stream that it goes to.
func reportOptions(stream io.Writer, format report.Format) report.Options {
	options := report.Options{Format: format}
	if file, ok := stream.(*os.File); ok && isTerminal(file) {
		const usualColumns = 80
		if options.Columns, _, _ = term.GetSize(int(file.Fd())); options.Columns <= 0 {
			options.Columns = usualColumns
		}
		options.Color = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	}
	return options
}

// progress shows on a terminal that work is going on, once it has taken a second.
// The function that it returns clears the line.
func (a *app) progress(work string) (done func()) {
	if !isTerminal(a.stderr) {
		return func() {}
	}
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		ticker := time.NewTicker(time.Second)
		defer ticker.Stop()
		for seconds := 0; ; {
			select {
			case <-ticker.C:
				seconds++
				fmt.Fprintf(a.stderr, "\r%s... %ds", work, seconds)
			case <-stop:
				if seconds > 0 {
					fmt.Fprint(a.stderr, "\r\x1b[K")
				}
				return
			}
		}
	}()
	return func() {
		select {
		case <-stopped:
		default:
			close(stop)
			<-stopped
		}
	}
}
