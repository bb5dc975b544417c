package overlay

import (
	"strings"

	bubblecursor "github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"task-delta/overlay/text"
	"task-delta/overlay/theme"
)

// input is a line of text being typed.
type input struct {
	label  string
	editor textinput.Model
}

func newInput(label, value string) *input {
	editor := textinput.New()
	editor.KeyMap.Paste.SetEnabled(false) // It would start a clipboard program; the terminal's own paste works.
	editor.Cursor.SetMode(bubblecursor.CursorStatic)
	editor.SetValue(value)
	editor.Focus()
	return &input{label, editor}
}

func (in *input) press(key tea.KeyMsg) { in.editor, _ = in.editor.Update(key) }

func (in *input) value() string { return strings.TrimSpace(in.editor.Value()) }

// view is drawn here, not by the editor, so that it is sanitised and takes the host's theme.
func (in *input) view(t *theme.Theme, width int) theme.Line {
	typed, at := []rune(in.editor.Value()+" "), in.editor.Position()
	label := text.Clip(in.label+": ", width/2)
	return theme.Line{
		t.Focus.Span(label),
		t.Text.Span(text.ClipLeft(text.Sanitize(string(typed[:at])), width-text.Width(label)-3)),
		theme.Reverse.Span(text.Sanitize(string(typed[at]))),
		t.Text.Span(text.Sanitize(string(typed[at+1:]))),
	}
}
