// Package jsonfile reads and edits JSON files that people also edit by hand.
//
// It accepts a byte-order mark, CRLF, comments and trailing commas, reports
// mistakes with their line and column, and keeps the comments and layout of
// whatever an edit does not touch. Values are addressed by JSON Pointer
// (RFC 6901), such as "/hooks/Stop/0".
package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// File is a JSON object read from disk.
type File struct {
	path string
	// text is the content as read, in UTF-8. The offsets in root refer to it.
	text []byte
	root hujson.Value
	// marked is set when the file began with a UTF-8 byte-order mark.
	marked bool
}

const byteOrderMark = "\ufeff"

// Read parses the file at path. A missing or blank file reads as an empty object.
func Read(path string) (*File, error) {
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	file := &File{path: path, marked: bytes.HasPrefix(content, []byte(byteOrderMark))}
	if file.text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content); err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	if len(bytes.TrimSpace(file.text)) == 0 {
		file.text = []byte("{}\n")
	}
	if lastLine := file.text[bytes.LastIndexByte(file.text, '\n')+1:]; bytes.Contains(lastLine[bytes.LastIndexByte(lastLine, '}')+1:], []byte("//")) {
		file.text = append(file.text, file.newline()...) // hujson wants a comment ended
	}
	if file.root, err = hujson.Parse(file.text); err != nil {
		return nil, fmt.Errorf("%s: %s", path, strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if file.root.Value.Kind() != '{' {
		return nil, file.ErrorAt("", errors.New("expected an object in braces"))
	}
	return file, nil
}

// Has reports whether there is a value at pointer.
func (f *File) Has(pointer string) bool { return f.root.Find(pointer) != nil }

// Decode stores the file's content in target, as [json.Unmarshal] does.
func (f *File) Decode(target any) error {
	// Comments become spaces, so offsets still match the text.
	standard := f.root.Clone()
	standard.Standardize()
	err := json.Unmarshal(standard.Pack(), target)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return f.errorAtOffset(int(mismatch.Offset), fmt.Errorf("%s must be %s, not %s",
			mismatch.Field, describe(mismatch.Type), mismatch.Value))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	return nil
}

func describe(expected reflect.Type) string {
	switch expected.Kind() {
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "a string"
	case reflect.Slice, reflect.Array:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "an object"
	default:
		return "a number"
	}
}

// Member is one name and value at the top of a file.
type Member struct {
	Name string
	// Text is a string's content, or any other value as written.
	Text string
	// Kind is the value's first character in JSON, and '0' for any number.
	Kind   hujson.Kind
	offset int
}

// Pointer returns the member's address.
func (m Member) Pointer() string {
	return "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(m.Name)
}

// Members lists the top level of the file in order, repeated names included.
func (f *File) Members() iter.Seq[Member] {
	return func(yield func(Member) bool) {
		for _, found := range f.root.Value.(*hujson.Object).Members {
			member := Member{
				Name:   found.Name.Value.(hujson.Literal).String(),
				Kind:   found.Value.Value.Kind(),
				offset: found.Name.StartOffset,
			}
			if literal, ok := found.Value.Value.(hujson.Literal); ok {
				member.Text = literal.String()
			} else {
				member.Text = hujson.Value{Value: found.Value.Value}.String()
			}
			if !yield(member) {
				return
			}
		}
	}
}

// ErrorAt adds to err the file's path and the place where the value at pointer was read.
func (f *File) ErrorAt(pointer string, err error) error {
	if value := f.root.Find(pointer); value != nil {
		return f.errorAtOffset(value.StartOffset, err)
	}
	return fmt.Errorf("%s: %w", f.path, err)
}

// ErrorIn adds to err the file's path and the place of member.
func (f *File) ErrorIn(member Member, err error) error { return f.errorAtOffset(member.offset, err) }

func (f *File) errorAtOffset(offset int, err error) error {
	before := f.text[:min(offset, len(f.text))]
	line := 1 + bytes.Count(before, []byte("\n"))
	column := 1 + utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
	return fmt.Errorf("%s: line %d, column %d: %w", f.path, line, column, err)
}
