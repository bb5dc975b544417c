package overlay

import (
	"slices"
	"strings"
	"unicode"

	tea "github.com/charmbracelet/bubbletea"

	"task-delta/overlay/text"
	"task-delta/overlay/theme"
)

// input is a line of text being typed. The one in Bubbles would search PATH for a clipboard program at every start.
type input struct {
	label string
	typed []rune
	at    int
}

func newInput(label, value string) *input {
	typed := []rune(value)
	return &input{label, typed, len(typed)}
}

func (in *input) press(key tea.KeyMsg) {
	left, right := max(in.at-1, 0), min(in.at+1, len(in.typed))
	if (key.Type == tea.KeyRunes || key.Type == tea.KeySpace) && !key.Alt {
		added := []rune(strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ", "\t", " ").Replace(string(key.Runes)))
		in.typed, in.at = slices.Insert(in.typed, in.at, added...), in.at+len(added)
		return
	}
	switch key.String() {
	case "left", "ctrl+b":
		in.at = left
	case "right", "ctrl+f":
		in.at = right
	case "home", "ctrl+a":
		in.at = 0
	case "end", "ctrl+e":
		in.at = len(in.typed)
	case "backspace", "ctrl+h":
		in.cut(left, in.at)
	case "delete", "ctrl+d":
		in.cut(in.at, right)
	case "ctrl+u":
		in.cut(0, in.at)
	case "ctrl+k":
		in.cut(in.at, len(in.typed))
	case "ctrl+w", "alt+backspace":
		before := strings.TrimRightFunc(string(in.typed[:in.at]), unicode.IsSpace)
		in.cut(len([]rune(before[:strings.LastIndexByte(before, ' ')+1])), in.at)
	}
}

func (in *input) cut(from, to int) { in.typed, in.at = slices.Delete(in.typed, from, to), from }

func (in *input) value() string { return strings.TrimSpace(string(in.typed)) }

func (in *input) view(t *theme.Theme, width int) theme.Line {
	typed, label := append(slices.Clone(in.typed), ' '), text.Clip(in.label+": ", width/2)
	return theme.Line{
		t.Focus.Span(label),
		t.Text.Span(text.ClipLeft(text.Sanitize(string(typed[:in.at])), width-text.Width(label)-3)),
		theme.Reverse.Span(text.Sanitize(string(typed[in.at]))),
		t.Text.Span(text.Sanitize(string(typed[in.at+1:]))),
	}
}
