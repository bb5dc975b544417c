package diffview_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"task-delta/overlay/diffview"
	"task-delta/overlay/theme"
	"task-delta/patch"
)

func diff(before, after string) patch.Patch {
	p, err := patch.DiffBytes(context.Background(), []byte(before), []byte(after), patch.Options{})
	if err != nil {
		panic(err)
	}
	return p
}

func Example() {
	view := diffview.New("list.txt", diff("a\nb\nc\nd\n", "a\nB\nd\n"), true)
	for row := range view.Len() {
		fmt.Printf("%s|\n", view.Draw(row, diffview.Look{Theme: &theme.Theme{}, Width: 17}))
	}
	// Output:
	// @@ -1,4 +1,3 @@  |
	// 1  a    │1  a    |
	// 2 -b    │2 +B    |
	// 3 -c    │        |
	// 4  d    │3  d    |
}

func TestLines(t *testing.T) {
	for _, c := range []struct{ name, before, after, want string }{
		{"one line for one", "\tx = 1\n", "\t\tx = 2\n", "-1     x = <1>|+1         x = <2>"},
		{"a larger block", "x = 1\n", "x = 2\ny\n", "-1 x = 1|+1 x = 2|+2 y"},
		{"CRLF throughout", "a\r\n", "a\r\nb\r\n", " 1 a|+2 b"},
		{"a byte order mark that stays", "\ufeffa\n", "\ufeffa\nb\n", " 1 a|+2 b"},
		{"a changed ending", "a\n", "a\r\n", `-1 a|+1 a<\r>`},
		{"no final newline", "", "a", "+1 a (no newline)"},
		{"escapes", "", "\x1b[2J\u202e\n", `+1 \x1b[2J\u202e`},
		{"wrapping", "", strings.Repeat("漢", 10) + "\n", "+1 漢漢漢漢漢漢漢漢|   漢漢"},
	} {
		lines, _ := diffview.Lines("a.txt", diff(c.before, c.after), theme.Theme{}, 20, 0)
		got := strings.NewReplacer(string(theme.Reverse), "<", "\x1b[0m", ">").Replace(strings.Join(lines, "|"))
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestTheEllipsisMarksAChangePastTheCut(t *testing.T) {
	view := diffview.New("a.txt", diff("same same same old\n", "same same same new\n"), false)
	want := "1   -same same" + theme.Reverse.Paint("…")
	if got := view.Draw(1, diffview.Look{Theme: &theme.Theme{}, Width: 15}); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheLimitCountsWrappedRows(t *testing.T) {
	lines, more := diffview.Lines("a.txt", diff("", strings.Repeat("x", 100)+"\n"), theme.Theme{}, 13, 8)
	if len(lines) != 8 || more != 2 {
		t.Errorf("got %d rows and %d more, want 8 and 2", len(lines), more)
	}
}

func TestARemovedCommentOpenerDoesNotColourTheNewSide(t *testing.T) {
	colours := theme.Theme{Comment: "\x1b[90m", Keyword: "\x1b[35m", AddedLine: "\x1b[42m", RemovedLine: "\x1b[41m"}
	view := diffview.New("a.go", diff("/*\nvar a\n", "var b\nvar c\n"), false)
	for row, want := range map[int]theme.Style{2: colours.Comment, 3: colours.Keyword} {
		if drawn := view.Draw(row, diffview.Look{Theme: &colours, Width: 30}); !strings.Contains(drawn, string(want)+"var") {
			t.Errorf("%q is drawn as %q", ansi.Strip(drawn), drawn)
		}
	}
}
