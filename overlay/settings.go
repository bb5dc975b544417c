package overlay

import (
	"cmp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"task-delta/overlay/text"
	"task-delta/overlay/theme"
)

// Choice is a value of a setting. Its label defaults to the value.
type Choice struct{ Value, Label string }

func (c Choice) label() string { return text.Sanitize(cmp.Or(c.Label, c.Value)) }

// SettingsForm is what the settings screen offers.
type SettingsForm struct {
	Models, Efforts []Choice
	// Model and Effort are the values now in force.
	Model, Effort string
	// AnyModel lets the user type a model that is not in the list.
	AnyModel bool
	// Note is shown under the settings.
	Note string
	// Save stores the choices. If it fails, the screen stays open and says why.
	Save func(model, effort string) error
}

// Settings is the screen that chooses the model and effort of explanations.
type Settings struct {
	*surface
	form   SettingsForm
	fields [2]field
	at     int
	// filter is set while a field's list of choices is open.
	filter  *input
	choice  cursor
	problem string
	saving  bool
}

type field struct {
	name, value string
	choices     []Choice
	free        bool
}

type savedMsg struct{ err error }

// NewSettings returns the settings screen.
func NewSettings(form SettingsForm) *Settings {
	s := &Settings{form: form, fields: [2]field{
		{"Model", form.Model, form.Models, form.AnyModel},
		{"Effort", form.Effort, form.Efforts, false},
	}}
	for i := range s.fields {
		if f := &s.fields[i]; f.index() < 0 {
			current := Choice{Value: f.value}
			if !f.free {
				current.Label = f.value + " (not available)"
			}
			f.choices = append(slices.Clone(f.choices), current)
		}
	}
	return s
}

func (f *field) index() int {
	return slices.IndexFunc(f.choices, func(c Choice) bool { return c.Value == f.value })
}

func (s *Settings) attach(to *surface) tea.Cmd {
	s.surface = to
	return s.update(resizedMsg{})
}

func (s *Settings) update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case savedMsg:
		if msg.err == nil {
			return tea.Quit
		}
		s.saving, s.problem = false, msg.err.Error()
	case resizedMsg:
		if s.filter != nil {
			s.choice.keep(len(s.matching()), s.page())
		}
	case tea.KeyMsg:
		switch {
		case s.saving:
		case msg.String() == "ctrl+c":
			return tea.Quit
		case s.filter != nil:
			s.pressInList(msg)
		default:
			return s.press(msg.String())
		}
	}
	return nil
}

func (s *Settings) press(key string) tea.Cmd {
	f := &s.fields[s.at]
	switch key {
	case "esc", "q":
		return tea.Quit
	case "up", "down", "j", "k", "tab", "shift+tab":
		s.at = 1 - s.at
	case "left", "h":
		f.value = f.choices[(f.index()+len(f.choices)-1)%len(f.choices)].Value
	case "right", "l", " ":
		f.value = f.choices[(f.index()+1)%len(f.choices)].Value
	case "enter":
		s.filter, s.choice = newInput(f.name, ""), cursor{at: f.index()}
		s.choice.keep(len(f.choices), s.page())
	case "s", "S":
		s.saving = true
		model, effort := s.fields[0].value, s.fields[1].value
		return func() tea.Msg { return savedMsg{s.form.Save(model, effort)} }
	}
	return nil
}

func (s *Settings) pressInList(key tea.KeyMsg) {
	choices := s.matching()
	switch by, moves := motion(key.String(), s.page()); {
	case key.Type == tea.KeyEsc:
		s.filter = nil
	case key.Type == tea.KeyEnter && len(choices) > 0:
		f, chosen := &s.fields[s.at], choices[s.choice.at]
		if f.value, s.filter = chosen.Value, nil; f.index() < 0 {
			f.choices = append(slices.Clone(f.choices), Choice{Value: chosen.Value})
		}
	case moves && key.Type != tea.KeyRunes:
		s.choice.move(by, len(choices), s.page())
	default:
		s.filter.press(key)
		s.choice = cursor{}
	}
}

// matching lists the choices that contain what was typed. In a free field that text comes first.
func (s *Settings) matching() []Choice {
	f, typed := s.fields[s.at], s.filter.value()
	var found []Choice
	if f.free && typed != "" {
		found = append(found, Choice{Value: typed})
	}
	for _, c := range f.choices {
		if strings.Contains(strings.ToLower(c.label()), strings.ToLower(typed)) && (len(found) == 0 || c.Value != found[0].Value) {
			found = append(found, c)
		}
	}
	return found
}

func (s *Settings) page() int { return clamp(s.height-5, 1, 12) }

func (s *Settings) view() []string {
	body, hints := s.viewFields(), []hint{{"↑↓", "select"}, {"←→", "change"}, {"Enter", "list"}, {"S", "save"}, {"Esc", "cancel"}}
	if s.filter != nil {
		body, hints = s.viewList(), []hint{{"↑↓", "select"}, {"Enter", "choose"}, {"Esc", "back"}}
	}
	lines := append([]string{s.top(s.brand(), "SETTINGS", nil)}, body[:min(len(body), s.height-4)]...)
	return append(lines, s.rule(), s.row(s.hints(s.inner(), hints...)), s.bottom())
}

func (s *Settings) viewFields() []string {
	t := &s.theme
	lines := []string{s.row(nil)}
	for i, f := range s.fields {
		line := theme.Line{t.Muted.Span(text.Fit(f.name, 9)), t.Text.Span("‹ " + f.choices[f.index()].label() + " ›")}
		lines = append(lines, s.between(s.selectable(line, s.width-2, i == s.at, true)))
	}
	notes := paragraph(t.Muted, strings.TrimSpace("Explanations (E) and rationales (W) use these.\n"+s.form.Note), s.inner())
	if s.problem != "" {
		notes = paragraph(t.Removed, "Not saved: "+s.problem, s.inner())
	}
	lines = append(lines, s.row(nil))
	for _, line := range notes {
		lines = append(lines, s.row(line))
	}
	return lines
}

func (s *Settings) viewList() []string {
	t, choices := &s.theme, s.matching()
	advice := "type to filter"
	if s.fields[s.at].free {
		advice = "type any name"
	}
	lines := []string{s.row(theme.Spread(s.filter.view(t, s.inner()), theme.Line{t.Muted.Span(advice)}, s.inner()))}
	for i := s.choice.top; i < min(len(choices), s.choice.top+s.page()); i++ {
		lines = append(lines, s.between(s.selectable(theme.Line{t.Text.Span(choices[i].label())}, s.width-2, i == s.choice.at, true)))
	}
	if len(choices) == 0 {
		lines = append(lines, s.row(theme.Line{t.Muted.Span("Nothing matches.")}))
	}
	return lines
}
