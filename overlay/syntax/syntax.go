// Package syntax finds the keywords, strings and comments in lines of source.
//
// It works a line at a time, because a diff holds only parts of a file and
// only its visible rows are drawn. Nothing is loaded until a language is asked for.
package syntax

import "strings"

// Kind is what a token is coloured as.
type Kind uint8

// The kinds of token.
const (
	Plain Kind = iota
	Keyword
	String
	Comment
	Number
	Function
	Type
)

// Token is the bytes of a line from Start up to End.
type Token struct {
	Kind       Kind
	Start, End int
}

// State is the comment or string that an earlier line left open. Its zero value is none.
type State struct{ open *region }

// region is text between two delimiters.
type region struct {
	start, end string // An empty end is the end of the line.
	kind       Kind
	multiline  bool
	raw        bool // A backslash escapes nothing.
}

// Language is the rules of one language. A nil Language finds nothing.
type Language struct {
	regions   []region
	words     map[string]Kind
	foldCase  bool
	prose     bool // Only regions are coloured.
	namesKeys bool // A name before ":" or "=" at the start of a line is a key.
}

// Scan returns the tokens of a line other than plain text, and the state for the next line.
func (l *Language) Scan(line string, state State) ([]Token, State) {
	if l == nil {
		return nil, state
	}
	var tokens []Token
	at := 0
	if state.open == nil {
		state.open = l.continuedComment(line)
	}
	for at < len(line) {
		start, kind := at, Plain
		if state.open == nil {
			if state.open = l.regionAt(line, at); state.open != nil {
				at += len(state.open.start)
			}
		}
		switch {
		case state.open != nil:
			kind = state.open.kind
			at, state.open = state.open.close(line, at)
		case isWordByte(line[at]) && !l.prose:
			for at < len(line) && (isWordByte(line[at]) || l.namesKeys && line[at] == '-') {
				at++
			}
			kind = l.wordKind(line[start:at], line[at:])
		default:
			at++
		}
		if l.namesKeys && kind != Comment && len(tokens) == 0 && isKey(line, start, at) {
			kind = Function
		}
		if kind != Plain {
			tokens = append(tokens, Token{kind, start, at})
		}
	}
	return tokens, state
}

// continuedComment recognises the " * " lines of a block comment that began above the hunk.
func (l *Language) continuedComment(line string) *region {
	trimmed := strings.TrimLeft(line, "\t ")
	indent := len(line) - len(trimmed)
	if spaces := indent - len(strings.TrimRight(line[:indent], " ")); spaces%2 == 0 {
		return nil
	}
	if trimmed != "*" && !strings.HasPrefix(trimmed, "* ") && !strings.HasPrefix(trimmed, "*/") {
		return nil
	}
	if block := l.regionAt("/*", 0); block != nil {
		return &region{end: block.end, kind: Comment, raw: true}
	}
	return nil
}

func (l *Language) regionAt(line string, at int) *region {
	for i := range l.regions {
		r := &l.regions[i]
		if line[at] != r.start[0] || !strings.HasPrefix(line[at:], r.start) {
			continue
		}
		if r.start == "#" && at > 0 && line[at-1] != ' ' && line[at-1] != '\t' {
			continue // As in $# and in a URL.
		}
		if r.start == "'" && !strings.Contains(line[at+1:], "'") {
			continue // An apostrophe.
		}
		return r
	}
	return nil
}

// close returns where the region ends, and the region again if it runs on to the next line.
func (r *region) close(line string, at int) (int, *region) {
	for ; r.end != "" && at < len(line); at++ {
		if line[at] == '\\' && !r.raw {
			at++
		} else if strings.HasPrefix(line[at:], r.end) {
			return at + len(r.end), nil
		}
	}
	if r.multiline {
		return len(line), r
	}
	return len(line), nil
}

func (l *Language) wordKind(word, after string) Kind {
	if l.foldCase {
		word = strings.ToLower(word)
	}
	switch kind := l.words[word]; {
	case kind != Plain:
		return kind
	case word[0] >= '0' && word[0] <= '9':
		return Number
	case strings.HasPrefix(after, "("):
		return Function
	default:
		return Plain
	}
}

func isKey(line string, start, end int) bool {
	if line[start] != '"' && !isWordByte(line[start]) {
		return false
	}
	after := strings.TrimLeft(line[end:], " ")
	return after != "" && (after[0] == ':' || after[0] == '=') && strings.TrimLeft(line[:start], "\t -") == ""
}

func isWordByte(b byte) bool {
	return b == '_' || b >= 0x80 || b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z'
}
