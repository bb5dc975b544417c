package analysis

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// draft is a reply, or the start of one, sorted under the headings that it has.
type draft struct {
	whole string
	// lead is what comes before the first heading.
	lead     string
	headings []heading
	bodies   []string
}

func (k Kind) read(reply string) draft {
	headings := k.headings()
	lines := strings.Split(strings.ReplaceAll(strings.ToValidUTF8(reply, "\ufffd"), "\r\n", "\n"), "\n")
	lines = unwrap(slices.DeleteFunc(lines, isOurTag), headings)
	parts := make([][]string, len(headings)+1)
	current, inCode := 0, false
	for _, line := range lines {
		if isFence(line) {
			inCode = !inCode
		}
		if !inCode {
			// A short alias such as "Risk:" may well label a point in a section that has begun.
			if found, rest := matchHeading(line, headings); found >= 0 && (rest == "" || len(parts[found+1]) == 0) {
				current, line = found+1, rest
			}
			if line = tidy(line); current > 0 && headings[current-1].echoedBy(line) {
				line = ""
			}
		}
		parts[current] = append(parts[current], line)
	}
	d := draft{whole: paragraphs(lines), lead: paragraphs(slices.DeleteFunc(parts[0], isOpener)), headings: headings}
	for _, part := range parts[1:] {
		d.bodies = append(d.bodies, paragraphs(part))
	}
	return d
}

// isOurTag reports whether a line is a fence of the request, which small models copy.
func isOurTag(line string) bool {
	line = strings.Replace(strings.TrimSpace(line), "</", "<", 1)
	return len(line) == len("<"+tagPattern+">") && strings.HasPrefix(line, "<data-") && strings.HasSuffix(line, ">")
}

func isFence(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "```") && !strings.Contains(strings.TrimLeft(line, "`"), "`") || strings.HasPrefix(line, "~~~")
}

// unwrap removes a code fence around the whole answer: one that opens just before the first heading.
func unwrap(lines []string, headings []heading) []string {
	opening := slices.IndexFunc(lines, func(line string) bool { return isFence(line) || !isOpener(line) })
	if opening < 0 || !isFence(lines[opening]) {
		return lines
	}
	inner := lines[opening+1:]
	for _, line := range inner {
		if found, _ := matchHeading(line, headings); found >= 0 {
			break
		} else if isFence(line) || !isOpener(line) {
			return lines
		}
	}
	fences, last := 0, 0
	for i, line := range inner {
		if isFence(line) {
			fences, last = fences+1, i
		}
	}
	if fences%2 == 1 {
		return slices.Delete(inner, last, last+1)
	}
	return inner
}

// isOpener reports whether a line before the first heading only announces the answer.
func isOpener(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || strings.HasPrefix(line, "# ") || len(line) < 100 && !strings.Contains(line, ". ") &&
		slices.ContainsFunc([]string{"Sure", "Certainly", "Here"}, func(word string) bool { return strings.HasPrefix(line, word) })
}

// matchHeading returns the index of the heading that a line starts with, or -1, and the text after it.
func matchHeading(line string, headings []heading) (found int, rest string) {
	start := strings.IndexFunc(line, unicode.IsLetter)
	if start < 0 || strings.Contains(line[:start], "`") {
		return -1, ""
	}
	label := line[start:]
	if end := strings.IndexAny(label, ":：*(-–—"); end >= 0 {
		label, rest = label[:end], label[end:]
	}
	const longestLabel = 60
	if len(label) > longestLabel {
		return -1, ""
	}
	words := strings.ToLower(strings.Join(strings.FieldsFunc(label, notInWord), " "))
	found = slices.IndexFunc(headings, func(h heading) bool { return strings.EqualFold(h.title, words) || slices.Contains(h.aliases, words) })
	if found < 0 {
		return -1, ""
	}
	// Without a mark on either side, these are just the first words of a sentence.
	marked := strings.Contains(line[:start], "#") || strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, "：") || strings.HasPrefix(rest, "*")
	titleThenDash := strings.EqualFold(headings[found].title, words) && strings.HasSuffix(label, " ")
	if rest != "" && !marked && !titleThenDash {
		return -1, ""
	}
	return found, strings.TrimLeft(rest, ":：*_-–— \t")
}

// echoedBy reports whether a line only repeats what the request said to write.
func (h heading) echoedBy(line string) bool {
	const marks = `-*_(). "`
	return strings.EqualFold(strings.Trim(line, marks), strings.Trim(h.asks, marks))
}

// tidy gives every item the same bullet, and drops rules and the markup that a terminal would show as it is.
func tidy(line string) string {
	text := strings.TrimSpace(line)
	if strings.Trim(text, "-=*_#. ") == "" {
		return ""
	}
	indent := line[:len(line)-len(strings.TrimLeft(line, " "))]
	for _, bullet := range []string{"* ", "+ ", "• ", "- "} {
		if item, ok := strings.CutPrefix(text, bullet); ok {
			text = "- " + strings.TrimSpace(item)
			break
		}
	}
	if title := strings.TrimLeft(text, "#"); title != text && strings.HasPrefix(title, " ") {
		text = strings.TrimLeft(title, "# ")
	}
	spans := strings.Split(text, "`")
	if strings.Count(text, "**")%2 == 0 {
		for i := 0; i < len(spans); i += 2 {
			spans[i] = strings.ReplaceAll(spans[i], "**", "")
		}
	}
	return indent + strings.Join(spans, "`")
}

// paragraphs joins lines, with no blank one at either end or beside another.
func paragraphs(lines []string) string {
	lines = slices.CompactFunc(slices.Clone(lines), func(a, b string) bool { return a == "" && b == "" })
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// overlong allows an answer about twice its tokens. Text without headings gets more, as it may yet turn out to be reasoning.
func (d draft) overlong() bool {
	const maxSectionBytes = 6 << 10
	return len(d.whole) > MaxAnswerBytes || len(strings.Join(d.bodies, "")) > maxSectionBytes
}

func (d draft) sections() []Section {
	var sections []Section
	if d.lead != "" {
		sections = append(sections, Section{Text: d.lead})
	}
	for i, body := range d.bodies {
		if body != "" {
			sections = append(sections, Section{d.headings[i].title, body})
		}
	}
	return sections
}

func (d draft) preview(thoughtBytes int) string {
	if d.whole == "" && thoughtBytes > 0 {
		return fmt.Sprintf("Thinking (about %d tokens so far)", thoughtBytes/4+1)
	}
	return Answer{Sections: d.sections()}.Markdown()
}
