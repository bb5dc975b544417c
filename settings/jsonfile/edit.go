package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"
	"github.com/tailscale/hujson"
)

// Set puts value at pointer, and makes the objects above it. A pointer that
// ends in "/-" appends to a list, which is made too if need be.
func (f *File) Set(pointer string, value any) error {
	above := parent(pointer)
	if !f.Has(above) {
		var container any = struct{}{}
		if strings.HasSuffix(pointer, "/-") {
			container = []any{}
		}
		if err := f.Set(above, container); err != nil {
			return err
		}
	}
	depth := strings.Count(pointer, "/")
	laidOut, err := f.layOut(value, depth)
	if err != nil {
		return err
	}
	if existing := f.root.Find(pointer); existing != nil {
		existing.Value = laidOut.Value
		return nil
	}
	if kind := f.root.Find(above).Value.Kind(); kind != '{' && kind != '[' || (kind == '[') != strings.HasSuffix(pointer, "/-") {
		return f.ErrorAt(above, fmt.Errorf("this kind of value cannot hold %s", pointer))
	}
	if err := f.patch("add", pointer); err != nil {
		return err
	}
	switch container := f.root.Find(above).Value.(type) {
	case *hujson.Object:
		added := &container.Members[len(container.Members)-1]
		added.Value.BeforeExtra, added.Value.Value = hujson.Extra(" "), laidOut.Value
		f.breakLine(&added.Name.BeforeExtra, depth)
		f.breakLine(&container.AfterExtra, depth-1)
	case *hujson.Array:
		added := &container.Elements[len(container.Elements)-1]
		added.Value = laidOut.Value
		f.breakLine(&added.BeforeExtra, depth)
		f.breakLine(&container.AfterExtra, depth-1)
	}
	return nil
}

// Remove deletes the value at pointer, if there is one.
func (f *File) Remove(pointer string) error {
	if !f.Has(pointer) {
		return nil
	}
	container := f.root.Find(parent(pointer))
	_, closing := lastIn(container)
	margin := string((*closing)[len(trimEnd(*closing)):])
	if err := f.patch("remove", pointer); err != nil {
		return err
	}
	// hujson leaves the removed value's indentation before the closing bracket.
	switch last, closing := lastIn(container); {
	case last == nil && len(trimEnd(*closing)) == 0:
		*closing = nil
	case strings.Contains(margin, "\n"):
		*closing = hujson.Extra(string(trimEnd(*closing)) + margin)
	}
	return nil
}

func trimEnd(space hujson.Extra) []byte { return bytes.TrimRight(space, " \t\r\n") }

// Bytes returns the content with the edits made so far.
func (f *File) Bytes() []byte {
	if f.marked {
		return append([]byte(byteOrderMark), f.root.Pack()...)
	}
	return f.root.Pack()
}

// Save writes the file back with [WriteFile].
func (f *File) Save() error { return WriteFile(f.path, f.Bytes()) }

// WriteFile replaces the file at path in one step, so that no reader sees half
// of it. It keeps the file's mode and a symbolic link to it, as managers of
// dotfiles need. New files and folders are private to the user.
func WriteFile(path string, content []byte) error {
	switch target, err := filepath.EvalSymlinks(path); {
	case err == nil:
		path = target
	case !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("writing %s: %w", path, err)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	if err := atomic.WriteFile(path, bytes.NewReader(content)); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

func parent(pointer string) string { return pointer[:max(strings.LastIndexByte(pointer, '/'), 0)] }

// patch leaves additions and removals to hujson, which keeps comments with their values.
func (f *File) patch(operation, pointer string) error {
	if err := f.root.Patch(fmt.Appendf(nil, `[{"op":%q,"path":%s,"value":null}]`, operation, []byte(hujson.String(pointer)))); err != nil {
		return f.ErrorAt(parent(pointer), err)
	}
	return nil
}

func (f *File) layOut(value any, depth int) (hujson.Value, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(strings.Repeat(f.indent(), depth), f.indent())
	if err := encoder.Encode(value); err != nil {
		return hujson.Value{}, err
	}
	return hujson.Parse(bytes.ReplaceAll(text.Bytes(), []byte("\n"), []byte(f.newline())))
}

// breakLine makes whatever follows space start a line of its own.
func (f *File) breakLine(space *hujson.Extra, depth int) {
	*space = hujson.Extra(string(trimEnd(*space)) + f.newline() + strings.Repeat(f.indent(), depth))
}

func (f *File) newline() string {
	if bytes.Contains(f.text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// indent returns the white space before the first indented line.
func (f *File) indent() string {
	for line := range bytes.Lines(f.text) {
		if rest := bytes.TrimLeft(line, " \t"); len(rest) < len(line) && bytes.HasPrefix(rest, []byte(`"`)) {
			return string(line[:len(line)-len(rest)])
		}
	}
	return "  "
}
