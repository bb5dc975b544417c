package overlay

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"task-delta/overlay/text"
	"task-delta/overlay/theme"
)

// pane is one of the three columns.
type pane int

const (
	historyColumn pane = iota
	filesColumn
	detailColumn
	paneCount
)

const pollInterval = time.Second

// Browser is the three-pane overlay: tasks, their files, and one file's diff or explanation.
type Browser struct {
	*surface
	options Options
	focus   pane
	zoomed  bool

	history  historyPane
	files    filesPane
	detail   detailPane
	analysis analysisPane
	saves    saveQueue

	// At most one of these is set, and it takes the keys.
	sheet  *sheet
	prompt *prompt
	// planning works out an undo and then applies it.
	planning     slot
	readingAhead slot

	// notice replaces the list of keys until the next key.
	notice theme.Line
	// configured is the model and effort that R would use.
	configured  string
	configuring slot
}

// prompt asks for a line of text in the footer.
type prompt struct {
	*input
	// changed, if set, follows each key, and gets the first value again on Escape.
	changed, accepted func(string) tea.Cmd
	first             string
}

type (
	pollMsg struct{}
	// outcomeMsg ends work of which only a failure is worth telling.
	outcomeMsg struct{ err error }
)

// NewBrowser returns the overlay. It opens on the newest task.
func NewBrowser(options Options) *Browser {
	options.History = &recentPatches{History: options.History}
	return &Browser{options: options}
}

func (b *Browser) attach(to *surface) tea.Cmd {
	b.surface = to
	return tea.Batch(b.update(pollMsg{}), b.checkInterrupted())
}

func (b *Browser) update(msg tea.Msg) tea.Cmd {
	defer b.fit()
	switch msg := msg.(type) {
	case replyMsg:
		return msg.deliver()
	case pollMsg:
		next := tea.Tick(pollInterval, func(time.Time) tea.Msg { return pollMsg{} })
		if b.history.loading.busy() {
			return next
		}
		return tea.Batch(b.loadTasks(), b.loadModel(), next)
	case refreshMsg:
		return b.loadTasks()
	case spinMsg:
		return b.spin(msg)
	case outcomeMsg:
		if msg.err != nil {
			b.complain(msg.err)
		}
	case tea.MouseMsg:
		return b.point(msg)
	case tea.KeyMsg:
		return b.press(msg)
	}
	return nil
}

// fit keeps every position valid after any message, be it a key, a reply or a new size.
func (b *Browser) fit() {
	b.history.keep(b.history.count(), b.tasksPerPage())
	b.files.keep(len(b.files.entries), b.bodyHeight())
	if diff := b.detail.diff; diff != nil {
		wasSplit := diff.split
		diff.fit(b.detail.split, b.detailWidth(), b.diffHeight())
		b.detail.selecting = b.detail.selecting && wasSplit == diff.split
	}
	b.layOutProse()
	if b.sheet != nil {
		b.sheet.layOut(b.surface, b.bodyHeight())
	}
}

func (b *Browser) tell(notice string) {
	b.notice = theme.Line{b.theme.Warning.Span(text.OneLine(notice))}
}

// complain shows an error in the footer, or on a sheet if the footer would cut it.
func (b *Browser) complain(err error) { b.report(b.theme.Removed, "ERROR", err.Error()) }

func (b *Browser) report(style theme.Style, title, message string) {
	b.notice = theme.Line{style.Span(text.OneLine(message))}
	if b.notice.Width() > b.inner() && b.prompt == nil {
		b.notice = nil
		b.sheet = &sheet{title: title, draw: func(s *surface) []theme.Line { return paragraph(style, message, s.inner()) }}
	}
}

func (b *Browser) askFor(label, first string, changed, accepted func(string) tea.Cmd) {
	b.prompt = &prompt{newInput(label, first), changed, accepted, first}
}

func (b *Browser) pressInPrompt(key tea.KeyMsg) tea.Cmd {
	p := b.prompt
	then, value := p.changed, p.first
	switch key.Type {
	case tea.KeyEsc:
		b.prompt = nil
	case tea.KeyEnter:
		b.prompt, then, value = nil, p.accepted, p.value()
	default:
		p.press(key)
		value = p.value()
	}
	if then == nil {
		return nil
	}
	return then(value)
}
