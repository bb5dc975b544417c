// Package overlay is task-delta's screens: the [Browser] of tasks, the
// [Settings] form and the review [Gate].
//
// [Run] shows a screen in a terminal. [StartHeadless] runs the same screen for
// a host that paints it: keys and sizes go in, and frames come out. The screens
// do no I/O of their own; they call the interfaces in [Options] from commands.
package overlay

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"task-delta/overlay/text"
	"task-delta/overlay/theme"
)

// Screen is a [Browser], [Settings] or [Gate]. A screen is shown once.
type Screen interface {
	attach(*surface) tea.Cmd
	update(tea.Msg) tea.Cmd
	view() []string
}

// surface is what a screen is drawn on.
type surface struct {
	// ctx ends when the screen closes, and with it all the screen's requests.
	ctx           context.Context
	width, height int
	theme         theme.Theme
	// handOver runs a program that needs the terminal for itself.
	handOver func(run func() error, done func(error) tea.Msg) tea.Cmd
}

type (
	themeMsg   theme.Theme
	refreshMsg struct{}
	resizedMsg struct{}
)

// The smallest size at which a screen is drawn.
const (
	minWidth  = 28
	minHeight = 8
)

// program is what the two Bubble Tea models around a screen share.
type program struct {
	surface
	screen Screen
}

func (p *program) Init() tea.Cmd { return p.screen.attach(&p.surface) }

func (p *program) update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		p.width, p.height = msg.Width, msg.Height
		return p.screen.update(resizedMsg{})
	case themeMsg:
		p.theme = theme.Theme(msg)
		return p.screen.update(resizedMsg{})
	case tea.KeyMsg:
		closes := msg.Type == tea.KeyEsc || msg.Type == tea.KeyCtrlC || msg.Type == tea.KeyF6
		if !closes && (p.width < minWidth || p.height < minHeight) {
			return nil // No key may approve or undo what cannot be seen.
		}
		if msg.Type == tea.KeyRunes && len(msg.Runes) > 1 && !msg.Paste {
			// Keys that arrive in one read come as one message.
			var cmds []tea.Cmd
			for _, r := range msg.Runes {
				cmds = append(cmds, p.screen.update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}}))
			}
			return tea.Batch(cmds...)
		}
	}
	return p.screen.update(msg)
}

// frame holds every screen to its size, whatever it drew.
func (p *program) frame() []string {
	var lines []string
	switch {
	case p.width <= 0 || p.height <= 0:
		return nil
	case p.width < minWidth:
		lines = text.Wrap("Widen the terminal to see this. Esc closes.", p.width)
	case p.height < minHeight:
		lines = text.Wrap("Make the terminal taller to see this. Esc closes.", p.width)
	default:
		lines = p.screen.view()
	}
	lines = lines[:min(len(lines), p.height)]
	for i, line := range lines {
		lines[i] = text.Head(line, p.width)
	}
	return lines
}
