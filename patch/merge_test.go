package patch_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"task-delta/internal/gittest"
	"task-delta/patch"
)

func TestMergeAgreesWithGit(t *testing.T) {
	repo := gittest.New(t)
	rapid.Check(t, func(t *rapid.T) {
		for _, name := range []string{"base", "ours", "theirs"} {
			lines := strings.SplitAfter("0\n1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11", "\n")
			for name != "base" && rapid.IntRange(0, 2).Draw(t, "another edit") > 0 {
				i := rapid.IntRange(0, len(lines)-1).Draw(t, "line")
				added := fmt.Sprintf("%s %d\n", rapid.SampledFrom([]string{name, "both"}).Draw(t, "author"), i)
				lines[i] = rapid.SampledFrom([]string{"", added, fmt.Sprintf("%s%d\n", added, i)}).Draw(t, "edit")
			}
			repo.Write(name, strings.Join(lines, ""))
		}
		want := repo.Sh("git merge-file --stdout ours base theirs || true; echo")
		got, err := patch.Merge(t.Context(), []byte(repo.Read("base")), []byte(repo.Read("ours")), []byte(repo.Read("theirs")))
		if conflict := strings.Contains(want, "<<<<<<<"); conflict != errors.Is(err, patch.ErrConflict) || !conflict && string(got) != want {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}

func TestBinaryFilesDoNotMerge(t *testing.T) {
	if _, err := patch.Merge(t.Context(), []byte("\x00\n1\n2\n3"), []byte("\x00\n2\n3"), []byte("\x00\n1\n2\n4")); !errors.Is(err, patch.ErrUnmergeable) {
		t.Errorf("got %v", err)
	}
}

func TestRevertKeepsTheLineEndingsOnDisk(t *testing.T) {
	result, err := patch.DiffBytes(t.Context(), []byte("a\nb\nc\n"), []byte("A\nb\nC\n"), patch.Options{Context: patch.NoContext})
	check(t, err)
	if got, err := result.Hunks[0].Revert([]byte("a\r\nb\nc\r\n"), []byte("A\nb\r\nC\r\n")); err != nil || string(got) != "a\r\nb\r\nC\r\n" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := result.Hunks[1].Revert([]byte("filtered\n"), []byte("other\n")); err == nil {
		t.Error("a hunk was applied to a text that it does not describe")
	}
}
