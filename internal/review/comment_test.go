package review_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"task-delta/internal/history"
	"task-delta/internal/review"
)

func TestTheMessageIsInOrderAndOnlyText(t *testing.T) {
	var notes review.Notes
	put := func(path, text string, lines ...review.Quoted) {
		notes.Put(review.Comment{StoredPath: history.StorePath(path), Text: text, Lines: lines})
	}
	put("b\n\xff.go", "second\nline", review.Quoted{Old: 7, New: 9, Text: "\tkept\r"}, review.Quoted{New: 10, Text: "\x1b[2J"})
	put("a.go", "replaced", review.Quoted{Old: 4, Text: "gone"})
	put("a.go", "keep it", review.Quoted{Old: 4, Text: "gone"})
	put("c.go", "withdrawn")
	put("c.go", "")
	dir := t.TempDir()
	if err := notes.Save(dir); err != nil {
		t.Fatal(err)
	}
	loaded, err := review.LoadNotes(dir)
	want := `I reviewed your changes. Line numbers are from the files as you left them.

1. a.go:4 (removed; numbered as before your change)
> -gone
keep it

2. b\n\xff.go:9-10
>      kept
> +\x1b[2J
second line
`
	if got := loaded.Message(); err != nil || got != want {
		t.Errorf("got %v and\n%s", err, got)
	}
}

func TestDamagedNotesNameTheirFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "review.json")
	if err := os.WriteFile(file, []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := review.LoadNotes(filepath.Dir(file)); err == nil || !strings.Contains(err.Error(), file) {
		t.Errorf("got %v", err)
	}
}
