package pi

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"task-delta/internal/report"
	"task-delta/overlay/diffview"
	"task-delta/overlay/text"
	"task-delta/overlay/theme"
)

const previewChanges, previewLines = 3, 8

// Besides the entries, these are drawn.
const (
	viewCodemode = "codemode"
	viewMoved    = "moved"
)

// view asks for the lines of something in Pi's transcript.
type view struct {
	Kind string          `json:"kind"`
	Data json.RawMessage `json:"data"`
	// Call names a script, which has no Data while it runs.
	Call      string      `json:"call"`
	Expanded  bool        `json:"expanded"`
	ExpandKey string      `json:"expandKey"`
	Width     int         `json:"width"`
	Theme     theme.Theme `json:"theme"`
}

func (s *session) draw(_ context.Context, v view) (any, error) {
	if v.Data == nil {
		v.Data = s.liveChanges(v.Call)
	}
	switch v.Kind {
	case summaryEntry:
		return drawData(v, v.summary)
	case viewMoved:
		return drawData(v, v.moved)
	case changesEntry:
		return drawData(v, v.labelledChanges)
	case viewCodemode:
		return drawData(v, func(script scriptChanges) []string {
			if len(script.Changes) == 0 {
				return nil
			}
			return append([]string{""}, v.changes(script, "")...)
		})
	}
	return nil, fmt.Errorf("cannot draw %q", v.Kind)
}

func drawData[Data any](v view, draw func(Data) []string) ([]string, error) {
	var data Data
	if err := json.Unmarshal(v.Data, &data); err != nil {
		return nil, err
	}
	return draw(data), nil
}

func (v view) wrap(spans ...theme.Span) (lines []string) {
	for _, row := range theme.Line(spans).Split(max(v.Width, 2)) {
		lines = append(lines, row.String())
	}
	return lines
}

func (v view) summary(data summary) []string {
	var line theme.Line
	style := v.Theme.Text
	for word := range strings.FieldsSeq(text.Sanitize(data.Text)) {
		switch count := strings.TrimPrefix(word, "~"); {
		case strings.HasPrefix(count, "+"):
			style = v.Theme.Added
		case strings.HasPrefix(count, "-"):
			style = v.Theme.Removed
		case word == "(F6":
			style = v.Theme.Muted
		case style == v.Theme.Removed:
			style = v.Theme.Warning
		}
		line = append(line, style.Span(" "+word))
	}
	return v.wrap(line...)
}

func (v view) counts(insertions, deletions int) []theme.Span {
	return []theme.Span{v.Theme.Added.Span(fmt.Sprintf("+%d", insertions)), v.Theme.Removed.Span(fmt.Sprintf(" -%d", deletions))}
}

func (v view) labelledChanges(script scriptChanges) []string {
	return v.changes(script, " in codemode call "+text.Sanitize(script.Call))
}

func (v view) changes(script scriptChanges, label string) []string {
	total := len(script.Changes) + script.Unlisted
	lines := v.wrap((theme.Bold + v.Theme.Text).Span(fmt.Sprintf("File changes (%d)", total)), v.Theme.Muted.Span(label))
	shown, limit := script.Changes, 0
	if !v.Expanded {
		shown, limit = shown[:min(len(shown), previewChanges)], previewLines
	}
	hint := text.Sanitize(cmp.Or(v.ExpandKey, "ctrl+o")) + " to expand"
	for _, change := range shown {
		heading := theme.Line{
			v.Theme.Accent.Span(text.Sanitize(change.Path)),
			v.Theme.Muted.Span(text.Sanitize(" [" + strings.Join(append([]string{change.Tool}, change.Marks...), " · ") + "] ")),
		}
		if change.Insertions+change.Deletions > 0 {
			heading = append(heading, v.counts(change.Insertions, change.Deletions)...)
		}
		diff, more := diffview.Lines(change.Path, change.patch(), v.Theme, v.Width, limit)
		lines = append(append(append(lines, ""), v.wrap(heading...)...), diff...)
		if more > 0 {
			lines = append(lines, v.more(more, "line", hint)...)
		}
		if change.Notice != "" {
			lines = append(lines, v.wrap(v.Theme.Warning.Span(text.Sanitize(change.Notice)))...)
		}
	}
	if v.Expanded {
		hint = "F6 for details"
	}
	if total > len(shown) {
		lines = append(append(lines, ""), v.more(total-len(shown), "change", hint)...)
	}
	return lines
}

func (v view) more(count int, noun, hint string) []string {
	return v.wrap(v.Theme.Muted.Span(fmt.Sprintf("… (%s, %s)", report.Quantity(count, "more "+noun), hint)))
}
