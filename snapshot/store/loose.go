package store

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/klauspost/compress/zlib"
)

// looseObject reads a private object. It checks the object against its ID before it hands over the
// last bytes, since a caller that knows the size does not read on to the end.
type looseObject struct {
	repo *Repository
	id   ID
	file *os.File
	*looseBuffers
	sum  hash.Hash
	kind plumbing.ObjectType
	left int64
}

type looseBuffers struct {
	compressed, plain *bufio.Reader
	zlib              io.ReadCloser
}

var looseBufferPool = sync.Pool{New: func() any {
	return &looseBuffers{compressed: bufio.NewReaderSize(nil, 32<<10), plain: bufio.NewReaderSize(nil, 64)}
}}

func (r *Repository) openPrivate(id ID, want plumbing.ObjectType) (*looseObject, int64, error) {
	file, err := os.Open(loosePath(r.privateObjects(), id))
	if err != nil {
		return nil, 0, fmt.Errorf("reading object %s: %w", id, err)
	}
	object := &looseObject{repo: r, id: id, file: file, looseBuffers: looseBufferPool.Get().(*looseBuffers), sum: r.newHash()}
	kind, err := object.readHeader()
	switch object.kind = kind; {
	case err != nil:
		err = object.fail(err)
	case kind != want && want != plumbing.AnyObject:
		// A damaged object can claim any kind.
		if _, err = io.Copy(io.Discard, object); err == nil {
			err = fmt.Errorf("object %s is a %s, not a %s", id, kind, want)
		}
	default:
		return object, object.left, nil
	}
	_ = object.Close()
	return nil, 0, err
}

func (o *looseObject) readHeader() (kind plumbing.ObjectType, err error) {
	o.compressed.Reset(o.file)
	if resetter, used := o.zlib.(zlib.Resetter); used {
		err = resetter.Reset(o.compressed, nil)
	} else {
		o.zlib, err = zlib.NewReader(o.compressed)
	}
	if err != nil {
		return kind, err
	}
	o.plain.Reset(o.zlib)
	header, err := o.plain.ReadSlice(0)
	o.sum.Write(header)
	name, digits, _ := strings.Cut(strings.TrimSuffix(string(header), "\x00"), " ")
	kind, kindErr := plumbing.ParseObjectType(name)
	size, sizeErr := strconv.ParseUint(digits, 10, 63)
	if o.left = int64(size); err == nil && o.left == 0 {
		err = o.verify()
	}
	return kind, errors.Join(err, kindErr, sizeErr)
}

func (o *looseObject) Read(buffer []byte) (int, error) {
	if o.left == 0 {
		return 0, io.EOF
	}
	n, err := o.plain.Read(buffer[:min(int64(len(buffer)), o.left)])
	o.sum.Write(buffer[:n])
	if o.left -= int64(n); o.left == 0 {
		err = o.verify()
	}
	if err != nil {
		return 0, o.fail(err)
	}
	return n, nil
}

func (o *looseObject) verify() error {
	if !bytes.Equal(o.sum.Sum(nil), o.id.Bytes()) {
		return ErrDamaged
	}
	return nil
}

// fail drops the object, unless it only could not be read just now.
func (o *looseObject) fail(cause error) error {
	if errors.As(cause, new(*fs.PathError)) {
		return fmt.Errorf("reading object %s: %w", o.id, cause)
	}
	_ = o.file.Close() // Windows does not remove a file that is open
	return o.repo.discard(o.id)
}

func (o *looseObject) Close() error {
	if o.looseBuffers != nil {
		looseBufferPool.Put(o.looseBuffers)
		o.looseBuffers, o.left = nil, 0
	}
	return o.file.Close()
}
