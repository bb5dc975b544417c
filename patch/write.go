package patch

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/sourcegraph/conc/stream"

	"task-delta/snapshot/store"
)

// Write prints the changes in full, such that "git apply" turns the old tree into the new.
// Binary files, and texts too large to compare, are written whole in Git's binary form.
func Write(ctx context.Context, w io.Writer, blobs Blobs, changes []Change) error {
	var parts []Change
	for _, change := range changes {
		if change.Status() == TypeChanged {
			parts = append(parts, Change{Path: change.Path, Old: change.Old}, Change{Path: change.Path, New: change.New})
		} else if change.gitSees() {
			parts = append(parts, change)
		}
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	out := bufio.NewWriterSize(w, 64<<10)
	inOrder := stream.New().WithMaxGoroutines(workers())
	for share := range shares(parts) {
		inOrder.Go(func() stream.Callback {
			ahead, rest := writeAhead(ctx, blobs, share)
			return func() {
				_, err := out.Write(ahead)
				if err = cmp.Or(context.Cause(ctx), err); err == nil {
					err = writeEach(ctx, out, blobs, rest, maxTextBytes, func(int, *content, *content) error { return nil })
				}
				if err != nil {
					fail(err)
				}
			}
		})
	}
	inOrder.Wait()
	return cmp.Or(context.Cause(ctx), out.Flush())
}

// writeAhead prints into memory the first changes, as far as they are small and can be read.
func writeAhead(ctx context.Context, blobs Blobs, changes []Change) (text []byte, rest []Change) {
	var buffer bytes.Buffer
	out := bufio.NewWriter(&buffer)
	rest = changes
	err := writeEach(ctx, out, blobs, changes, maxParallelBytes, func(i int, before, after *content) error {
		_ = out.Flush()
		if text, rest = buffer.Bytes(), changes[i:]; max(before.size, after.size, int64(len(text))) > maxParallelBytes {
			return errTooLarge
		}
		return nil
	})
	if err != nil || out.Flush() != nil {
		return text, rest
	}
	return buffer.Bytes(), nil
}

// writeEach prints changes in turn, holding texts of up to limit bytes. Admit can stop it before each.
func writeEach(ctx context.Context, out *bufio.Writer, blobs Blobs, changes []Change, limit int64, admit func(i int, before, after *content) error) error {
	var d differ
	before, after := &content{limit: limit}, &content{limit: limit}
	return readPairs(ctx, blobs, changes, before, after, func(i int) error {
		if err := admit(i, before, after); err != nil {
			return err
		}
		change := changes[i]
		writeHeader(out, change)
		if !change.contentDiffers() {
			return nil
		}
		err := errTooLarge
		if !before.partial && !after.partial {
			err = d.compare(ctx, before.bytes, after.bytes)
		}
		if errors.Is(err, errTooLarge) {
			return writeBinary(ctx, out, blobs, change)
		} else if err != nil {
			return err
		}
		return d.writeHunks(out, change)
	})
}

func writeHeader(out *bufio.Writer, change Change) {
	fmt.Fprintf(out, "diff --git %s %s\n", quote("a/"+change.Path), quote("b/"+change.Path))
	oldID, newID, mode := change.Old.ID.String(), change.New.ID.String(), ""
	switch {
	case !change.Old.Exists():
		oldID = strings.Repeat("0", len(newID))
		fmt.Fprintf(out, "new file mode %o\n", change.New.Mode)
	case !change.New.Exists():
		newID = strings.Repeat("0", len(oldID))
		fmt.Fprintf(out, "deleted file mode %o\n", change.Old.Mode)
	case change.Old.Mode != change.New.Mode:
		fmt.Fprintf(out, "old mode %o\nnew mode %o\n", change.Old.Mode, change.New.Mode)
	default:
		mode = fmt.Sprintf(" %o", change.New.Mode)
	}
	if change.contentDiffers() {
		fmt.Fprintf(out, "index %s..%s%s\n", oldID, newID, mode)
	}
}

func (d *differ) writeHunks(out *bufio.Writer, change Change) error {
	d.place()
	layouts := d.layOut(DefaultContext)
	if len(layouts) == 0 {
		return nil
	}
	_, err := fmt.Fprintf(out, "--- %s\n+++ %s\n", label("a/", change.Path, change.Old), label("b/", change.Path, change.New))
	for _, layout := range layouts {
		fmt.Fprintln(out, layout.header().Header())
		for line, text := range d.hunkLines(layout) {
			_, err = out.Write(appendLine(out.AvailableBuffer(), line, text))
		}
	}
	return err
}

func label(prefix, path string, file store.File) string {
	switch {
	case !file.Exists():
		return "/dev/null"
	case strings.Contains(path, " "):
		// The tab tells where such a name ends.
		return quote(prefix+path) + "\t"
	default:
		return quote(prefix + path)
	}
}

// quote writes a path as Git does: in C's notation, unless it is plain ASCII.
func quote(path string) string {
	const special, escapes = "\a\b\t\n\v\f\r\"\\", `abtnvfr"\`
	var quoted []byte
	for _, c := range []byte(path) {
		if i := strings.IndexByte(special, c); i >= 0 {
			quoted = append(quoted, '\\', escapes[i])
		} else if c < ' ' || c > '~' {
			quoted = fmt.Appendf(quoted, `\%03o`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	if len(quoted) == len(path) {
		return path
	}
	return `"` + string(quoted) + `"`
}
