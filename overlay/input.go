package overlay

import (
	"cmp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/rivo/uniseg"

	"task-delta/overlay/text"
	"task-delta/overlay/theme"
)

// input is a line of text being typed. The one in Bubbles would search PATH for a clipboard program at every start.
type input struct {
	label string
	// typed holds whole characters, so that the cursor never parts a letter from its accent.
	typed []string
	at    int
}

func newInput(label, value string) *input {
	typed := characters(value)
	return &input{label, typed, len(typed)}
}

func characters(s string) (list []string) {
	for clusters := uniseg.NewGraphemes(s); clusters.Next(); {
		list = append(list, clusters.Str())
	}
	return list
}

func (in *input) between(from, to int) string { return strings.Join(in.typed[from:to], "") }

func (in *input) press(key tea.KeyMsg) {
	left, right := max(in.at-1, 0), min(in.at+1, len(in.typed))
	if (key.Type == tea.KeyRunes || key.Type == tea.KeySpace) && !key.Alt {
		added := strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ", "\t", " ").Replace(string(key.Runes))
		after := len(in.typed) - in.at
		in.typed = characters(in.between(0, in.at) + added + in.between(in.at, len(in.typed)))
		in.at = max(len(in.typed)-after, 0)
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
		before := strings.TrimRight(in.between(0, in.at), " ")
		in.cut(len(characters(before[:strings.LastIndexByte(before, ' ')+1])), in.at)
	}
}

func (in *input) cut(from, to int) { in.typed, in.at = slices.Delete(in.typed, from, to), from }

func (in *input) value() string { return strings.TrimSpace(in.between(0, len(in.typed))) }

func (in *input) view(t *theme.Theme, width int) theme.Line {
	label, next := text.Clip(in.label+": ", width/2), min(in.at+1, len(in.typed))
	return theme.Line{
		t.Focus.Span(label),
		t.Text.Span(text.ClipLeft(text.Sanitize(in.between(0, in.at)), width-text.Width(label)-3)),
		theme.Reverse.Span(text.Sanitize(cmp.Or(in.between(in.at, next), " "))),
		t.Text.Span(text.Sanitize(in.between(next, len(in.typed)))),
	}
}
