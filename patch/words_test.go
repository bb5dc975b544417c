package patch_test

import (
	"slices"
	"strings"
	"testing"

	"task-delta/patch"
)

func bracket(line string, spans []patch.Span) string {
	for _, span := range slices.Backward(spans) {
		line = line[:span.Start] + "[" + line[span.Start:span.End] + "]" + line[span.End:]
	}
	return line
}

func TestWords(t *testing.T) {
	long := strings.Repeat("word ", 1000)
	for _, want := range [][2]string{
		{"const timeout = [1000];", "const timeout = [5000];"},
		{"  call([a])", "\t\tcall([b])"},
		{"  same", "    same"},
		{"the [quick brown] fox", "the [slow red] fox"},
		{"f(a)", "f(a[, b])"},
		{"今日は[晴]れ", "今日は[曇]れ"},
		{"[👩‍👩‍👧 cafe\u0301]!x", "[👩‍👩‍👦 cafe]!x"},
		{long + "a", long + "b"},
		{strings.Repeat("a,", 100), strings.Repeat("b,", 100)},
	} {
		plain := strings.NewReplacer("[", "", "]", "")
		before, after := plain.Replace(want[0]), plain.Replace(want[1])
		removed, inserted := patch.Words(before, after)
		if bracket(before, removed) != want[0] || bracket(after, inserted) != want[1] {
			t.Errorf("got %q and %q, want %q", bracket(before, removed), bracket(after, inserted), want)
		}
	}
}

func TestOnlySingleLineReplacementsHavePartners(t *testing.T) {
	var hunk patch.Hunk
	for _, kind := range "-+ --+ -++ + - -+" {
		hunk.Lines = append(hunk.Lines, patch.Line{Kind: patch.LineKind(kind)})
	}
	var got []int
	for i := range hunk.Lines {
		if partner, ok := hunk.Partner(i); ok {
			got = append(got, i, partner)
		}
	}
	if !slices.Equal(got, []int{0, 1, 1, 0, 15, 16, 16, 15}) {
		t.Errorf("got %v", got)
	}
}
