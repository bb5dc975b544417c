package theme_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/muesli/termenv"

	"task-delta/overlay/theme"
)

func Example() {
	line := theme.Line{{Text: "src/"}, theme.Bold.Span("main.go")}
	fmt.Printf("%q\n", line.Fill(9, ""))
	// Output: "src/\x1b[1mmain…\x1b[0m"
}

func TestThemesKeepToWhatTheTerminalCanShow(t *testing.T) {
	colour, extended := regexp.MustCompile(`\[(3|4|9|10)\d[;m]`), regexp.MustCompile(`[34]8;`)
	for _, c := range []struct {
		profile          termenv.Profile
		background       theme.Background
		colour, extended bool
	}{
		{termenv.Ascii, theme.Dark, false, false},
		{termenv.ANSI, theme.Dark, true, false},
		{termenv.TrueColor, theme.Unknown, true, false},
		{termenv.ANSI256, theme.Light, true, true},
	} {
		styles := fmt.Sprint(theme.ForTerminal(c.profile, c.background))
		if colour.MatchString(styles) != c.colour || extended.MatchString(styles) != c.extended {
			t.Errorf("%+v gave %q", c, styles)
		}
	}
	if theme.ForTerminal(termenv.TrueColor, theme.Light) == theme.ForTerminal(termenv.TrueColor, theme.Dark) {
		t.Error("light and dark backgrounds have the same theme")
	}
}
