package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// Git LFS keeps a copy of each of its files, so a snapshot needs no other. It hard-links that copy,
// which "git lfs prune" then cannot take away, and names it by a stand-in: an ID that follows from
// the file's SHA-256 and so needs no reading. Only a file that a task changes becomes a real blob.
const lfsSuffix = ".lfs"

func (r *Repository) standIn(sum string) ID {
	return r.Hash(plumbing.TagObject, []byte("lfs "+sum)) // as no file is a tag, no file has this ID
}

func (r *Repository) lfsLink(standIn ID) string {
	return loosePath(r.privateObjects(), standIn) + lfsSuffix
}

// LinkLFS returns a stand-in for a file's bytes if Git LFS holds them. If blob is not zero, it is
// known to be what Git makes of the file, which is then not read.
func (r *Repository) LinkLFS(ctx context.Context, config Config, blob ID, content io.Reader, size int64) (standIn ID, ok bool) {
	// A smaller file could be a pointer itself, and costs little to copy.
	const smallest = 4096
	if size < smallest || !exists(config.LFSObjects) {
		return ID{}, false
	}
	var sum string
	if hash := sha256.New(); !blob.IsZero() {
		sum = r.pointedAt(ctx, blob)
	} else if _, err := io.CopyN(hash, content, size); err == nil {
		sum = hex.EncodeToString(hash.Sum(nil))
	}
	if sum == "" {
		return ID{}, false
	}
	held, link := filepath.Join(config.LFSObjects, sum[:2], sum[2:4], sum), r.lfsLink(r.standIn(sum))
	if info, err := os.Lstat(held); err == nil && info.Size() == size && os.MkdirAll(filepath.Dir(link), FolderPerm) == nil {
		_ = os.Link(held, link)
	}
	info, err := os.Stat(link)
	return r.standIn(sum), err == nil && info.Size() == size
}

// pointedAt returns the SHA-256 in an LFS pointer, unless an extension transforms the content.
func (r *Repository) pointedAt(ctx context.Context, blob ID) string {
	const largestPointer = 1024
	request, err := r.send(ctx, "info "+blob.String())
	if err != nil {
		return ""
	}
	object, err := request.describe()
	if request.finish(); err != nil || object.id.IsZero() || object.size > largestPointer {
		return ""
	}
	pointer, _ := r.ReadBlob(ctx, blob)
	rest, isPointer := strings.CutPrefix(string(pointer), "version https://git-lfs.github.com/spec/v1\noid sha256:")
	sum, _, _ := strings.Cut(rest, "\n")
	if digest, err := hex.DecodeString(sum); !isPointer || err != nil || len(digest) != sha256.Size {
		return ""
	}
	return sum
}

// Blob returns the blob that a stand-in stands for, and stores it. Any other ID is returned as it is,
// and so is a stand-in whose bytes are lost, which then reads as a missing object.
func (r *Repository) Blob(id ID) (ID, error) {
	if id.IsZero() {
		return id, nil
	}
	if known, ok := r.standIns.Load(id); ok && r.Owns(known.(ID)) {
		return known.(ID), nil
	}
	info, err := os.Stat(r.lfsLink(id))
	if err != nil {
		return id, nil // it is no stand-in
	}
	file, err := os.Open(r.lfsLink(id))
	if err != nil {
		return ID{}, fmt.Errorf("reading a file that Git LFS holds: %w", err)
	}
	defer file.Close()
	hash := sha256.New()
	blob, err := r.WriteStream(io.TeeReader(file, hash), info.Size())
	if err != nil || r.standIn(hex.EncodeToString(hash.Sum(nil))) != id {
		return id, err
	}
	r.standIns.Store(id, blob)
	return blob, nil
}
