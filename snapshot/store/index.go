package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Index is the user's own index.
type Index struct {
	// Entries are sorted by path, with one for each.
	Entries []IndexEntry
	// Trees holds trees that the repository has and "git gc" keeps.
	Trees map[ID]bool
}

// IndexEntry is a tracked path.
type IndexEntry struct {
	Path string
	// Mtime, Ctime, Size and Inode are the file's when Git hashed it; the index keeps 32 bits of
	// the last two. Ctime is zero if they do not vouch for the content.
	Mtime, Ctime int64
	Size, Inode  uint32
	Mode         filemode.FileMode
	// ID is zero for a path that is only intended to be added.
	ID           ID
	SkipWorktree bool
}

// IndexFile returns the path of the user's index.
func (r *Repository) IndexFile() string { return filepath.Join(r.GitDir, "index") }

// ReadIndex reads the user's index without locking or refreshing it.
func (r *Repository) ReadIndex(ctx context.Context) (*Index, error) {
	// Taken first, this time can only be too early, which costs rereading and nothing else.
	info, err := os.Stat(r.IndexFile())
	if errors.Is(err, fs.ErrNotExist) {
		return &Index{}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("reading Git's index: %w", err)
	}
	content, _ := os.ReadFile(r.IndexFile())
	result, ok := decodeIndex(content, r.IDSize())
	if !ok {
		if result, err = r.listIndex(ctx); err != nil {
			return nil, fmt.Errorf("reading Git's index: %w", err)
		}
	}
	written := info.ModTime().UnixNano()
	for i := range result.Entries {
		// A file stamped in the same tick as the index may have changed again unseen.
		if entry := &result.Entries[i]; entry.Ctime >= written {
			entry.Ctime = 0
		}
	}
	return result, nil
}

// add keeps "our" side of a conflict, which is the one that Git consults.
func (x *Index) add(entry IndexEntry, stage int) {
	const ours = 2
	if stage != 0 {
		entry.Ctime = 0
	}
	if last := len(x.Entries) - 1; last < 0 || x.Entries[last].Path != entry.Path {
		x.Entries = append(x.Entries, entry)
	} else if stage == ours {
		x.Entries[last] = entry
	}
}

// listIndex has Git read an index that is split, sparse or of a later version.
func (r *Repository) listIndex(ctx context.Context) (*Index, error) {
	output, err := r.git().run(ctx, "ls-files", "--stage", "-t", "--debug", "-z")
	if err != nil {
		return nil, err
	}
	result, err := parseListing(string(output))
	if err != nil {
		return nil, err
	}
	result.Trees = r.headTrees(ctx)
	return result, nil
}

// parseListing reads records of the form "H MODE ID STAGE\tPATH\0", each followed by indented
// "key: value" pairs. Git does not promise those, so a missing one only makes the file be reread.
func parseListing(listing string) (*Index, error) {
	const intentToAdd = 1 << 29
	result := &Index{}
	for listing != "" {
		var record string
		record, listing, _ = strings.Cut(listing, "\x00")
		head, path, _ := strings.Cut(record, "\t")
		fields := strings.Fields(head)
		if len(fields) != 4 {
			return nil, fmt.Errorf("unexpected record %q from git ls-files", record)
		}
		mode, modeErr := filemode.New(fields[1])
		id, idErr := ParseID(fields[2])
		stage, stageErr := strconv.Atoi(fields[3])
		if err := errors.Join(modeErr, idErr, stageErr); err != nil {
			return nil, err
		}
		entry := IndexEntry{Path: strings.Clone(path), Mode: mode, ID: id, SkipWorktree: fields[0] == "S"}
		for strings.HasPrefix(listing, "  ") {
			var line string
			line, listing, _ = strings.Cut(listing[2:], "\n")
			for pair := range strings.SplitSeq(line, "\t") {
				switch key, value, _ := strings.Cut(pair, ": "); key {
				case "ctime":
					entry.Ctime = parseTime(value)
				case "mtime":
					entry.Mtime = parseTime(value)
				case "ino":
					entry.Inode = parseUint32(value, 10)
				case "size":
					entry.Size = parseUint32(value, 10)
				case "flags":
					if parseUint32(value, 16)&intentToAdd != 0 {
						entry.ID, entry.Ctime = ID{}, 0
					}
				}
			}
		}
		result.add(entry, stage)
	}
	return result, nil
}

func parseTime(text string) int64 {
	seconds, fraction, _ := strings.Cut(text, ":")
	return int64(parseUint32(seconds, 10))*int64(time.Second) + int64(parseUint32(fraction, 10))
}

func parseUint32(text string, base int) uint32 {
	number, _ := strconv.ParseUint(text, base, 32)
	return uint32(number)
}

// headTrees lists the trees below HEAD's. With no HEAD there are none.
func (r *Repository) headTrees(ctx context.Context) map[ID]bool {
	output, _ := r.git().run(ctx, "ls-tree", "-r", "-d", "--object-only", "HEAD")
	trees := map[ID]bool{}
	for line := range strings.FieldsSeq(string(output)) {
		if id, err := ParseID(line); err == nil {
			trees[id] = true
		}
	}
	return trees
}
