package text_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"task-delta/overlay/text"
)

func addSeeds(f *testing.F) {
	f.Add("a "+strings.Repeat("漢", 90)+" b", uint8(9))
	f.Add(" \u302f", uint8(0))
	f.Add("plain words - and --flags\r\n\n\tindented", uint8(7))
	f.Add("\x1b]0;title\a\t\u202e\xff\u009b\u2028", uint8(3))
	f.Add("1\ufe0f\u20e32\ufe0f\u20e33\ufe0f\u20e3 👨\u200d👩\u200d👧 漢字e\u0301", uint8(2))
}

func FuzzSanitize(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, raw string, _ uint8) {
		lines := strings.Split(text.SanitizeLines(raw), "\n")
		if want := strings.Count(raw, "\n") + 1; len(lines) != want {
			t.Fatalf("%q has %d lines, want %d", lines, len(lines), want)
		}
		for _, line := range append(lines, text.Sanitize(raw), text.SanitizeCode(raw), text.OneLine(raw)) {
			if !utf8.ValidString(line) || strings.ContainsFunc(line, func(r rune) bool {
				return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
			}) {
				t.Fatalf("%q is not safe to print", line)
			}
			if again := text.Sanitize(line); again != line {
				t.Fatalf("sanitising %q again gave %q", line, again)
			}
		}
	})
}

func FuzzWrapAndClip(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, raw string, size uint8) {
		width := int(size%60) + 2
		line, prose := text.SanitizeCode(raw), text.SanitizeLines(raw)
		wrapped := text.Wrap(prose, width)
		clipped := []string{text.Clip(line, width), text.ClipLeft(line, width), text.ClipMiddle(line, width), text.Fit(line, width)}
		for _, fitted := range append(clipped, wrapped...) {
			if text.Width(fitted) > width || strings.Contains(fitted, "\n") {
				t.Fatalf("%q is not one line of at most %d cells", fitted, width)
			}
		}
		ink := func(s string) string { return strings.Join(strings.Fields(s), "") }
		if got := ink(strings.Join(wrapped, "")); got != ink(prose) {
			t.Fatalf("wrapping turned %q into %q", prose, got)
		}
	})
}
