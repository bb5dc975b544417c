package store

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// TreeEntry is one name in a tree.
type TreeEntry struct {
	Name string
	Mode filemode.FileMode
	ID   ID
}

// CompareEntries orders entries as a tree does: a folder sorts as if its name ended in "/".
func CompareEntries(a, b TreeEntry) int {
	shared := min(len(a.Name), len(b.Name))
	return cmp.Or(strings.Compare(a.Name[:shared], b.Name[:shared]), cmp.Compare(a.byteAt(shared), b.byteAt(shared)))
}

func (e TreeEntry) byteAt(position int) byte {
	switch {
	case position < len(e.Name):
		return e.Name[position]
	case e.Mode == filemode.Dir:
		return '/'
	}
	return 0
}

// AppendTree sorts entries and appends the content of their tree to buffer.
func AppendTree(buffer []byte, entries []TreeEntry) []byte {
	slices.SortFunc(entries, CompareEntries)
	for i := range entries {
		entry := &entries[i]
		buffer = append(strconv.AppendUint(buffer, uint64(entry.Mode), 8), ' ')
		buffer = append(append(append(buffer, entry.Name...), 0), entry.ID.Bytes()...)
	}
	return buffer
}

// ReadTree returns a tree's entries in the tree's order. The zero ID reads as an empty tree.
func (r *Repository) ReadTree(ctx context.Context, id ID) (entries []TreeEntry, err error) {
	if id.IsZero() {
		return nil, nil
	}
	err = r.ReadTrees(ctx, []ID{id}, func(_ int, read []TreeEntry) error {
		entries = read
		return nil
	})
	return entries, err
}

// ReadTrees calls visit with the entries of each tree in turn, without waiting for Git in between.
func (r *Repository) ReadTrees(ctx context.Context, ids []ID, visit func(i int, entries []TreeEntry) error) error {
	return r.readEach(ctx, plumbing.TreeObject, ids, func(i int, size int64, reader io.Reader) error {
		content, err := readAll(reader, size)
		if err != nil {
			return err
		}
		entries, ok := parseTree(content, r.IDSize())
		if !ok {
			return fmt.Errorf("tree %s is malformed; run \"git fsck\"", ids[i])
		}
		return visit(i, entries)
	})
}

func parseTree(content []byte, idSize int) ([]TreeEntry, bool) {
	text := string(content)
	entries := make([]TreeEntry, 0, len(content)/(idSize+16))
	for start := 0; start < len(content); {
		end := start + bytes.IndexByte(content[start:], 0)
		if end < start || end+1+idSize > len(content) {
			return nil, false
		}
		octal, name, _ := strings.Cut(text[start:end], " ")
		mode, err := strconv.ParseUint(octal, 8, 32)
		if err != nil || name == "" {
			return nil, false
		}
		start = end + 1 + idSize
		entries = append(entries, TreeEntry{name, canonical(filemode.FileMode(mode)), IDFromBytes(content[end+1 : start])})
	}
	return entries, true
}

// canonical reads the modes of early repositories, such as 100664, as Git does.
func canonical(mode filemode.FileMode) filemode.FileMode {
	const typeBits, regular, ownerExecutes = 0o170000, 0o100000, 0o100
	switch kind := mode & typeBits; {
	case kind == regular && mode&ownerExecutes != 0:
		return filemode.Executable
	case kind == regular:
		return filemode.Regular
	case kind == filemode.Dir || kind == filemode.Symlink:
		return kind
	}
	return filemode.Submodule
}
