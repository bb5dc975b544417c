package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/kballard/go-shellquote"
)

// edit opens a file at a line in the user's editor, and waits for it.
func (a *app) edit(file string, line int) error {
	words, err := editorCommand(cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR")), file, line)
	if err != nil {
		return err
	}
	editor := exec.Command(words[0], words[1:]...)
	editor.Stdin, editor.Stdout, editor.Stderr = a.stdin, a.stdout, a.stderr
	if err := editor.Run(); err != nil {
		return fmt.Errorf("running %s: %w; check $VISUAL and $EDITOR", words[0], err)
	}
	return nil
}

func editorCommand(editor, file string, line int) ([]string, error) {
	usual := "vi"
	if runtime.GOOS == "windows" {
		usual, editor = "notepad", filepath.ToSlash(editor) // A backslash would be read as an escape.
	}
	words, err := shellquote.Split(editor)
	if err != nil {
		return nil, fmt.Errorf("the editor %q cannot be read as a command (%w); check $VISUAL and $EDITOR", editor, err)
	}
	if len(words) == 0 {
		words = []string{usual}
	}
	place := fmt.Sprint(file, ":", line)
	switch strings.TrimSuffix(filepath.Base(words[0]), filepath.Ext(words[0])) {
	case "code", "code-insiders", "codium", "cursor", "windsurf":
		return append(words, "--goto", place), nil
	case "subl", "zed", "hx":
		return append(words, place), nil
	case "notepad":
		return append(words, file), nil
	default:
		return append(words, fmt.Sprint("+", line), file), nil
	}
}
