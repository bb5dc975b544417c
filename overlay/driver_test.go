package overlay_test

import (
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/charmbracelet/x/ansi"

	"task-delta/overlay"
	"task-delta/overlay/theme"
)

// driver plays a user. It runs in a synctest bubble, so that each step
// returns when the screen has nothing left to do, and time moves only by wait.
type driver struct {
	t      *testing.T
	screen *overlay.Headless

	mu     sync.Mutex
	frame  []string
	closed bool
}

func colours() theme.Theme {
	return theme.Theme{
		Text: "\x1b[39m", Muted: "\x1b[90m", Border: "\x1b[34m", Focus: "\x1b[33m", Added: "\x1b[32m", Removed: "\x1b[31m",
		Selected: "\x1b[44m", SelectedIdle: "\x1b[100m", AddedLine: "\x1b[42m", Keyword: "\x1b[35m",
	}
}

func story(t *testing.T, name string, play func(t *testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, play) })
}

func open(t *testing.T, screen overlay.Screen, width, height int) *driver {
	d := &driver{t: t}
	d.screen = overlay.StartHeadless(t.Context(), screen, width, height, colours(), func(lines []string) {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.frame = lines
	})
	go func() {
		if err := d.screen.Wait(); err != nil {
			t.Error(err)
		}
		d.mu.Lock()
		defer d.mu.Unlock()
		d.closed = true
	}()
	t.Cleanup(func() {
		d.screen.Close()
		d.wait(time.Minute) // Lets the timers that are left run out.
	})
	synctest.Wait()
	return d
}

func (d *driver) press(keys ...string) *driver {
	for _, key := range keys {
		d.screen.Key(key, "")
		synctest.Wait()
	}
	return d
}

func (d *driver) write(typed string) *driver {
	for _, r := range typed {
		d.screen.Key("", string(r))
		synctest.Wait()
	}
	return d
}

func (d *driver) resize(width, height int) *driver {
	d.screen.Resize(width, height)
	synctest.Wait()
	return d
}

func (d *driver) wait(fakeTime time.Duration) *driver {
	<-time.After(fakeTime)
	synctest.Wait()
	return d
}

func (d *driver) styled() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return strings.Join(d.frame, "\n")
}

func (d *driver) text() string { return ansi.Strip(d.styled()) }

func (d *driver) sees(texts ...string) *driver {
	d.t.Helper()
	for _, want := range texts {
		if !strings.Contains(d.text(), want) {
			d.t.Fatalf("%q is not on the screen:\n%s", want, d.text())
		}
	}
	return d
}

func (d *driver) lacks(texts ...string) *driver {
	d.t.Helper()
	for _, unwanted := range texts {
		if strings.Contains(d.text(), unwanted) {
			d.t.Fatalf("%q is on the screen:\n%s", unwanted, d.text())
		}
	}
	return d
}

func (d *driver) hasClosed() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.closed
}

func (d *driver) isClosed(want bool) *driver {
	d.t.Helper()
	if closed := d.hasClosed(); closed != want {
		d.t.Fatalf("closed is %v, want %v:\n%s", closed, want, d.text())
	}
	return d
}
