package store

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/klauspost/compress/zlib"
)

func header(kind plumbing.ObjectType, size int64) []byte {
	text := append(append(make([]byte, 0, 32), kind.String()...), ' ')
	return append(strconv.AppendInt(text, size, 10), 0)
}

// Hash returns the ID that an object would have.
func (r *Repository) Hash(kind plumbing.ObjectType, content []byte) ID {
	sum := r.newHash()
	sum.Write(header(kind, int64(len(content))))
	sum.Write(content)
	return IDFromBytes(sum.Sum(nil))
}

// HashStream returns the ID of the blob made of the next size bytes.
func (r *Repository) HashStream(content io.Reader, size int64) (ID, error) {
	sum := r.newHash()
	sum.Write(header(plumbing.BlobObject, size))
	_, err := io.CopyN(sum, content, size)
	return IDFromBytes(sum.Sum(nil)), err
}

// WriteBlob puts a blob into the private store.
func (r *Repository) WriteBlob(content []byte) (ID, error) {
	id := r.Hash(plumbing.BlobObject, content)
	return id, r.Write(id, plumbing.BlobObject, content)
}

// Write puts an object into the private store, under the ID that [Repository.Hash] gave for it.
func (r *Repository) Write(id ID, kind plumbing.ObjectType, content []byte) error {
	if r.Owns(id) {
		return nil
	}
	return writeLoose(loosePath(r.privateObjects(), id), FolderPerm, func(file *os.File) error {
		defer r.grewBy(id, file)
		return compress(file, kind, bytes.NewReader(content), int64(len(content)))
	})
}

// WriteStream puts the blob made of the next size bytes into the private store.
// If there are fewer, it returns [io.EOF].
func (r *Repository) WriteStream(content io.Reader, size int64) (id ID, err error) {
	if _, err := r.Prepare(); err != nil {
		return ID{}, err
	}
	err = writeAside(r.privateObjects(), func(file *os.File) (string, error) {
		sum := r.newHash()
		sum.Write(header(plumbing.BlobObject, size))
		if err := compress(file, plumbing.BlobObject, io.TeeReader(io.LimitReader(content, size), sum), size); err != nil {
			return "", err
		}
		id = IDFromBytes(sum.Sum(nil))
		r.grewBy(id, file)
		path := loosePath(r.privateObjects(), id)
		return path, os.MkdirAll(filepath.Dir(path), FolderPerm)
	})
	if err != nil && !errors.Is(err, io.EOF) {
		err = writeError(err)
	}
	return id, err
}

// Owns reports whether the private store has an object. A crash can leave an empty file, which is none.
func (r *Repository) Owns(id ID) bool { return hasLoose(r.privateObjects(), id) }

func hasLoose(objects string, id ID) bool {
	info, err := os.Lstat(loosePath(objects, id))
	return err == nil && info.Size() > 0
}

func loosePath(objects string, id ID) string {
	const separator = string(filepath.Separator)
	name := id.String()
	return objects + separator + name[:2] + separator + name[2:]
}

// writeLoose writes an object's file, for the readers that folderPerm lets in.
func writeLoose(path string, folderPerm fs.FileMode, write func(*os.File) error) error {
	fill := func(file *os.File) (string, error) {
		if folderPerm != FolderPerm {
			if err := file.Chmod(folderPerm & 0o444); err != nil {
				return "", err
			}
		}
		return path, write(file)
	}
	folder := filepath.Dir(path)
	err := writeAside(folder, fill)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(folder, FolderPerm); err == nil {
			_ = os.Chmod(folder, folderPerm) // another user may have just made it
			err = writeAside(folder, fill)
		}
	}
	if err != nil {
		return writeError(err)
	}
	return nil
}

type compressor struct {
	zlib   *zlib.Writer
	buffer *bufio.Writer
}

var compressors [zlib.BestSpeed + 1]sync.Pool

func compress(file io.Writer, kind plumbing.ObjectType, content io.Reader, size int64) error {
	// Trees are mostly hashes, and a small object takes a disk block whatever is done to it.
	const block = 4000
	level := zlib.BestSpeed
	if size < block || kind == plumbing.TreeObject {
		level = zlib.NoCompression
	}
	c, ok := compressors[level].Get().(*compressor)
	if !ok {
		c = &compressor{buffer: bufio.NewWriterSize(nil, 64<<10)}
		c.zlib, _ = zlib.NewWriterLevel(nil, level)
	}
	defer compressors[level].Put(c)
	c.buffer.Reset(file)
	c.zlib.Reset(c.buffer)
	_, _ = c.zlib.Write(header(kind, size)) // an error stays, and is returned below
	written, err := io.Copy(c.zlib, content)
	if err == nil && written < size {
		return io.EOF
	}
	return errors.Join(err, c.zlib.Close(), c.buffer.Flush())
}
