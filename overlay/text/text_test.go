package text_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"task-delta/overlay/text"
)

func Example() {
	fmt.Println(text.Sanitize("a\x1b[2J\u202e.go"))
	fmt.Println(text.ClipLeft("internal/task/settle.go", 15))
	fmt.Printf("%q\n", text.Wrap("one two three", 8))
	// Output:
	// a\x1b[2J\u202e.go
	// …task/settle.go
	// ["one two" "three"]
}

func TestSanitize(t *testing.T) {
	for _, c := range []struct {
		sanitize func(string) string
		in, want string
	}{
		{text.Sanitize, "a\tb\r\n", `a\tb\r\n`},
		{text.Sanitize, "caf\xe9 \u009b\x7f", `caf\xe9 \u009b\x7f`},
		{text.Sanitize, "\ufeff\u2066x\u2028", `\ufeff\u2066x\u2028`},
		{text.Sanitize, "漢字 👩\u200d💻 é \ufffd", "漢字 👩\u200d💻 é \ufffd"},
		{text.SanitizeCode, "\tif\t漢\tx", "    if  漢  x"},
		{text.SanitizeLines, "a\r\n\tb\rc\n", "a\n    b\\rc\n"},
		{text.OneLine, " fix\n\n the\tbug\a", `fix the bug\a`},
	} {
		if got := c.sanitize(c.in); got != c.want {
			t.Errorf("%q became %q, want %q", c.in, got, c.want)
		}
	}
}

func TestFitting(t *testing.T) {
	for _, c := range [][2]string{
		{text.Clip("abcde", 5), "abcde"},
		{text.Clip("abcdef", 5), "abcd…"},
		{text.Clip("abc", 0), ""},
		{text.Fit("漢字漢字", 6), "漢字… "},
		{text.ClipLeft("漢字漢字", 6), "… 漢字"},
		{text.ClipMiddle("files_controller_test.go", 20), "files_contro…test.go"},
		{text.Pin("│\x1b[1m漢字\x1b[0m│"), "│\x1b[1m漢字\x1b[0m│"},
		{text.Pin("\x1b[1m漢👍🏽│"), "\x1b[?7l\x1b[1m漢\x1b[2X👍🏽\x1b[5G│\x1b[?7h"},
		{text.Skip("漢字x", 1), " 字x"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestWrapSplitsOnlyWordsWiderThanALine(t *testing.T) {
	got := text.Wrap("use --dry-run on abcdefghijklmno\n\n漢字漢字漢字漢", 10)
	want := []string{"use", "--dry-run", "on", "abcdefghij", "klmno", "", "漢字漢字漢", "字漢"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWrapTakesVeryLongWords(t *testing.T) {
	word := strings.Repeat("x", 1<<20)
	got := text.Wrap("a\n\n"+word+" "+word+"\nb c", 1<<19)
	half := word[:1<<19]
	if !slices.Equal(got, []string{"a", "", half, half, half, half, "b c"}) {
		t.Errorf("got %d lines: %.5q", len(got), got)
	}
}
