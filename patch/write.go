package patch

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zlib"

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
	out := bufio.NewWriterSize(w, 64<<10)
	var d differ
	var before, after content
	err := readPairs(ctx, blobs, parts, &before, &after, func(i int) error {
		change := parts[i]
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
	if err != nil {
		return err
	}
	return out.Flush()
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

// writeBinary writes the new content and then the old, which lets the patch apply in reverse too.
func writeBinary(ctx context.Context, out *bufio.Writer, blobs Blobs, change Change) error {
	literal := func(_ int, size int64, blob io.Reader) error {
		fmt.Fprintf(out, "literal %d\n", size)
		lines := &base85Lines{out: out}
		deflater, err := zlib.NewWriterLevel(lines, zlib.BestSpeed)
		if err != nil {
			return err
		}
		_, err = io.Copy(deflater, blob)
		return errors.Join(err, deflater.Close(), lines.flush(), out.WriteByte('\n'))
	}
	fmt.Fprintln(out, "GIT binary patch")
	for _, file := range []store.File{change.New, change.Old} {
		var err error
		if file.Exists() {
			err = blobs.ReadBlobs(ctx, []store.ID{file.ID}, literal)
		} else {
			err = literal(0, 0, strings.NewReader(""))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// base85Lines encodes as Git's binary patches do: up to 52 bytes a line, after a letter for their number.
type base85Lines struct {
	out     *bufio.Writer
	pending [52]byte
	used    int
}

func (b *base85Lines) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		n := copy(b.pending[b.used:], rest)
		if b.used, rest = b.used+n, rest[n:]; b.used == len(b.pending) {
			if err := b.flush(); err != nil {
				return 0, err
			}
		}
	}
	return len(data), nil
}

func (b *base85Lines) flush() error {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	const digits = "0123456789" + letters + "!#$%&()*+-;<=>?@^_`{|}~"
	if b.used == 0 {
		return nil
	}
	clear(b.pending[b.used:])
	line := append(b.out.AvailableBuffer(), letters[b.used-1])
	for i := 0; i < b.used; i += 4 {
		n := binary.BigEndian.Uint32(b.pending[i:])
		line = append(line, digits[n/(85*85*85*85)], digits[n/(85*85*85)%85], digits[n/(85*85)%85], digits[n/85%85], digits[n%85])
	}
	b.used = 0
	_, err := b.out.Write(append(line, '\n'))
	return err
}
