package theme

import (
	"io"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
)

// Background is what is known of a terminal's background colour.
type Background int

// The kinds of background.
const (
	Unknown Background = iota
	Dark
	Light
)

// ForTerminal returns the theme for a terminal. Shaded rows need both a known
// background and 256 colours; otherwise the terminal's own palette is used,
// which is legible on any background.
func ForTerminal(profile termenv.Profile, background Background) Theme {
	if profile == termenv.Ascii {
		return Theme{Focus: Bold, Selected: Reverse}
	}
	renderer := lipgloss.NewRenderer(io.Discard, termenv.WithProfile(profile))
	renderer.SetColorProfile(profile)
	renderer.SetHasDarkBackground(background != Light)
	if profile == termenv.ANSI || background == Unknown {
		return palette(renderer.NewStyle())
	}
	return shaded(renderer.NewStyle())
}

func palette(plain lipgloss.Style) Theme {
	ink := func(number lipgloss.ANSIColor) Style { return styleOf(plain.Foreground(number)) }
	faint := styleOf(plain.Faint(true))
	const red, green, yellow, blue, magenta, cyan = 1, 2, 3, 4, 5, 6
	return Theme{
		Muted: faint, Border: faint, Focus: ink(yellow), Accent: ink(cyan),
		Added: ink(green), Removed: ink(red), Warning: ink(yellow),
		Selected: Reverse, SelectedIdle: Bold,
		Keyword: ink(magenta), String: ink(yellow), Comment: faint, Number: ink(cyan), Function: ink(blue), Type: ink(cyan),
	}
}

func shaded(plain lipgloss.Style) Theme {
	ink := func(dark, light string) Style {
		return styleOf(plain.Foreground(lipgloss.AdaptiveColor{Dark: dark, Light: light}))
	}
	// The nearest of 256 colours to a faint tint is a grey, so those are chosen by hand.
	shade := func(dark, dark256, light, light256 string) Style {
		return styleOf(plain.Background(lipgloss.CompleteAdaptiveColor{
			Dark:  lipgloss.CompleteColor{TrueColor: dark, ANSI256: dark256},
			Light: lipgloss.CompleteColor{TrueColor: light, ANSI256: light256},
		}))
	}
	return Theme{
		Muted: ink("#8a91a0", "#6a707c"), Border: ink("#4a505e", "#b8bdc7"),
		Focus: ink("#f0b866", "#a35a00"), Accent: ink("#7ab8f5", "#0b62c4"),
		Added: ink("#7fd68f", "#17752f"), Removed: ink("#f58a8a", "#c0262d"), Warning: ink("#e8cd6d", "#8a6400"),

		Selected:     shade("#37425c", "239", "#c9dbf7", "153"),
		SelectedIdle: shade("#282d39", "236", "#e9ecf1", "254"),
		AddedLine:    shade("#182f22", "22", "#e2f7e6", "194"),
		RemovedLine:  shade("#3a1e24", "52", "#fde8e8", "224"),
		AddedWord:    shade("#265c38", "28", "#a8e8b6", "157"),
		RemovedWord:  shade("#75303a", "88", "#f9b9b9", "217"),

		Keyword: ink("#cf9ff2", "#8035b8"), String: ink("#d9c589", "#7a5c00"), Comment: ink("#959dab", "#666d79"),
		Number: ink("#f2a97c", "#b04a0a"), Function: ink("#8cbff7", "#1459b0"), Type: ink("#74d1cb", "#0a716e"),
	}
}

// styleOf keeps only the opening sequence of a Lip Gloss style, so that rows
// are painted by concatenation, as they are with a host's theme.
func styleOf(style lipgloss.Style) Style {
	opening, _, _ := strings.Cut(style.Render("x"), "x")
	return Style(opening)
}
