package snapshot

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/sourcegraph/conc/pool"

	"task-delta/snapshot/internal/disk"
	"task-delta/snapshot/store"
)

// read is a file whose content must be hashed.
type read struct {
	folder *folder
	entry  *entry
	rules  *rules
	// convert is set once it is known that Git must say what blob the file makes.
	convert bool
}

func (r *read) path() string { return r.folder.path + r.entry.name }

func (s *scan) queueReads(f *folder, rules rules) {
	var reads []read
	for i := range f.entries {
		if e := &f.entries[i]; e.flags&unread != 0 {
			if reads == nil {
				reads = []read{{folder: f, entry: e, rules: new(rules)}}
			} else {
				reads = append(reads, read{folder: f, entry: e, rules: reads[0].rules})
			}
		}
	}
	if reads != nil {
		f.flags |= changed
		s.mu.Lock()
		s.reads = append(s.reads, reads...)
		s.mu.Unlock()
	}
}

// inParallel calls do for each number below n, on every core, until one call fails.
func inParallel(ctx context.Context, n int, do func(i int) error) error {
	group := pool.New().WithContext(ctx).WithCancelOnError().WithFirstError()
	var next atomic.Int64
	for range min(n, runtime.GOMAXPROCS(0)) {
		group.Go(func(ctx context.Context) error {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				if err := errors.Join(context.Cause(ctx), do(i)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// attempts is how often a file that keeps changing is read before it is left out.
const attempts = 3

// readFiles stores the content of every file that changed.
func (s *scan) readFiles(ctx context.Context) (err error) {
	for reads, attempt := s.reads, 1; len(reads) > 0 && err == nil; attempt++ {
		if err = inParallel(ctx, len(reads), func(i int) error { return s.readFile(ctx, &reads[i]) }); err == nil {
			reads, err = s.convert(ctx, slices.DeleteFunc(reads, func(r read) bool { return !r.convert }), attempt >= attempts)
		}
	}
	return err
}

// unreadableError is a failure to read the user's file, as against one to write ours.
type unreadableError struct{ error }

var errChanged = errors.New("the file changed while it was read")

func (s *scan) readFile(ctx context.Context, r *read) error {
	r.entry.flags &^= unread
	for range attempts {
		var failure unreadableError
		switch err := s.tryReading(ctx, r); {
		case errors.As(err, &failure):
			r.entry.leaveOut(stateAfter(failure.error))
			return nil
		case !errors.Is(err, errChanged) && !errors.Is(err, io.EOF):
			return err
		}
	}
	r.entry.leaveOut(restless)
	return nil
}

func (s *scan) tryReading(ctx context.Context, r *read) error {
	e, path := r.entry, s.absolute(r.path())
	if e.stamp.Mode&fs.ModeSymlink != 0 {
		target, err := os.Readlink(path)
		if err != nil {
			if _, statErr := os.Lstat(path); statErr == nil {
				return errChanged
			}
			return unreadableError{err}
		}
		e.id, err = s.repo.WriteBlob([]byte(filepath.ToSlash(target)))
		e.raw = store.ID{}
		s.finishReading(e, e.stamp, false)
		return err
	}

	opened, stamp, err := disk.Open(path)
	if err != nil {
		return unreadableError{err}
	}
	defer opened.Close()
	if !stamp.Mode.IsRegular() {
		return errChanged
	}
	if s.tooLarge(e, stamp) {
		e.leaveOut(tooLarge)
		return nil
	}
	beingWritten := opened.BeingWritten()
	onDisk := store.File{ID: e.id, Raw: e.raw}.OnDisk()
	vouched := e.flags&unsure == 0 && stamp == e.stamp
	var raw, known store.ID
	var linked, hasCR bool
	if vouched {
		known = e.id
	}
	if r.rules.conversion == anyConversion {
		raw, linked = s.repo.LinkLFS(ctx, s.config, known, &userFile{ctx, io.NewSectionReader(opened, 0, stamp.Size), &hasCR}, stamp.Size)
	}
	if !linked {
		if raw, hasCR, err = s.storeContent(ctx, opened, stamp.Size, e.trackedID); err != nil {
			return err
		}
	}
	switch {
	case vouched:
		// The user's index gave the blob; only the raw bytes were wanted.
	case r.rules.conversion == noConversion, r.rules.conversion == lineEndings && !hasCR:
		e.id = raw
	case raw == onDisk && e.flags&converted != 0:
		// It was only touched, and a filter may be slow.
	default:
		r.convert = true
	}
	if e.raw = raw; raw == e.id && !r.convert {
		e.raw = store.ID{}
	}
	s.finishReading(e, stamp, beingWritten)
	return nil
}

func (s *scan) finishReading(e *entry, stamp disk.Stamp, beingWritten bool) {
	e.stamp, e.mode = stamp, s.modeOf(e, stamp)
	e.flags.set(unsure, beingWritten || s.racy(stamp))
	e.flags.set(volatile, beingWritten)
	e.flags = e.flags&^secured | converted
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// storeContent stores a file's bytes as a blob, unless they are the tracked blob.
// It also reports whether they may hold a carriage return.
func (s *scan) storeContent(ctx context.Context, file io.ReaderAt, size int64, tracked store.ID) (id store.ID, hasCR bool, err error) {
	const largestInMemory = 4 << 20
	content := func() io.Reader {
		return &userFile{ctx: ctx, content: io.NewSectionReader(file, 0, size), hasCR: &hasCR}
	}
	if size > largestInMemory {
		if id, err = s.repo.HashStream(content(), size); err == nil && id != tracked && !s.repo.Owns(id) {
			id, err = s.repo.WriteStream(content(), size)
		}
		return id, hasCR, err
	}
	buffer, _ := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = slices.Grow((*buffer)[:0], int(size))[:size]
	if _, err := io.ReadFull(content(), *buffer); errors.Is(err, io.ErrUnexpectedEOF) {
		return id, false, errChanged
	} else if err != nil {
		return id, false, err
	}
	if id = s.repo.Hash(plumbing.BlobObject, *buffer); id != tracked {
		err = s.repo.Write(id, plumbing.BlobObject, *buffer)
	}
	return id, hasCR, err
}

// userFile reads a file in the working tree until the context ends, and looks out for carriage returns.
type userFile struct {
	ctx     context.Context
	content io.Reader
	hasCR   *bool
}

func (u *userFile) Read(buffer []byte) (int, error) {
	if err := context.Cause(u.ctx); err != nil {
		return 0, err
	}
	n, err := u.content.Read(buffer)
	*u.hasCR = *u.hasCR || bytes.IndexByte(buffer[:n], '\r') >= 0
	if err != nil && !errors.Is(err, io.EOF) {
		err = unreadableError{err}
	}
	return n, err
}
