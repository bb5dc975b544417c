package overlay

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"task-delta/overlay/theme"
)

// Headless is a screen that a host paints. Its methods are safe for concurrent
// use, and do nothing once the screen has closed.
type Headless struct {
	program *tea.Program
	closed  chan struct{}
	err     error
}

// StartHeadless runs a screen of at most width by height cells. It calls paint
// with each frame that differs from the last, from one goroutine; paint must
// not call the Headless.
func StartHeadless(ctx context.Context, screen Screen, width, height int, colours theme.Theme, paint func(lines []string)) *Headless {
	requests, cancel := context.WithCancel(ctx)
	model := &painter{paint: paint, program: program{screen: screen, surface: surface{
		ctx: requests, width: width, height: height, theme: colours,
		handOver: func(run func() error, done func(error) tea.Msg) tea.Cmd {
			return func() tea.Msg { return done(run()) }
		},
	}}}
	h := &Headless{closed: make(chan struct{})}
	h.program = tea.NewProgram(model, tea.WithContext(ctx), tea.WithInput(nil), tea.WithOutput(io.Discard),
		tea.WithoutRenderer(), tea.WithoutSignalHandler())
	go func() {
		defer close(h.closed)
		defer cancel()
		if _, err := h.program.Run(); !errors.Is(err, context.Canceled) {
			h.err = err
		}
	}()
	return h
}

// Key presses a key. The name is one such as "escape", "pageUp", "shift+tab" or
// "ctrl+c". Typed is the text that the key prints, or a paste; it may be empty.
func (h *Headless) Key(name, typed string) {
	if msg, ok := keyMessage(name, typed); ok {
		h.program.Send(msg)
	}
}

// Resize changes the most cells that a frame may take.
func (h *Headless) Resize(width, height int) {
	h.program.Send(tea.WindowSizeMsg{Width: width, Height: height})
}

// SetTheme changes the colours.
func (h *Headless) SetTheme(colours theme.Theme) { h.program.Send(themeMsg(colours)) }

// Refresh tells a [Browser] that the history has changed.
func (h *Headless) Refresh() { h.program.Send(refreshMsg{}) }

// Close closes the screen and cancels its requests.
func (h *Headless) Close() { h.program.Quit() }

// Wait returns once the screen has closed.
func (h *Headless) Wait() error {
	<-h.closed
	return h.err
}

// painter hands frames to a host instead of a terminal.
type painter struct {
	program
	paint func([]string)
	last  []string
}

func (p *painter) Update(msg tea.Msg) (tea.Model, tea.Cmd) { return p, p.update(msg) }

func (p *painter) View() string {
	if frame := p.frame(); !slices.Equal(frame, p.last) {
		p.last = frame
		p.paint(slices.Clone(frame))
	}
	return ""
}

func keyMessage(name, typed string) (tea.Msg, bool) {
	known := strings.NewReplacer("escape", "esc", "pageUp", "pgup", "pageDown", "pgdown", "return", "enter", "space", " ").Replace(name)
	if name == "backspace" {
		known = name
	}
	known, alt := strings.CutPrefix(known, "alt+")
	for kind := tea.KeyF20; kind <= tea.KeyBackspace; kind++ {
		if kind != tea.KeyRunes && known != "" && kind.String() == known {
			msg := tea.KeyMsg{Type: kind, Alt: alt}
			if kind == tea.KeySpace {
				msg.Runes = []rune{' '}
			}
			return msg, true
		}
	}
	if letter, shifted := strings.CutPrefix(known, "shift+"); typed == "" && len(letter) == 1 {
		if typed = letter; shifted {
			typed = strings.ToUpper(letter)
		}
	}
	switch name {
	case "wheelUp":
		return tea.MouseMsg{X: -1, Button: tea.MouseButtonWheelUp}, true
	case "wheelDown":
		return tea.MouseMsg{X: -1, Button: tea.MouseButtonWheelDown}, true
	}
	runes := []rune(typed)
	return tea.KeyMsg{Type: tea.KeyRunes, Runes: runes, Alt: alt, Paste: len(runes) > 1}, len(runes) > 0
}
