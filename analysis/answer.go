package analysis

import (
	"slices"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize/english"

	"task-delta/settings"
)

// Answer is a model's reply, checked and sorted. Its text is not trusted, and not sanitised.
type Answer struct {
	Sections []Section `json:"sections"`
	// Unstructured says that the reply did not fit its form. The only section then holds all of it.
	Unstructured bool `json:"unstructured,omitempty"`
	// CutOff marks the start of an answer that did not end.
	CutOff bool `json:"cut_off,omitempty"`
	// Notes are our own remarks, such as how many secrets were masked.
	Notes  []string        `json:"notes,omitempty"`
	Model  string          `json:"model"`
	Effort settings.Effort `json:"effort,omitempty"`
}

// Section is one part of an answer. What a model writes before its first heading has no title.
type Section struct {
	Title string `json:"title"`
	Text  string `json:"text"`
}

// Key returns a file name for the answers of one model at one effort.
func (a Answer) Key() string { return digest(a.Model + "\x00" + string(a.Effort)) }

// Markdown returns the sections and notes as text in which "## " starts a heading and "- " an item.
func (a Answer) Markdown() string {
	var blocks []string
	for _, section := range a.Sections {
		// Only a real section may look like one.
		block := strings.ReplaceAll("\n"+section.Text, "\n## ", "\n ## ")[1:]
		if section.Title != "" {
			block = "## " + section.Title + "\n" + block
		}
		blocks = append(blocks, block)
	}
	for _, note := range a.Notes {
		blocks = append(blocks, "Note: "+note)
	}
	return strings.Join(blocks, "\n\n")
}

const noPrompt = "No prompt was stored with this task, so this rests on the changes alone."

// answer validates a reply to the given input.
func (q Question) answer(reply, input string, cutOff bool) Answer {
	draft := q.Kind.read(reply)
	intentUnknown := q.Kind == Rationale && !q.hasPrompt()
	if intentUnknown {
		draft.bodies[0] = noPrompt
	}
	answer := Answer{Sections: draft.sections(), CutOff: cutOff}
	var missing []string
	for _, heading := range q.asked() {
		if !slices.ContainsFunc(answer.Sections, func(s Section) bool { return s.Title == heading.title }) {
			missing = append(missing, `"`+heading.title+`"`)
		}
	}
	if len(missing) == len(q.asked()) || len(missing) > 0 && !cutOff {
		answer.Sections, answer.Unstructured = []Section{{"Unstructured reply", draft.whole}}, true
		answer.Notes = []string{"The reply has nothing under " + english.WordSeries(missing, "or") + ", so it is shown as it came."}
		if intentUnknown {
			answer.Notes = append(answer.Notes, noPrompt)
		}
	}
	for i, section := range answer.Sections {
		answer.Sections[i].Text = markUnknownNames(section.Text, input)
	}
	return answer
}

const notFound = "not found in the diff"

// markUnknownNames marks the code that a reply quotes if it holds a name that the input does not.
func markUnknownNames(text, input string) string {
	var lines, inBlock []string
	closeBlock := func() {
		const mostNamed = 8
		if len(inBlock) > mostNamed {
			inBlock = append(inBlock[:mostNamed], "and more")
		}
		if len(inBlock) > 0 {
			lines, inBlock = append(lines, "("+notFound+": "+strings.Join(inBlock, ", ")+")"), nil
		}
	}
	inCode := false
	for line := range strings.SplitSeq(text, "\n") {
		switch {
		case isFence(line):
			inCode, lines = !inCode, append(lines, line)
			closeBlock()
		case inCode:
			lines, inBlock = append(lines, line), appendUnknown(inBlock, line, input)
		default:
			lines = append(lines, markSpans(line, input))
		}
	}
	closeBlock()
	return strings.Join(lines, "\n")
}

// markSpans follows Markdown: a span ends at the next run of as many backticks as began it.
func markSpans(line, input string) string {
	var marked strings.Builder
	for {
		start := strings.IndexByte(line, '`')
		if start < 0 {
			return marked.String() + line
		}
		after := strings.TrimLeft(line[start:], "`")
		ticks := line[start : len(line)-len(after)]
		code, rest, closed := strings.Cut(after, ticks)
		if !closed {
			rest = after
		}
		marked.WriteString(line[:len(line)-len(rest)])
		if closed && len(appendUnknown(nil, code, input)) > 0 {
			marked.WriteString(" (" + notFound + ")")
		}
		line = rest
	}
}

func appendUnknown(unknown []string, code, input string) []string {
	for name := range strings.FieldsFuncSeq(code, func(r rune) bool { return r != '_' && notInWord(r) }) {
		if !unicode.IsDigit(rune(name[0])) && !slices.Contains(unknown, name) && !strings.Contains(input, name) {
			unknown = append(unknown, name)
		}
	}
	return unknown
}
