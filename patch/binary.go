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
