package overlay

import (
	"fmt"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/dustin/go-humanize"

	"task-delta/overlay/text"
	"task-delta/overlay/theme"
	"task-delta/patch"
)

// Proposal is a change that an agent is about to make.
type Proposal struct {
	Tool, Path string
	// Patch takes the file as it is to the file as it would be. It may be binary or omitted.
	Patch            patch.Patch
	Created          bool
	OldSize, NewSize int64
	// Split starts with the two sides next to each other.
	Split bool

	// Goal and Now come from the agent's plan. Empty ones are not shown.
	Goal, Now string
	// Position counts this file from 1 among the Planned files, and Remaining lists those after it.
	Position, Planned int
	Remaining         []string
	Unplanned         bool
	// Notice is a warning, such as why the proposal is shown again.
	Notice string
}

// Verdict is the user's answer to a proposal.
type Verdict int

// Deny is the zero value, so a screen that is closed in any other way approves nothing.
const (
	Deny Verdict = iota
	Approve
	ApproveRest
	Steer
	Edit
)

// Decision is a verdict, with the user's words if it is Steer.
type Decision struct {
	Verdict Verdict
	Text    string
}

// quietPeriod must pass without a key before one can decide. The screen opens
// unasked, so the first keys were meant for whatever it covered.
const quietPeriod = 500 * time.Millisecond

// Gate is the screen on which the user decides on a proposal.
type Gate struct {
	*surface
	proposal Proposal
	diff     *diffPane
	split    bool
	steering *input
	armed    bool
	earlyKey int

	decided  bool
	decision Decision
}

// quietMsg says that the quiet period after so many early keys is over.
type quietMsg int

// NewGate returns the review screen for a proposal.
func NewGate(proposal Proposal) *Gate {
	split := proposal.Split && !proposal.Created
	return &Gate{proposal: proposal, split: split, diff: newDiffPane(proposal.Path, proposal.Patch, split)}
}

// Decision returns what the user decided. Call it after the screen has closed.
func (g *Gate) Decision() Decision { return g.decision }

func (g *Gate) attach(to *surface) tea.Cmd {
	g.surface = to
	g.diff.fit(g.split, g.inner(), g.page())
	return g.awaitQuiet()
}

func (g *Gate) awaitQuiet() tea.Cmd {
	keys := g.earlyKey
	return tea.Tick(quietPeriod, func(time.Time) tea.Msg { return quietMsg(keys) })
}

func (g *Gate) update(msg tea.Msg) tea.Cmd {
	defer func() { g.diff.fit(g.split, g.inner(), g.page()) }()
	switch msg := msg.(type) {
	case quietMsg:
		g.armed = g.armed || int(msg) == g.earlyKey
	case tea.MouseMsg:
		g.diff.scroll(wheel(msg)*rowsPerNotch, g.diff.rows.Len(), g.page())
	case tea.KeyMsg:
		switch _, moves := motion(msg.String(), 1); {
		case g.decided:
		case !g.armed && moves && msg.Type != tea.KeyRunes: // Reading on is not typing.
			return g.press(msg.String())
		case !g.armed:
			g.earlyKey++
			return g.awaitQuiet()
		case msg.String() == "ctrl+c":
			return g.decide(Decision{Verdict: Deny})
		case g.steering != nil:
			return g.pressSteering(msg)
		default:
			return g.press(msg.String())
		}
	}
	return nil
}

func (g *Gate) press(key string) tea.Cmd {
	switch key {
	case "a", "enter":
		return g.decide(Decision{Verdict: Approve})
	case "A":
		return g.decide(Decision{Verdict: ApproveRest})
	case "e", "E":
		return g.decide(Decision{Verdict: Edit})
	case "d", "D", "esc":
		return g.decide(Decision{Verdict: Deny})
	case "s", "S":
		g.steering = newInput("Tell the agent", "")
	case "v", "V", "tab":
		g.split = !g.split
	case "left", "right":
		g.diff.press("shift+"+key, g.page())
	default:
		g.diff.press(key, g.page())
	}
	return nil
}

