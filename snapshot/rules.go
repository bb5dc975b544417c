package snapshot

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"os"

	"task-delta/snapshot/internal/disk"
	"task-delta/snapshot/internal/ignore"
	"task-delta/snapshot/store"
)

// largestRuleFile is Git's own limit.
const largestRuleFile = 100 << 20

// conversion is the most that Git might do to a file's content on adding it.
type conversion uint8

const (
	noConversion conversion = iota
	lineEndings
	anyConversion
)

// rules is the ignore rules and attributes in force in a folder.
type rules struct {
	ignore     *ignore.Rules
	conversion conversion
	// Each identity changes whenever something that it covers does, here or in a folder above.
	ignoreIdentity, conversionIdentity uint64
	// sparseAttributes are the attribute files that only the user's index has.
	sparseAttributes []store.IndexEntry
}

func identity(outer uint64, content []byte) uint64 {
	sum := fnv.New64a()
	sum.Write(binary.LittleEndian.AppendUint64(nil, outer))
	sum.Write(content)
	return sum.Sum64()
}

// outerRules returns the rules that come from outside the working tree.
func (s *scan) outerRules() rules {
	config := s.config
	outer := rules{conversionIdentity: identity(0, fmt.Append(nil,
		config.Conversion, config.FileMode, config.Symlinks, config.IgnoreCase, config.PrecomposeUnicode,
		config.ProtectNTFS, s.Limits.UntrackedFileSize))}
	if config.AutoCRLF {
		outer.conversion = lineEndings
	}
	if config.AttributesElsewhere {
		outer.conversion = anyConversion
	}
	// Git, too, passes over a rule file that it cannot read.
	for _, path := range config.IgnoreFiles {
		content, _ := os.ReadFile(path)
		outer.addIgnores("", content, config.IgnoreCase)
	}
	for _, path := range config.AttributeFiles {
		content, _ := os.ReadFile(path)
		outer.addAttributes(content)
	}
	return outer
}

// rulesIn adds a folder's own rule files to the rules above it.
func (s *scan) rulesIn(ctx context.Context, f *folder, above rules) rules {
	if e := f.find(".gitignore", len(f.entries)); e != nil {
		content, _ := s.readRuleFile(ctx, f, e)
		above.addIgnores(f.path, content, s.config.IgnoreCase)
	}
	if e := f.find(".gitattributes", len(f.entries)); e != nil {
		content, fromIndex := s.readRuleFile(ctx, f, e)
		above.addAttributes(content)
		if fromIndex {
			above.sparseAttributes = append([]store.IndexEntry{e.asTracked(f)}, above.sparseAttributes...)
		}
	}
	return above
}

// readRuleFile reads an ignore or attributes file as Git does: never through a link, and from the
// index if a sparse checkout leaves it out.
func (s *scan) readRuleFile(ctx context.Context, f *folder, e *entry) (content []byte, fromIndex bool) {
	if s.watcher != nil && e.state == Ignored && e.stamp.Mode.IsRegular() {
		s.watcher.WatchFile(f.path + e.name)
	}
	if opened, stamp, err := disk.Open(s.absolute(f.path + e.name)); err == nil {
		defer opened.Close()
		content = make([]byte, min(stamp.Size, largestRuleFile))
		n, _ := opened.ReadAt(content, 0)
		return content[:n], false
	}
	if e.flags&skipWorktree == 0 {
		return nil, false
	}
	content, err := s.repo.ReadBlob(ctx, e.trackedID)
	return content, err == nil
}

func (r *rules) addIgnores(folder string, content []byte, foldCase bool) {
	if len(content) > 0 {
		r.ignore = r.ignore.Extend(folder, content, foldCase)
		r.ignoreIdentity = identity(r.ignoreIdentity, append([]byte(folder+"\x00"), content...))
	}
}

// addAttributes only works out whether to ask Git, which applies the attributes itself.
// A macro can be found too, as it must name what it sets.
func (r *rules) addAttributes(content []byte) {
	for line := range bytes.Lines(content) {
		words := bytes.Fields(line)
		if len(words) < 2 || words[0][0] == '#' {
			continue
		}
		for _, word := range words[1:] {
			switch name, _, _ := bytes.Cut(word, []byte("=")); string(name) {
			case "text", "eol", "crlf":
				r.conversion = max(r.conversion, lineEndings)
			case "filter", "ident", "working-tree-encoding":
				r.conversion = anyConversion
			}
		}
	}
	if r.conversion != noConversion && len(content) > 0 {
		r.conversionIdentity = identity(r.conversionIdentity, content)
	}
}
