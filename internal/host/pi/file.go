package pi

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// content is what a file held at one moment, read straight from disk, since
// edit and write also reach files that no snapshot covers.
type content struct {
	exists, folder bool
	// unread is set when the file is special, unreadable, or over the limit.
	unread   bool
	size     int64
	modified time.Time
	data     []byte
}

func readContent(path string, limit int64) content {
	info, err := os.Stat(path)
	if err != nil {
		missing := errors.Is(err, fs.ErrNotExist)
		return content{exists: !missing, unread: !missing}
	}
	found := content{exists: true, folder: info.IsDir(), unread: true, size: info.Size(), modified: info.ModTime()}
	if !info.Mode().IsRegular() || found.size > limit {
		return found
	}
	file, err := os.Open(path)
	if err != nil {
		return found
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil || int64(len(data)) > limit {
		return found
	}
	return content{exists: true, size: int64(len(data)), data: data}
}

func (c content) equal(other content) bool {
	return c.exists == other.exists && c.size == other.size && c.modified.Equal(other.modified) && bytes.Equal(c.data, other.data)
}

// realPath follows the links in an absolute path, whose end need not exist yet.
func realPath(path string) string {
	const maxLinks = 40
	for range maxLinks {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return resolved
		}
		folder := filepath.Dir(path)
		if folder == path {
			break
		}
		folder = realPath(folder)
		target, err := os.Readlink(path)
		if err != nil {
			return filepath.Join(folder, filepath.Base(path))
		}
		if !errors.Is(statError(path), fs.ErrNotExist) {
			break // The link is part of a loop, so no write gets through.
		}
		if path = target; !filepath.IsAbs(target) {
			path = filepath.Join(folder, target)
		}
	}
	return path
}

func statError(path string) error {
	_, err := os.Stat(path)
	return err
}

// within returns a path relative to folder, or as it is if it lies outside, with forward slashes.
func within(folder, path string) (name string, inside bool) {
	if relative, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative), true
	}
	return filepath.ToSlash(path), false
}
