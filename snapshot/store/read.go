package store

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
)

// Reading an object can fail with one of these.
var (
	ErrMissing = errors.New("missing")
	ErrDamaged = errors.New("damaged")
)

// OpenBlob returns a blob's content and size.
func (r *Repository) OpenBlob(ctx context.Context, id ID) (io.ReadCloser, int64, error) {
	if r.Owns(id) {
		return r.openPrivate(id, plumbing.BlobObject)
	}
	request, err := r.ask(ctx, []ID{id})
	if err != nil {
		return nil, 0, err
	}
	content, size, err := request.next(id, plumbing.BlobObject)
	if err != nil {
		request.finish()
		return nil, 0, err
	}
	return readCloser{content, func() error { request.finish(); return nil }}, size, nil
}

// ReadBlob returns the whole of a blob that is known to be small.
func (r *Repository) ReadBlob(ctx context.Context, id ID) ([]byte, error) {
	content, size, err := r.OpenBlob(ctx, id)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return readAll(content, size)
}

// ReadBlobs calls visit with each blob in turn, without waiting for Git in between.
// Visit need not read all of the content.
func (r *Repository) ReadBlobs(ctx context.Context, ids []ID, visit func(i int, size int64, content io.Reader) error) error {
	return r.readEach(ctx, plumbing.BlobObject, ids, visit)
}

func (r *Repository) readEach(ctx context.Context, kind plumbing.ObjectType, ids []ID, visit func(int, int64, io.Reader) error) error {
	owned := make([]bool, len(ids))
	packed := make([]packEntry, len(ids))
	var packs *packReader
	var shared []ID
	for i, id := range ids {
		if owned[i] = r.Owns(id); owned[i] {
			continue
		}
		if packs == nil {
			packs = r.openPacks()
			defer packs.close()
		}
		if packed[i] = packs.find(id); packed[i].pack == nil {
			shared = append(shared, id)
		}
	}
	var request *request
	if len(shared) > 0 {
		var err error
		if request, err = r.ask(ctx, shared); err != nil {
			return err
		}
		defer request.finish()
	}
	read := func(i int) (err error) {
		request := request
		if packed[i].pack != nil {
			if object, err := packs.read(packed[i], mostHeld); err == nil && object.kind == kind {
				return visit(i, int64(len(object.content)), bytes.NewReader(object.content))
			}
			if request, err = r.ask(ctx, ids[i:i+1]); err != nil {
				return err
			}
			defer request.finish()
		}
		if !owned[i] {
			content, size, err := request.next(ids[i], kind)
			if err != nil {
				return err
			}
			return visit(i, size, content)
		}
		content, size, err := r.openPrivate(ids[i], kind)
		if err != nil {
			return err
		}
		defer content.Close()
		return visit(i, size, content)
	}
	for i := range ids {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := read(i); err != nil {
			return err
		}
	}
	return nil
}

func readAll(content io.Reader, size int64) ([]byte, error) {
	const trustedSize = 64 << 20 // a damaged header can claim any size
	buffer := bytes.NewBuffer(make([]byte, 0, min(size, trustedSize)+bytes.MinRead))
	_, err := buffer.ReadFrom(content)
	return buffer.Bytes(), err
}
