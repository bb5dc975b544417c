package pi

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"task-delta/patch"
)

// The budgets bound what a script adds to Pi's session file. Each limit is inclusive.
const (
	maxWriteBytes, maxWriteLines   = 256 << 10, 2000
	maxDiffBytes, maxDiffLines     = 64 << 10, 2000
	maxScriptBytes, maxScriptLines = 256 << 10, 8000
	// maxListed bounds the files that one shell command lists. The overlay has the rest.
	maxListed = 200
)

// scriptChanges is what the calls inside one codemode script changed. It is stored with the script's result.
type scriptChanges struct {
	Version int          `json:"version"`
	Call    string       `json:"call"`
	Changes []fileChange `json:"changes"`
	// Unlisted counts the changes past maxListed.
	Unlisted int `json:"unlisted,omitempty"`
	// Text is the preview without colours, for a host that cannot wait for a drawing.
	Text string `json:"text,omitempty"`

	bytes, lines int
}

type fileChange struct {
	Call string `json:"call"`
	Tool string `json:"tool"`
	Path string `json:"path"`
	// Marks qualify the tool's name, as "new" and "failed" do.
	Marks      []string     `json:"marks,omitempty"`
	Insertions int          `json:"insertions"`
	Deletions  int          `json:"deletions"`
	Hunks      []storedHunk `json:"hunks,omitempty"`
	Notice     string       `json:"notice,omitempty"`

	// order is the place of the call among those begun.
	order int
}

// storedHunk is a hunk's first line numbers, and its lines with their markers.
type storedHunk struct {
	Old   int      `json:"old"`
	New   int      `json:"new"`
	Lines []string `json:"lines"`
}

// add keeps a change, without its diff if that does not fit in what is left.
func (s *scriptChanges) add(change fileChange) {
	size, lines := measure(change.Hunks)
	if s.bytes+size > maxScriptBytes || s.lines+lines > maxScriptLines {
		change.Hunks, change.Notice = nil, "Diff omitted: this script's diffs are over 256 KiB or 8,000 lines"
	} else {
		s.bytes, s.lines = s.bytes+size, s.lines+lines
	}
	at, _ := slices.BinarySearchFunc(s.Changes, change.order+1, func(c fileChange, order int) int { return cmp.Compare(c.order, order) })
	s.Changes = slices.Insert(s.Changes, at, change)
}

func (s *scriptChanges) markFailed(call string) {
	for i, change := range s.Changes {
		if change.Call == call {
			s.Changes[i].Marks = append(slices.Clip(change.Marks), "failed")
		}
	}
}

func measure(hunks []storedHunk) (size, lines int) {
	for _, hunk := range hunks {
		lines += len(hunk.Lines)
		for _, line := range hunk.Lines {
			size += len(line) + 1
		}
	}
	return size, lines
}

// compare describes what an edit or a write did to its file.
func (c *fileChange) compare(ctx context.Context, before, after content) {
	if !before.exists {
		c.Marks = append(c.Marks, "new")
	}
	was, now := plainText(before.data), plainText(after.data)
	limit := readLimit(c.Tool)
	switch {
	case max(before.size, after.size) > limit, c.Tool == toolWrite && max(countLines(was), countLines(now)) > maxWriteLines:
		c.Notice = fmt.Sprintf("Diff omitted: file too large (previous %s, new %s)", byteSize(before.size), byteSize(after.size))
	case before.unread || after.unread:
		c.Notice = "Text diff unavailable: the file could not be read"
	case !utf8.Valid(was) || !utf8.Valid(now):
		c.Notice = "Text diff unavailable: the file is not UTF-8 text"
	case !before.exists && after.size == 0:
		c.Notice = "Created an empty file"
	case before.equal(after):
		c.Notice = "The content is unchanged"
	case bytes.Equal(was, now):
		c.Notice = "Only line endings or the byte-order mark changed"
	default:
		c.setPatch(patch.DiffBytes(ctx, was, now, diffOptions()))
	}
}

func diffOptions() patch.Options { return patch.Options{MaxBytes: 2 * maxDiffBytes} }

func (c *fileChange) setPatch(p patch.Patch, err error) {
	c.Insertions, c.Deletions = p.Insertions, p.Deletions
	for _, hunk := range p.Hunks {
		stored := storedHunk{Old: hunk.OldStart, New: hunk.NewStart}
		for _, line := range hunk.Lines {
			stored.Lines = append(stored.Lines, string(line.Kind)+strings.TrimSuffix(line.Text, "\r"))
		}
		c.Hunks = append(c.Hunks, stored)
	}
	size, lines := measure(c.Hunks)
	switch {
	case err != nil:
		c.Notice = "Text diff unavailable: " + err.Error()
	case p.Binary:
		c.Notice = "Text diff unavailable: the file is binary"
	case p.Omitted != "" || size > maxDiffBytes || lines > maxDiffLines:
		c.Hunks, c.Notice = nil, "Diff omitted: it is over 64 KiB or 2,000 lines"
	}
}

func (c fileChange) patch() (p patch.Patch) {
	for _, stored := range c.Hunks {
		hunk := patch.Hunk{OldStart: stored.Old, NewStart: stored.New}
		for _, marked := range stored.Lines {
			marked = cmp.Or(marked, " ")
			line := patch.Line{Kind: patch.Context, Text: marked[1:]}
			if kind := patch.LineKind(marked[0]); kind == patch.Inserted || kind == patch.Removed {
				line.Kind = kind
			}
			if line.Kind != patch.Inserted {
				line.Old = hunk.OldStart + hunk.OldLines
				hunk.OldLines++
			}
			if line.Kind != patch.Removed {
				line.New = hunk.NewStart + hunk.NewLines
				hunk.NewLines++
			}
			hunk.Lines = append(hunk.Lines, line)
		}
		p.Hunks = append(p.Hunks, hunk)
	}
	return p
}

// readLimit is the size of the largest file that is compared. A small edit of a large file still has a small diff.
func readLimit(tool string) int64 {
	if tool == toolWrite {
		return maxWriteBytes
	}
	return maxReviewBytes
}

func plainText(data []byte) []byte {
	data = bytes.ReplaceAll(bytes.TrimPrefix(data, []byte(byteOrderMark)), []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
}

func countLines(text []byte) (count int) {
	for range bytes.Lines(text) {
		count++
	}
	return count
}

func byteSize(size int64) string { return humanize.Comma(size) + " bytes" }
