package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Terminal is a program running under a tmux server of its own.
type Terminal struct {
	sandbox *Sandbox
	socket  string
}

// Terminal starts a program on a screen of 140 columns and 50 rows. It ends with the test.
func (s *Sandbox) Terminal(program string, args ...string) *Terminal {
	s.t.Helper()
	folder, err := os.MkdirTemp(s.Home, "tmux")
	check(s.t, err)
	terminal := &Terminal{sandbox: s, socket: filepath.Join(folder, "socket")}
	// The dead pane stays, so that a failure can show a crashed program's last words.
	terminal.tmux(append([]string{
		"start-server", ";", "set", "-g", "remain-on-exit", "on", ";", "set", "-s", "escape-time", "0", ";",
		"new-session", "-d", "-x", "140", "-y", "50", "env", program,
	}, args...)...)
	s.t.Cleanup(func() { s.Try("tmux", "-S", terminal.socket, "kill-server") })
	return terminal
}

// Press sends keys by their tmux names, such as "Enter", "F6" or "C-o".
func (t *Terminal) Press(keys ...string) {
	t.sandbox.t.Helper()
	t.tmux(append([]string{"send-keys"}, keys...)...)
}

// Type sends text as it is.
func (t *Terminal) Type(text string) {
	t.sandbox.t.Helper()
	t.Press("-l", "--", text)
}

// Submit types a line, waits until it shows, and presses Enter.
func (t *Terminal) Submit(line string) {
	t.sandbox.t.Helper()
	before := t.Screen()
	t.Type(line)
	t.WaitUntil(fmt.Sprintf("the typed %q", line), func(screen string) bool {
		return screen != before && strings.Contains(screen, line)
	})
	t.Press("Enter")
}

// Resize changes the size of the screen.
func (t *Terminal) Resize(columns, rows int) {
	t.sandbox.t.Helper()
	t.tmux("resize-window", "-x", strconv.Itoa(columns), "-y", strconv.Itoa(rows))
}

// Screen returns the visible text.
func (t *Terminal) Screen() string {
	t.sandbox.t.Helper()
	return t.tmux("capture-pane", "-p")
}

// StyledScreen returns the visible text with its colours as escape sequences.
func (t *Terminal) StyledScreen() string {
	t.sandbox.t.Helper()
	return t.tmux("capture-pane", "-p", "-e")
}

// Wait waits until all the texts show at once, and returns that screen.
func (t *Terminal) Wait(texts ...string) string {
	t.sandbox.t.Helper()
	return t.WaitUntil(fmt.Sprintf("%q", texts), func(screen string) bool {
		for _, text := range texts {
			if !strings.Contains(screen, text) {
				return false
			}
		}
		return true
	})
}

// WaitGone waits until the text no longer shows, and returns that screen.
func (t *Terminal) WaitGone(text string) string {
	t.sandbox.t.Helper()
	return t.WaitUntil(fmt.Sprintf("%q to go", text), func(screen string) bool { return !strings.Contains(screen, text) })
}

// WaitUntil waits for a screen that done accepts, and returns it.
func (t *Terminal) WaitUntil(what string, done func(screen string) bool) (screen string) {
	t.sandbox.t.Helper()
	Eventually(t.sandbox.t,
		func() bool { screen = t.Screen(); return done(screen) },
		func() string { return what + " on this screen:\n" + screen })
	return screen
}

// WaitExit waits until the program has ended.
func (t *Terminal) WaitExit() {
	t.sandbox.t.Helper()
	t.WaitUntil("the program to end", func(string) bool { return t.property("pane_dead") == 1 })
}

// PID returns the program's process ID.
func (t *Terminal) PID() int { return t.property("pane_pid") }

func (t *Terminal) property(name string) int {
	t.sandbox.t.Helper()
	value, err := strconv.Atoi(strings.TrimSpace(t.tmux("display-message", "-p", "#{"+name+"}")))
	check(t.sandbox.t, err)
	return value
}

func (t *Terminal) tmux(args ...string) string {
	t.sandbox.t.Helper()
	return t.sandbox.Run("tmux", append([]string{"-u", "-f", os.DevNull, "-S", t.socket}, args...)...)
}
