package jsonfile

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/tailscale/hujson"
)

// Syntax is what another program that reads a file accepts beyond JSON.
type Syntax struct{ ByteOrderMark, Comments bool }

// Check names a place where the unedited file goes beyond the syntax.
func (f *File) Check(syntax Syntax) error {
	refuse := func(offset int, what string) error {
		return f.errorAtOffset(offset, errors.New(what+" is not allowed in this file"))
	}
	if f.marked && !syntax.ByteOrderMark {
		return refuse(0, "a byte-order mark (save as UTF-8 without BOM)")
	}
	for value := range f.root.All() {
		last, closing := lastIn(value)
		// hujson notes a trailing comma as space, however short, after the last value.
		if last != nil && last.AfterExtra != nil {
			return refuse(last.EndOffset+len(last.AfterExtra), "a trailing comma")
		}
		for _, space := range []struct {
			start int
			text  hujson.Extra
		}{
			{value.StartOffset - len(value.BeforeExtra), value.BeforeExtra},
			{value.EndOffset - 1 - len(*closing), *closing},
			{value.EndOffset, value.AfterExtra},
		} {
			if i := bytes.IndexByte(space.text, '/'); i >= 0 && !syntax.Comments {
				return refuse(space.start+i, "a comment")
			}
		}
	}
	return nil
}

// Unambiguous fails if the object at pointer has the name twice. An edit would change the first,
// and most programs read the last.
func (f *File) Unambiguous(pointer, name string) error {
	value := f.root.Find(pointer)
	if value == nil || value.Value.Kind() != '{' {
		return nil
	}
	seen := false
	for _, member := range value.Value.(*hujson.Object).Members {
		if member.Name.Value.(hujson.Literal).String() != name {
			continue
		}
		if seen {
			return f.errorAtOffset(member.Name.StartOffset, fmt.Errorf("%q is given twice", name))
		}
		seen = true
	}
	return nil
}

// Empty reports whether there is a list or object at pointer that holds nothing, not even a comment.
func (f *File) Empty(pointer string) bool {
	value := f.root.Find(pointer)
	if value == nil || value.Value.Kind() != '{' && value.Value.Kind() != '[' {
		return false
	}
	last, closing := lastIn(value)
	return last == nil && closing.IsStandard()
}

// lastIn returns the last value in a list or object, and the space before its closing bracket.
func lastIn(value *hujson.Value) (last *hujson.Value, closing *hujson.Extra) {
	switch container := value.Value.(type) {
	case *hujson.Object:
		if count := len(container.Members); count > 0 {
			last = &container.Members[count-1].Value
		}
		return last, &container.AfterExtra
	case *hujson.Array:
		if count := len(container.Elements); count > 0 {
			last = &container.Elements[count-1]
		}
		return last, &container.AfterExtra
	}
	return nil, new(hujson.Extra)
}
