package overlay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"task-delta/overlay/text"
	"task-delta/overlay/theme"
)

// Run shows a screen in the terminal behind in and out until it is closed.
func Run(ctx context.Context, screen Screen, in io.Reader, out io.Writer) error {
	requests, cancel := context.WithCancel(ctx)
	defer cancel()
	model := &terminal{profile: termenv.NewOutput(out, termenv.WithTTY(true)).EnvColorProfile()}
	model.program = program{screen: screen, surface: surface{
		ctx: requests, theme: theme.ForTerminal(model.profile, theme.Unknown), handOver: handOverTerminal,
	}}
	model.askBackground = func() tea.Msg {
		_, _ = io.WriteString(out, ansi.RequestBackgroundColor) // Without an answer, the palette stays.
		return nil
	}
	const framesPerSecond = 120
	_, err := tea.NewProgram(model, tea.WithContext(ctx), tea.WithInput(in), tea.WithOutput(out),
		tea.WithAltScreen(), tea.WithMouseCellMotion(), tea.WithFPS(framesPerSecond)).Run()
	if err != nil && !errors.Is(err, context.Canceled) && !errors.Is(err, tea.ErrInterrupted) {
		return fmt.Errorf("showing the screen: %w", err)
	}
	return nil
}

// terminal asks for the background colour without waiting for it, since a
// terminal may never answer. Bubble Tea delivers the answer as keys.
type terminal struct {
	program
	profile       termenv.Profile
	askBackground tea.Cmd
	answering     bool
	answer        string
}

func (t *terminal) Init() tea.Cmd {
	if t.profile == termenv.Ascii || t.profile == termenv.ANSI {
		return t.program.Init()
	}
	return tea.Batch(t.askBackground, t.program.Init())
}

func (t *terminal) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if key, ok := msg.(tea.KeyMsg); ok {
		if msg = t.hear(key); msg == nil {
			return t, nil
		}
		if key.Type == tea.KeyCtrlZ {
			return t, tea.Suspend
		}
	}
	if _, resumed := msg.(tea.ResumeMsg); resumed {
		return t, tea.EnableMouseCellMotion
	}
	if size, ok := msg.(tea.WindowSizeMsg); ok && size.Width == 0 {
		msg = tea.WindowSizeMsg{Width: 80, Height: 24} // A pseudo-terminal that was given no size.
	}
	return t, t.update(msg)
}

func (t *terminal) View() string {
	rows := t.frame()
	for i, row := range rows {
		rows[i] = text.Pin(row)
	}
	return strings.Join(rows, "\n")
}

// hear takes the answer, "ESC ] 11;rgb:RRRR/GGGG/BBBB ST", out of the keys.
func (t *terminal) hear(key tea.KeyMsg) tea.Msg {
	const longestAnswer = len("11;rgba:RRRR/GGGG/BBBB/AAAA")
	switch name := key.String(); {
	case name == "alt+]":
		t.answering, t.answer = true, ""
		return nil
	case !t.answering:
		return key
	case key.Type == tea.KeyRunes && !key.Alt && len(t.answer) < longestAnswer:
		t.answer += name
		return nil
	}
	t.answering = false
	colour := ansi.XParseColor(strings.TrimPrefix(t.answer, "11;"))
	if colour == nil {
		return key
	}
	background := theme.Dark
	if r, g, b, _ := colour.RGBA(); 3*r+6*g+b > 5*0xffff {
		background = theme.Light
	}
	return themeMsg(theme.ForTerminal(t.profile, background))
}

func handOverTerminal(run func() error, done func(error) tea.Msg) tea.Cmd {
	return tea.Exec(foreground(run), func(err error) tea.Msg {
		// Bubble Tea does not turn the mouse back on.
		return tea.BatchMsg{tea.EnableMouseCellMotion, func() tea.Msg { return done(err) }}
	})
}

// foreground is a program that finds the terminal by itself.
type foreground func() error

func (f foreground) Run() error        { return f() }
func (foreground) SetStdin(io.Reader)  {}
func (foreground) SetStdout(io.Writer) {}
func (foreground) SetStderr(io.Writer) {}
