package overlay

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"task-delta/overlay/text"
	"task-delta/overlay/theme"
)

// detailView is what the detail pane shows of a file.
type detailView int

const (
	diffView detailView = iota
	explanationView
	rationaleView
)

func (v detailView) title() string { return [...]string{"DIFF", "EXPLANATION", "RATIONAL"}[v] }

const (
	spinnerFrames   = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
	spinnerInterval = 80 * time.Millisecond
)

// analysisPane is a model's answer, or the wait for one.
type analysisPane struct {
	view    detailView
	answer  Answer
	err     error
	asking  slot
	started time.Time
	elapsed time.Duration
	// stream belongs to one request, whose goroutine writes it. Each turn of the spinner reads it.
	stream *atomic.Pointer[string]
}

// spinMsg carries the number of the request that it animates.
type spinMsg int

func (b *Browser) loadModel() tea.Cmd {
	analyst := b.options.Analyst
	if analyst == nil {
		return nil
	}
	return ask(b.ctx, &b.configuring, func(ctx context.Context) (string, error) {
		return dotted(analyst.Model(ctx)), nil
	}, func(configured string, _ error) tea.Cmd {
		b.configured = configured
		return nil
	})
}

func (b *Browser) showDiff() {
	b.analysis.asking.stop()
	b.analysis.view, b.analysis.answer, b.detail.proseTop = diffView, Answer{}, 0
}

func (b *Browser) analyse(view detailView, regenerate bool) tea.Cmd {
	a, analyst, change := &b.analysis, b.options.Analyst, b.files.change()
	switch {
	case view == diffView:
		b.tell("R regenerates an explanation: press E or W first.")
		return nil
	case analyst == nil:
		b.tell("Explanations are not available here.")
		return nil
	case view == a.view && a.err == nil && !regenerate:
		return nil
	}
	task := b.settledTask("explained")
	if task == nil || change == nil {
		return nil
	}
	b.showDiff()
	b.reveal(detailColumn)
	b.detail.selecting = false
	stream := new(atomic.Pointer[string])
	a.view, a.err, a.started, a.elapsed, a.stream = view, nil, time.Now(), 0, stream
	question := Question{TaskID: task.ID, Path: change.Path, Why: view == rationaleView, Regenerate: regenerate}
	request := ask(b.ctx, &a.asking, func(ctx context.Context) (Answer, error) {
		return analyst.Analyse(ctx, question, func(soFar string) { stream.Store(&soFar) })
	}, func(answer Answer, err error) tea.Cmd {
		a.answer, a.err = answer, err
		return nil
	})
	return tea.Batch(request, b.spin(spinMsg(a.asking.number)))
}

// settledTask returns the selected task, or says why nothing can be done to it.
func (b *Browser) settledTask(done string) *Task {
	switch task := b.history.task(); {
	case task == nil:
		b.tell("Select a task: only a task can be " + done + ".")
	case task.Running && b.options.OneSession:
		b.tell("This task can be " + done + " once it has settled.")
	case task.Running:
		b.report(b.theme.Warning, "RUNNING", "This task can be "+done+" once it has settled. If it is over, run: task-delta settle --session "+task.Session)
	default:
		return task
	}
	return nil
}

func (b *Browser) spin(request spinMsg) tea.Cmd {
	a := &b.analysis
	if int(request) != a.asking.number {
		return nil
	}
	a.elapsed = time.Since(a.started)
	if soFar := a.stream.Load(); soFar != nil {
		a.answer.Text = *soFar
	}
	return tea.Tick(spinnerInterval, func(time.Time) tea.Msg { return request })
}

func (b *Browser) producedBy() theme.Line {
	answer := b.analysis.answer
	if answer.Model == "" {
		return nil
	}
	const label = "Produced by "
	room := (b.width-text.Width(b.analysis.view.title()))/2 - 7 - len(label)
	return theme.Line{b.theme.Muted.Span(label), b.theme.Text.Span(text.ClipLeft(dotted(answer.Model, answer.Effort), max(room, 8)))}
}

func (b *Browser) analysisLines(width int) []theme.Line {
	t, a := &b.theme, &b.analysis
	lines := []theme.Line{nil}
	switch {
	case a.asking.busy():
		frames := []rune(spinnerFrames)
		frame := frames[int(a.elapsed/spinnerInterval)%len(frames)]
		lines = append(lines, theme.Line{
			t.Accent.Span(string(frame)), t.Text.Span(" Working... "), t.Muted.Span(fmt.Sprintf("%ds", int(a.elapsed.Seconds()))),
		}, nil)
	case a.err != nil:
		lines = append(lines, paragraph(t.Removed, a.err.Error(), width)...)
		return append(lines, paragraph(t.Muted, "\nR tries again, and D shows the diff.", width)...)
	case a.answer.CutOff:
		lines = append(lines, paragraph(t.Warning, "This answer was cut off. R asks again.\n", width)...)
	}
	return append(lines, markdown(t, a.answer.Text, width)...)
}

// markdown lays out headings and items, which is all the structure that an answer has.
func markdown(t *theme.Theme, source string, width int) []theme.Line {
	var lines []theme.Line
	for line := range strings.SplitSeq(text.SanitizeLines(strings.TrimSpace(source)), "\n") {
		if heading, ok := strings.CutPrefix(line, "## "); ok {
			lines = append(lines, paragraph(t.Focus+theme.Bold, heading, width)...)
		} else if item, ok := strings.CutPrefix(line, "- "); ok {
			bullet := t.Accent.Span("• ")
			for _, wrapped := range paragraph(t.Text, item, width-2) {
				lines, bullet = append(lines, append(theme.Line{bullet}, wrapped...)), theme.Span{Text: "  "}
			}
		} else {
			lines = append(lines, paragraph(t.Text, line, width)...)
		}
	}
	return lines
}
