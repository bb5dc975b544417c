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
		return Theme{Muted: Faint, Focus: Bold, Selected: Reverse}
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
	const red, green, yellow, blue, magenta, cyan = 1, 2, 3, 4, 5, 6
	return Theme{
		Muted: Faint, Border: Faint, Focus: ink(yellow), Accent: ink(cyan),
		Added: ink(green), Removed: ink(red), Warning: ink(yellow),
		Selected: Reverse, SelectedIdle: Bold,
		Keyword: ink(magenta), String: ink(yellow), Comment: Faint, Number: ink(cyan), Function: ink(blue), Type: ink(cyan),
	}
}

func shaded(plain lipgloss.Style) Theme {
	// The nearest of 256 colours is grey for a faint tint and violet for a cool grey, so each is named.
	colour := func(dark, dark256, light, light256 string) lipgloss.TerminalColor {
		return lipgloss.CompleteAdaptiveColor{
			Dark:  lipgloss.CompleteColor{TrueColor: dark, ANSI256: dark256},
			Light: lipgloss.CompleteColor{TrueColor: light, ANSI256: light256},
		}
	}
	ink := func(c lipgloss.TerminalColor) Style { return styleOf(plain.Foreground(c)) }
	shade := func(c lipgloss.TerminalColor) Style { return styleOf(plain.Background(c)) }
	strong := ink(colour("#ffffff", "231", "#101216", "16"))
	return Theme{
		Muted:   ink(colour("#8a91a0", "246", "#6a707c", "242")),
		Border:  ink(colour("#4a505e", "240", "#b8bdc7", "250")),
		Focus:   ink(colour("#f0b866", "215", "#a35a00", "130")),
		Accent:  ink(colour("#7ab8f5", "111", "#0b62c4", "26")),
		Added:   ink(colour("#7fd68f", "120", "#17752f", "22")),
		Removed: ink(colour("#f58a8a", "210", "#c0262d", "124")),
		Warning: ink(colour("#e8cd6d", "185", "#8a6400", "94")),

		Selected:     shade(colour("#37425c", "239", "#c9dbf7", "153")),
		SelectedIdle: shade(colour("#282d39", "236", "#e9ecf1", "254")),
		AddedLine:    shade(colour("#182f22", "22", "#e2f7e6", "194")),
		RemovedLine:  shade(colour("#3a1e24", "52", "#fde8e8", "224")),
		AddedWord:    shade(colour("#265c38", "28", "#a8e8b6", "157")) + strong,
		RemovedWord:  shade(colour("#75303a", "124", "#f9b9b9", "217")) + strong,

		Keyword:  ink(colour("#cf9ff2", "183", "#8035b8", "91")),
		String:   ink(colour("#d9c589", "186", "#7a5c00", "94")),
		Comment:  ink(colour("#959dab", "250", "#666d79", "241")),
		Number:   ink(colour("#f2a97c", "223", "#b04a0a", "130")),
		Function: ink(colour("#8cbff7", "153", "#1459b0", "25")),
		Type:     ink(colour("#74d1cb", "122", "#0a716e", "23")),
	}
}

// styleOf keeps only the opening sequence of a Lip Gloss style, so that rows
// are painted by concatenation, as they are with a host's theme.
func styleOf(style lipgloss.Style) Style {
	opening, _, _ := strings.Cut(style.Render("x"), "x")
	return Style(opening)
}
