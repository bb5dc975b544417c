package analysis

import (
	"strings"
)

// transcript gathers a reply, and keeps out the reasoning that some servers leave in it between tags.
type transcript struct {
	text []byte
	// inside is set between the tags.
	inside bool
	// thought counts the bytes of reasoning.
	thought int
}

func thinkingTags() [][2]string {
	return [][2]string{
		{"<think>", "</think>"}, {"<thinking>", "</thinking>"}, {"<thought>", "</thought>"},
		{"<reasoning>", "</reasoning>"}, {"[think]", "[/think]"}, {"◁think▷", "◁/think▷"},
	}
}

const longestTag = len("◁/think▷") + 2

func (t *transcript) add(delta Delta) {
	if delta.Thinking {
		t.thought += len(delta.Text)
		return
	}
	t.text = append(t.text, delta.Text...)
	for t.dropThinking() {
		t.inside = false
	}
	if extra := len(t.text) - longestTag; t.inside && extra > 0 {
		t.text, t.thought = t.text[extra:], t.thought+extra
	}
}

// dropThinking removes the text up to a closing tag, and reports whether it found one.
// Tags count only where a model would put them, since an answer may well be about such tags.
func (t *transcript) dropThinking() bool {
	lower := asciiLower(t.text)
	for _, tags := range thinkingTags() {
		t.inside = t.inside || strings.HasPrefix(strings.TrimSpace(lower), tags[0])
	}
	for _, tags := range thinkingTags() {
		closing := tags[1]
		if !t.inside {
			// Some chat templates write the opening tag themselves.
			closing = "\n" + closing
		}
		if at := strings.Index("\n"+lower, closing); at >= 0 && (t.inside || !strings.Contains(lower[:at], tags[0])) {
			end := at - 1 + len(closing)
			t.text, t.thought = t.text[end:], t.thought+end
			return true
		}
	}
	return false
}

func (t *transcript) answer() string {
	if t.inside {
		return ""
	}
	return strings.TrimSpace(string(t.text))
}

// asciiLower keeps every byte in its place, which strings.ToLower does not.
func asciiLower(text []byte) string {
	lower := make([]byte, len(text))
	for i, c := range text {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		lower[i] = c
	}
	return string(lower)
}