func (g *Gate) pressSteering(key tea.KeyMsg) tea.Cmd {
	switch {
	case key.Type == tea.KeyEsc:
		g.steering = nil
	case key.Type != tea.KeyEnter:
		g.steering.press(key)
	case g.steering.value() != "":
		return g.decide(Decision{Steer, g.steering.value()})
	}
	return nil
}

func (g *Gate) decide(decision Decision) tea.Cmd {
	g.decided, g.decision = true, decision
	return tea.Quit
}

// page leaves room for the borders, two rules, the file's name, the plan and the keys.
func (g *Gate) page() int { return max(g.height-6-len(g.plan()), 1) }

func (g *Gate) plan() []theme.Line {
	t, p := &g.theme, g.proposal
	var lines []theme.Line
	if p.Notice != "" {
		lines = paragraph(t.Warning, "! "+p.Notice, g.inner())
	}
	if p.Unplanned {
		lines = append(lines, theme.Line{t.Warning.Span("! This file is not in the plan.")})
	}
	position := ""
	if p.Position > 0 {
		position = fmt.Sprintf("%d of %d", p.Position, p.Planned)
	}
	for _, entry := range [][2]string{
		{"Goal", p.Goal}, {"Now", p.Now}, {"File", position}, {"Files to review", strings.Join(p.Remaining, ", ")},
	} {
		if entry[1] != "" {
			lines = append(lines, theme.Line{t.Muted.Span(entry[0] + ": "), t.Text.Span(text.OneLine(entry[1]))})
		}
	}
	return lines[:clamp(g.height-minHeight, 0, len(lines))]
}

func (g *Gate) view() []string {
	t, p := &g.theme, g.proposal
	tool := text.Sanitize(p.Tool)
	if p.Created {
		tool += " · new"
	}
	facts := theme.Line{t.Muted.Span("[" + tool + "] ")}
	if !p.Patch.Binary {
		facts = append(facts, counts(t, p.Patch.Insertions, p.Patch.Deletions, false)...)
	}
	name := theme.Line{(t.Text + theme.Bold).Span(text.ClipLeft(text.Sanitize(p.Path), g.inner()-facts.Width()-1))}

	lines := []string{g.top(g.brand(), "REVIEW", theme.Line{t.Muted.Span(progress(g.diff.top, g.diff.rows.Len(), g.page()))})}
	for _, line := range append(g.plan(), theme.Spread(name, facts, g.inner())) {
		lines = append(lines, g.row(line))
	}
	lines = append(lines, g.rule())
	for _, row := range g.diff.view(t, g.width-2, g.page(), "", noMargin) {
		lines = append(lines, g.between(row))
	}
	if g.diff.rows.Len() == 0 {
		sizes := paragraph(t.Text, g.whyNoDiff(), g.inner())
		for _, line := range sizes[:min(len(sizes), g.page())] {
			lines = append(lines, g.row(line))
		}
	}
	return append(lines, g.rule(), g.row(g.footer()), g.bottom())
}

func (g *Gate) whyNoDiff() string {
	p := g.proposal
	sizes := humanize.IBytes(uint64(p.NewSize))
	if !p.Created {
		sizes = humanize.IBytes(uint64(p.OldSize)) + " → " + sizes
	}
	switch {
	case p.Patch.Binary:
		return "Binary content: " + sizes
	case p.Patch.Omitted != "":
		return "Diff omitted (" + p.Patch.Omitted + "): " + sizes
	default:
		return "No line changes: " + sizes
	}
}

func (g *Gate) footer() theme.Line {
	switch {
	case !g.armed:
		return theme.Line{g.theme.Muted.Span("Keys are ignored for a moment…")}
	case g.steering != nil:
		return g.steering.view(&g.theme, g.inner())
	}
	return g.hints(g.inner(), hint{"a", "approve"}, hint{"s", "steer"}, hint{"e", "edit"}, hint{"A", "approve the rest"},
		hint{"v", "split/inline"}, hint{"↑↓←→", "scroll"}, hint{"d", "deny"})
}
