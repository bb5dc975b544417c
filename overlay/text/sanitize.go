// Package text makes untrusted text safe to show in a terminal and fits it to a width.
//
// Paths, file content, prompts and model output all pass through [Sanitize],
// [SanitizeLines] or [SanitizeCode] before they are measured or printed.
package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const tabWidth = 4

// Sanitize returns s as one line of visible text. Control characters, invisible
// formatting such as bidirectional overrides, and bytes that are not UTF-8
// are spelled out as Go escapes: \n, \x1b, \u202e.
func Sanitize(s string) string {
	if isPlain(s) {
		return s
	}
	var out strings.Builder
	out.Grow(len(s))
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, s[0])
		case isHidden(r):
			out.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		default:
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}

// SanitizeCode is [Sanitize] for a line of source: tabs become spaces up to the next tab stop.
func SanitizeCode(line string) string {
	var out strings.Builder
	for {
		before, after, hasTab := strings.Cut(line, "\t")
		if before = Sanitize(before); !hasTab {
			return out.String() + before
		}
		out.WriteString(before)
		out.WriteString(Spaces(tabWidth - Width(before)%tabWidth))
		line = after
	}
}

// SanitizeLines is [SanitizeCode] for text of several lines. LF and CRLF both come out as LF.
func SanitizeLines(s string) string {
	lines := strings.Split(strings.ReplaceAll(s, "\r\n", "\n"), "\n")
	for i, line := range lines {
		lines[i] = SanitizeCode(line)
	}
	return strings.Join(lines, "\n")
}

// OneLine is [Sanitize] for prose such as a prompt: each run of white space becomes one space.
func OneLine(s string) string {
	return Sanitize(strings.Join(strings.Fields(s), " "))
}

func isPlain(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}

func isHidden(r rune) bool {
	const nonJoiner, joiner = '\u200c', '\u200d' // Emoji and several scripts are spelled with these.
	if r == nonJoiner || r == joiner {
		return false
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
}
