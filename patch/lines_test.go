package patch

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// texts draws from few distinct lines, so that most diffs are ambiguous.
func texts() *rapid.Generator[[]byte] {
	return rapid.Custom(func(t *rapid.T) []byte {
		lines := rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "\tc\n", "}\n", "\n", "d\r\n", strings.Repeat("e", 200) + "\n"}), 0, 60).Draw(t, "lines")
		return []byte(strings.Join(lines, "") + rapid.SampledFrom([]string{"", "", "a"}).Draw(t, "end"))
	})
}

func longestCommon(a, b []string) int {
	row := make([]int, len(b)+1)
	for i := range a {
		diagonal := 0
		for j := range b {
			best := max(row[j], row[j+1])
			if a[i] == b[j] {
				best = diagonal + 1
			}
			diagonal, row[j+1] = row[j+1], best
		}
	}
	return row[len(b)]
}

func linesOf(text []byte) (lines []string) {
	for line := range strings.Lines(string(text)) {
		lines = append(lines, line)
	}
	return lines
}

func revertAll(t interface{ Fatal(...any) }, result Patch, before, after []byte) []byte {
	for i := len(result.Hunks) - 1; i >= 0; i-- {
		var err error
		if after, err = result.Hunks[i].Revert(before, after); err != nil {
			t.Fatal(err)
		}
	}
	return after
}

func TestDiffsAreShortestAndRevert(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := texts().Draw(t, "before"), texts().Draw(t, "after")
		options := Options{Context: rapid.SampledFrom([]int{NoContext, 0, 1, WholeFile}).Draw(t, "context")}
		result, err := DiffBytes(t.Context(), before, after, options)
		if err != nil {
			t.Fatal(err)
		}
		common := longestCommon(linesOf(before), linesOf(after))
		want := [2]int{countLines(after) - common, countLines(before) - common}
		insertions, deletions, err := new(differ).count(t.Context(), before, after)
		if err != nil || [2]int{insertions, deletions} != want || [2]int{result.Insertions, result.Deletions} != want {
			t.Fatalf("counted +%d -%d (%v), diffed +%d -%d, want %v", insertions, deletions, err, result.Insertions, result.Deletions, want)
		}
		if got := revertAll(t, result, before, after); !bytes.Equal(got, before) {
			t.Fatalf("reverting every hunk gave %q", got)
		}
	})
}

func shuffled(lines int, seed uint64) []byte {
	var text []byte
	for _, n := range rand.New(rand.NewPCG(seed, 0)).Perm(lines) {
		text = fmt.Appendf(text, "line %d\n", n)
	}
	return text
}

func TestDiffPastTheSearchDepthIsStillRight(t *testing.T) {
	for _, sizes := range [][2]int{{6000, 6000}, {9000, 300}, {300, 9000}} {
		before, after := bytes.Repeat(shuffled(300, 1), sizes[0]/300), bytes.Repeat(shuffled(300, 2), sizes[1]/300)
		result, err := DiffBytes(t.Context(), before, after, Options{Context: WholeFile, MaxBytes: Unbounded})
		if err != nil || !bytes.Equal(revertAll(t, result, before, after), before) {
			t.Errorf("%v lines: the hunks do not lead back (%v)", sizes, err)
		}
	}
}

// expiring is a context whose deadline passes after it has been asked a number of times.
type expiring struct {
	context.Context
	checksLeft int
}

func (e *expiring) Err() error {
	if e.checksLeft--; e.checksLeft < 0 {
		return context.DeadlineExceeded
	}
	return nil
}

func TestDeadlineInterruptsTheSearch(t *testing.T) {
	const lines = 200_000
	before, after := shuffled(lines, 1), shuffled(lines, 2)
	result, err := DiffBytes(&expiring{t.Context(), 3}, before, after, Options{})
	if err != nil || result.Omitted != outOfTime || result.Hunks != nil {
		t.Errorf("got %q, %v", result.Omitted, err)
	}
	if result.Insertions != result.Deletions || result.Insertions < lines-100 {
		t.Errorf("what was not compared must count as changed; got +%d -%d", result.Insertions, result.Deletions)
	}
	cancelled, cancel := context.WithTimeout(t.Context(), time.Hour)
	cancel()
	if _, err := DiffBytes(cancelled, before, after, Options{}); err == nil {
		t.Error("cancelling is an error")
	}
}

func TestPatchIsOmittedWholePastItsBound(t *testing.T) {
	before, after := []byte("a\nb"), []byte("a\nc\n")
	whole, _ := DiffBytes(t.Context(), before, after, Options{})
	size := len(whole.Unified())
	if fits, _ := DiffBytes(t.Context(), before, after, Options{MaxBytes: size}); len(fits.Hunks) != 1 {
		t.Errorf("a patch of exactly the bound was omitted: %s", fits.Omitted)
	}
	if over, _ := DiffBytes(t.Context(), before, after, Options{MaxBytes: size - 1}); over.Hunks != nil || over.Omitted == "" || over.Insertions != 1 {
		t.Errorf("got %+v", over)
	}
	if large, _ := DiffBytes(t.Context(), nil, shuffled(30_000, 1), Options{}); !strings.Contains(large.Omitted, "256 KiB") {
		t.Errorf("got %q", large.Omitted)
	}
}

func FuzzDiff(f *testing.F) {
	f.Add([]byte("a\nb\n\nc"), []byte("b\n\n\nc\n"), []byte("a\n"))
	f.Fuzz(func(t *testing.T, before, after, other []byte) {
		result, err := DiffBytes(t.Context(), before, after, Options{MaxBytes: Unbounded})
		if err != nil || !result.Binary && !bytes.Equal(revertAll(t, result, before, after), before) {
			t.Fatalf("the hunks do not lead back (%v)", err)
		}
		one, err := Merge(t.Context(), before, after, other)
		if swapped, swappedErr := Merge(t.Context(), before, other, after); (err == nil) != (swappedErr == nil) || !bytes.Equal(one, swapped) {
			t.Fatalf("the order of the sides matters: %q, %q", one, swapped)
		}
		Words(string(before), string(after))
	})
}
