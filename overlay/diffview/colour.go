package diffview

import (
	"cmp"
	"slices"
	"strings"

	"task-delta/overlay/syntax"
	"task-delta/overlay/text"
	"task-delta/overlay/theme"
	"task-delta/patch"
)

// ink is the styles of one kind of line.
type ink struct{ marker, background, word theme.Style }

func inkFor(kind patch.LineKind, t *theme.Theme) ink {
	switch kind {
	case patch.Inserted:
		return ink{t.Added, t.AddedLine, cmp.Or(t.AddedWord, theme.Reverse)}
	case patch.Removed:
		return ink{t.Removed, t.RemovedLine, cmp.Or(t.RemovedWord, theme.Reverse)}
	default:
		return ink{}
	}
}

func (i ink) marksWord(span theme.Span) bool {
	return i.word != "" && strings.HasSuffix(string(span.Style), string(i.word))
}

// layer styles a range of bytes, over the layers before it.
type layer struct {
	patch.Span
	style theme.Style
}

// colour returns about the first limit bytes of a line, sanitised and styled.
func (v *View) colour(hunk, index, limit int, look Look) theme.Line {
	line, t := v.hunks[hunk].Lines[index], look.Theme
	code, ink := v.code(hunk, index, limit), inkFor(line.Kind, t)

	base := t.Text
	var tokens, words, matches []layer
	if line.Kind != patch.Context && ink.background == "" {
		base = ink.marker
	} else {
		styles := [...]theme.Style{
			syntax.Keyword: t.Keyword, syntax.String: t.String, syntax.Comment: t.Comment,
			syntax.Number: t.Number, syntax.Function: t.Function, syntax.Type: t.Type,
		}
		found, _ := v.language.Scan(code, v.state(hunk, index))
		for _, token := range found {
			tokens = append(tokens, layer{patch.Span{Start: token.Start, End: token.End}, styles[token.Kind]})
		}
	}
	for _, span := range v.changedWords(hunk, index, limit, code) {
		words = append(words, layer{span, ink.word})
	}
	for _, span := range occurrences(code, look.Search) {
		matches = append(matches, layer{span, t.Warning + theme.Reverse + theme.Underline})
	}

	spans := flatten(code, base, tokens, words, matches)
	if line.NoNewline {
		spans = append(spans, t.Muted.Span(" (no newline)"))
	}
	return spans
}

func (v *View) code(hunk, index, limit int) string {
	line := v.hunks[hunk].Lines[index]
	raw := line.Text
	if line.Old == 1 && line.New == 1 {
		raw = strings.TrimPrefix(raw, "\ufeff") // A byte order mark is worth showing only on a changed line.
	}
	if v.crlf[hunk] {
		raw = strings.TrimSuffix(raw, "\r")
	}
	return text.SanitizeCode(raw[:min(len(raw), limit)])
}

func (v *View) changedWords(hunk, index, limit int, code string) []patch.Span {
	partner, ok := v.hunks[hunk].Partner(index)
	if !ok {
		return nil
	}
	other := v.code(hunk, partner, max(limit, 8192))
	if partner > index {
		removed, _ := patch.Words(code, other)
		return removed
	}
	_, inserted := patch.Words(other, code)
	return inserted
}

// flatten cuts code wherever a layer begins or ends. Each list of layers is in order.
func flatten(code string, base theme.Style, lists ...[]layer) theme.Line {
	var spans theme.Line
	for at := 0; at < len(code); {
		style, end := base, len(code)
		for i, list := range lists {
			if len(list) > 0 && list[0].End <= at {
				list = list[1:]
				lists[i] = list
			}
			switch {
			case len(list) == 0:
			case list[0].Start > at:
				end = min(end, list[0].Start)
			default:
				style, end = style+list[0].style, min(end, list[0].End)
			}
		}
		spans = append(spans, style.Span(code[at:end]))
		at = end
	}
	return spans
}

// occurrences returns where query occurs in s. Case matters only if the query has a capital.
func occurrences(s, query string) []patch.Span {
	if query == "" {
		return nil
	}
	if query == strings.ToLower(query) {
		// A few letters change length in lower case, which would shift the offsets.
		if lower := strings.ToLower(s); len(lower) == len(s) {
			s = lower
		}
	}
	var spans []patch.Span
	for at := 0; ; at = spans[len(spans)-1].End {
		found := strings.Index(s[at:], query)
		if found < 0 {
			return spans
		}
		spans = append(spans, patch.Span{Start: at + found, End: at + found + len(query)})
	}
}

// Matches reports whether query occurs on a row.
func (v *View) Matches(row int, query string) bool { return Contains(v.Lines(row, row), query) }

// OffsetFor returns a [Look.Offset] at which the first occurrence of query on a row shows in a width.
func (v *View) OffsetFor(row int, query string, width int) int {
	room := width - 2*v.digits - 4
	if v.split {
		room = width/2 - v.digits - 4
	}
	for _, line := range v.Lines(row, row) {
		code := text.SanitizeCode(line.Text)
		if found := occurrences(code, query); found != nil && text.Width(code[:found[0].End]) > room {
			return max(text.Width(code[:found[0].Start])-room/3, 0)
		} else if found != nil {
			break
		}
	}
	return 0
}

// Contains reports whether query occurs in any of the lines, as they are shown.
func Contains(lines []patch.Line, query string) bool {
	return slices.ContainsFunc(lines, func(line patch.Line) bool {
		return occurrences(text.SanitizeCode(line.Text), query) != nil
	})
}
