package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"task-delta/internal/history"
	"task-delta/overlay/text"
)

// Comment is a remark on some lines of a task's diff, or on a whole file if there are none.
type Comment struct {
	history.StoredPath
	Lines []Quoted `json:"lines,omitempty"`
	Text  string   `json:"text,omitempty"`
	// RejectedBy names the undo that took the change back, if one did.
	RejectedBy string `json:"rejected_by,omitempty"`
}

// Rejected reports whether the change was also undone.
func (c Comment) Rejected() bool { return c.RejectedBy != "" }

// Quoted is a line of a diff. An inserted line has no old number, and a removed line no new one.
type Quoted struct {
	Old  int    `json:"old,omitempty"`
	New  int    `json:"new,omitempty"`
	Text string `json:"text"`
}

// Marker returns the line's first character in a unified diff.
func (q Quoted) Marker() byte {
	switch {
	case q.Old == 0:
		return '+'
	case q.New == 0:
		return '-'
	default:
		return ' '
	}
}

// SamePlace reports whether two comments are on the same lines of one file.
func (c Comment) SamePlace(other Comment) bool {
	return c.String() == other.String() &&
		slices.EqualFunc(c.Lines, other.Lines, func(a, b Quoted) bool { return a.Old == b.Old && a.New == b.New })
}

// Put replaces any comment on the same lines. One that says and rejects nothing is removed.
func (n *Notes) Put(comment Comment) {
	n.Comments = slices.DeleteFunc(n.Comments, comment.SamePlace)
	if comment.Text != "" || comment.Rejected() {
		n.Comments = append(n.Comments, comment)
	}
}

// Limits on what a message quotes for one comment.
const (
	maxQuotedLines = 40
	maxQuotedWidth = 400
)

// Message returns all the comments as one sanitised message for the agent, in
// the order of files and lines. It is empty if there are none.
func (n *Notes) Message() string {
	if len(n.Comments) == 0 {
		return ""
	}
	comments := slices.SortedStableFunc(slices.Values(n.Comments), func(a, b Comment) int {
		return cmp.Or(strings.Compare(a.String(), b.String()), a.firstLine()-b.firstLine())
	})
	var message strings.Builder
	message.WriteString("I reviewed your changes. Line numbers are from the files as you left them.\n")
	for i, comment := range comments {
		fmt.Fprintf(&message, "\n%d. %s%s\n", i+1, text.Sanitize(comment.String()), comment.place())
		for _, line := range comment.Lines[:min(len(comment.Lines), maxQuotedLines)] {
			fmt.Fprintf(&message, "> %c%s\n", line.Marker(), text.Clip(text.SanitizeCode(strings.TrimSuffix(line.Text, "\r")), maxQuotedWidth))
		}
		if more := len(comment.Lines) - maxQuotedLines; more > 0 {
			fmt.Fprintf(&message, "> (and %d more)\n", more)
		}
		if comment.Rejected() {
			message.WriteString("Rejected: I have undone this change.\n")
		}
		if comment.Text != "" {
			message.WriteString(text.OneLine(comment.Text) + "\n")
		}
	}
	return message.String()
}

func (c Comment) firstLine() int {
	if len(c.Lines) == 0 {
		return 0
	}
	return cmp.Or(c.Lines[0].New, c.Lines[0].Old)
}

func (c Comment) place() string {
	span := func(number func(Quoted) int) string {
		first, last := 0, 0
		for _, line := range c.Lines {
			first, last = cmp.Or(first, number(line)), max(last, number(line))
		}
		switch first {
		case 0:
			return ""
		case last:
			return fmt.Sprint(":", first)
		default:
			return fmt.Sprint(":", first, "-", last)
		}
	}
	if place := span(func(q Quoted) int { return q.New }); place != "" || len(c.Lines) == 0 {
		return place
	}
	return span(func(q Quoted) int { return q.Old }) + " (removed; numbered as before your change)"
}
