package pi

import (
	"fmt"
	"strings"
	"testing"

	"task-delta/overlay/text"
)

func holding(data string) content {
	return content{exists: true, size: int64(len(data)), data: []byte(data)}
}

func TestChangeNotices(t *testing.T) {
	lines := func(count int) content { return holding(strings.Repeat("x\n", count)) }
	for _, test := range []struct {
		tool          string
		before, after content
		notice        string
	}{
		{toolWrite, content{}, lines(2000), ""},
		{toolWrite, content{}, lines(2001), "file too large"},
		{toolWrite, holding(strings.Repeat("x\r", 2001)), lines(1), "file too large"},
		{toolWrite, content{exists: true, unread: true, size: maxWriteBytes + 1}, lines(1), "previous 262,145 bytes, new 2 bytes"},
		{toolEdit, lines(9000), lines(9001), ""},
		{toolWrite, holding("y\n"), lines(2000), "over 64 KiB or 2,000 lines"},
		{toolWrite, content{}, holding(strings.Repeat("x", maxDiffBytes-2) + "\n"), ""},
		{toolWrite, content{}, holding(strings.Repeat("x", maxDiffBytes-1) + "\n"), "over 64 KiB"},
		{toolWrite, content{exists: true, unread: true}, lines(1), "could not be read"},
		{toolWrite, holding("\xff"), lines(1), "not UTF-8"},
		{toolWrite, holding("\x00"), lines(1), "binary"},
		{toolWrite, content{}, holding(""), "empty file"},
		{toolWrite, holding("\ufeffx\r\n"), lines(1), "Only line endings"},
		{toolWrite, lines(1), lines(1), "unchanged"},
	} {
		change := fileChange{Tool: test.tool}
		change.compare(t.Context(), test.before, test.after)
		if wantDiff := test.notice == ""; !strings.Contains(change.Notice, test.notice) || (change.Hunks != nil) != wantDiff {
			t.Errorf("%d to %d bytes: %d hunks and %q, want %q", test.before.size, test.after.size, len(change.Hunks), change.Notice, test.notice)
		}
	}
}

func TestScriptBudgetGoesByCompletionAndOrderByStart(t *testing.T) {
	var script scriptChanges
	for i, lines := range []int{2000, 2000, 2000, 1999, 2, 1} {
		script.add(fileChange{Path: fmt.Sprint(lines), order: -i, Hunks: []storedHunk{{Lines: make([]string, lines)}}})
	}
	var got []string
	for _, change := range script.Changes {
		got = append(got, fmt.Sprint(change.Path, ":", len(change.Hunks)))
	}
	if want := "[1:1 2:0 1999:1 2000:1 2000:1 2000:1]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestPreviewCountsWrappedLinesAndShowsOnlyText(t *testing.T) {
	change := fileChange{Tool: toolWrite, Path: "a\x1b]0;b"}
	change.compare(t.Context(), content{}, holding("\x1b[2J"+strings.Repeat("wide ", 100)))
	lines := view{Width: 40, ExpandKey: "f2"}.changes(scriptChanges{Changes: []fileChange{change}}, "")
	if len(lines) != 3+previewLines+1 || !strings.HasSuffix(lines[len(lines)-1], "more lines, f2 to expand)") {
		t.Errorf("got %q", lines)
	}
	for _, line := range lines[1:] {
		if text.Width(line) > 40 || strings.Contains(line, "\x1b") {
			t.Errorf("got the line %q", line)
		}
	}
}
