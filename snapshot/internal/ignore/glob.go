package ignore

import "strings"

// outcome says how far a failed match rules out others, which keeps backtracking from blowing up.
type outcome int

const (
	matched outcome = iota
	failed
	failedInFolder // no earlier "*" can help, though an earlier "**" may
	failedForGood
)

// matcher matches bytes, not characters, as Git does. No wildcard but "**" matches a slash.
type matcher struct {
	glob     string
	foldCase bool
}

func (m matcher) match(at int, text string) outcome {
	for ; at < len(m.glob); text = text[1:] {
		if m.glob[at] == '*' {
			return m.matchStars(at, text)
		}
		if text == "" {
			return failedForGood
		}
		var ok bool
		if at, ok = m.matchByte(at, m.fold(text[0])); !ok {
			return failed
		}
	}
	if text != "" {
		return failed
	}
	return matched
}

func (m matcher) matchStars(start int, text string) outcome {
	rest := strings.TrimLeft(m.glob[start:], "*")
	at := len(m.glob) - len(rest)
	anyDepth := at-start > 1 && (start == 0 || m.glob[start-1] == '/') &&
		(rest == "" || rest[0] == '/' || strings.HasPrefix(rest, `\/`))
	if anyDepth && strings.HasPrefix(rest, "/") && m.match(at+1, text) == matched {
		return matched
	}
	for {
		if result := m.match(at, text); result != failed && (result != failedInFolder || !anyDepth) {
			return result
		}
		if text == "" {
			return failedForGood
		}
		if text[0] == '/' && !anyDepth {
			return failedInFolder
		}
		text = text[1:]
	}
}

// matchByte matches the part of the glob that stands for one byte, and returns where the next begins.
func (m matcher) matchByte(at int, c byte) (next int, ok bool) {
	switch m.glob[at] {
	case '?':
		return at + 1, c != '/'
	case '[':
		next, ok = m.matchSet(at+1, c)
		return next, ok && c != '/'
	case '\\':
		return at + 2, at+1 < len(m.glob) && m.glob[at+1] == c
	}
	return at + 1, m.fold(m.glob[at]) == c
}

// matchSet matches what follows a "[". A malformed set matches nothing.
func (m matcher) matchSet(at int, c byte) (next int, ok bool) {
	rest := m.glob[at:]
	negated := strings.HasPrefix(rest, "!") || strings.HasPrefix(rest, "^")
	if negated {
		rest = rest[1:]
	}
	take := func() (taken byte) {
		if rest = strings.TrimPrefix(rest, `\`); rest != "" {
			taken, rest = rest[0], rest[1:]
		}
		return taken
	}
	for first := true; rest != ""; first = false {
		if rest[0] == ']' && !first {
			return len(m.glob) - len(rest) + 1, ok != negated
		}
		if class, after, _ := strings.Cut(rest, "]"); len(class) > 2 && strings.HasPrefix(class, "[:") && strings.HasSuffix(class, ":") {
			ranges := classRanges(class[2 : len(class)-1])
			if ranges == "" {
				break
			}
			for ; ranges != ""; ranges = ranges[2:] {
				ok = ok || m.within(c, ranges[0], ranges[1])
			}
			rest = after
			continue
		}
		low := take()
		ok = ok || c == low
		if len(rest) > 1 && rest[0] == '-' && rest[1] != ']' {
			rest = rest[1:]
			ok = m.within(c, low, take()) || ok
		}
	}
	return 0, false
}

func (m matcher) within(c, low, high byte) bool {
	upper := c
	if m.foldCase && 'a' <= c && c <= 'z' {
		upper -= 'a' - 'A'
	}
	return low <= c && c <= high || low <= upper && upper <= high
}

func (m matcher) fold(c byte) byte {
	if m.foldCase && 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

// classRanges returns a POSIX class as pairs of first and last bytes.
func classRanges(name string) string {
	return map[string]string{
		"alnum": "09AZaz", "alpha": "AZaz", "blank": "\t\t  ", "cntrl": "\x00\x1f\x7f\x7f",
		"digit": "09", "graph": "!~", "lower": "az", "print": " ~", "punct": "!/:@[`{~",
		"space": "\t\n\r\r  ", "upper": "AZ", "xdigit": "09AFaf",
	}[name]
}
