// Package ignore matches paths against Git's ignore rules. It stands in for go-git's matcher,
// which lets a negated folder bring back its children and knows no POSIX classes.
package ignore

import (
	"slices"
	"strings"
	"sync"
)

// Rules is one ignore file on top of those that it overrides. A nil *Rules ignores nothing.
type Rules struct {
	outer    *Rules
	folder   string
	foldCase bool
	patterns func() []pattern
}

// Extend adds the ignore file of a folder, which is "" or ends in "/". It is parsed when first needed.
func (r *Rules) Extend(folder string, content []byte, foldCase bool) *Rules {
	patterns := sync.OnceValue(func() []pattern { return parse(string(content)) })
	return &Rules{outer: r, folder: folder, foldCase: foldCase, patterns: patterns}
}

// Match reports whether the rules ignore a path, whose folders they must not already ignore.
func (r *Rules) Match(path string, isFolder bool) bool {
	name := path[strings.LastIndexByte(path, '/')+1:]
	for ; r != nil; r = r.outer {
		patterns := r.patterns()
		for i := range patterns {
			pattern, text := &patterns[i], name
			if pattern.anchored {
				text = path[len(r.folder):]
			}
			if (isFolder || !pattern.foldersOnly) && pattern.matches(text, r.foldCase) {
				return !pattern.negated
			}
		}
	}
	return false
}

type pattern struct {
	glob string
	// ending is the plain text that every match ends with; most patterns fail on it.
	ending                         string
	negated, foldersOnly, anchored bool
}

func (p *pattern) matches(text string, foldCase bool) bool {
	return (foldCase || strings.HasSuffix(text, p.ending)) && (matcher{p.glob, foldCase}).match(0, text) == matched
}

// parse returns a file's patterns, last first, as the last match decides.
func parse(content string) []pattern {
	var patterns []pattern
	for line := range strings.SplitSeq(strings.TrimPrefix(content, "\ufeff"), "\n") {
		line, _, _ = strings.Cut(strings.TrimSuffix(line, "\r"), "\x00")
		if strings.HasPrefix(line, "#") {
			continue
		}
		var p pattern
		p.glob, p.negated = strings.CutPrefix(trimSpaces(line), "!")
		p.glob, p.foldersOnly = strings.CutSuffix(p.glob, "/")
		p.anchored = strings.Contains(p.glob, "/")
		p.glob = strings.TrimPrefix(p.glob, "/")
		p.ending = p.glob[strings.LastIndexAny(p.glob, `*?[]\/`)+1:]
		if p.glob != "" {
			patterns = append(patterns, p)
		}
	}
	slices.Reverse(patterns)
	return patterns
}

// trimSpaces drops trailing spaces that no backslash protects.
func trimSpaces(line string) string {
	end := 0
	for i := 0; i < len(line); i++ {
		switch line[i] {
		case ' ':
			continue
		case '\\':
			i++
		}
		end = min(i+1, len(line))
	}
	return line[:end]
}
