package main

import (
	"strings"
	"testing"
)

func TestEditorCommand(t *testing.T) {
	for editor, want := range map[string]string{
		"nano":                    "nano|+7|/a b.go",
		" code --wait ":           "code|--wait|--goto|/a b.go:7",
		`"/my tools/subl.exe" -w`: "/my tools/subl.exe|-w|/a b.go:7",
		`vim "`:                   "",
	} {
		words, err := editorCommand(editor, "/a b.go", 7)
		if got := strings.Join(words, "|"); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gave %q and %v, want %q", editor, got, err, want)
		}
	}
}
