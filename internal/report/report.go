// Package report prints a delta or the log as text, JSON, Markdown or a patch, and checks CI limits.
package report

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize/english"

	"task-delta/internal/history"
	"task-delta/patch"
	"task-delta/snapshot/store"
)

// Format is a kind of output. A pointer to it serves as a flag's value.
type Format string

// The formats. The zero Format is Text.
const (
	Text     Format = "text"
	JSON     Format = "json"
	Markdown Format = "markdown"
	Patch    Format = "patch"
)

// Set reads a format's name.
func (f *Format) Set(name string) error {
	switch format := Format(strings.ToLower(strings.TrimSpace(name))); format {
	case Text, JSON, Markdown, Patch:
		*f = format
		return nil
	default:
		return errors.New("use text, json, markdown or patch")
	}
}

func (f *Format) String() string { return string(*f) }

// Type names the value in a command's help.
func (*Format) Type() string { return "FORMAT" }

// Options say how to print.
type Options struct {
	Format Format
	// Columns is the terminal's width, and 0 when the output goes elsewhere.
	Columns int
	Color   bool
	// Steps breaks a task down by tool call.
	Steps bool
}

// Delta is all that a report shows. Only From, To and Files are needed.
type Delta struct {
	From, To store.ID
	history.Detail
	// Task is nil when two trees are compared.
	Task *history.Task
	// Unreviewed lists the files that changed without passing the review gate.
	Unreviewed []string
	// Exceeded is the result of [Limits.Check].
	Exceeded []string

	Overview *Explanation
	// Explanations are by path.
	Explanations map[string]*Explanation
}

// OfTask returns a task's delta.
func OfTask(task history.Task, detail history.Detail) Delta {
	return Delta{From: task.From, To: task.To, Detail: detail, Task: &task}
}

// Explanation is a model's account of a change. None of it is trusted.
type Explanation struct {
	Sections []Section `json:"sections,omitempty"`
	Model    string    `json:"model,omitempty"`
	Effort   string    `json:"effort,omitempty"`
	// Notes say what is missing or doubtful, such as why there are no sections.
	Notes []string `json:"notes,omitempty"`
}

// Section is one titled part of an explanation.
type Section struct {
	Title string `json:"title"`
	Text  string `json:"text"`
}

// Write prints a delta. Blobs are read only for Markdown and patches.
func Write(ctx context.Context, w io.Writer, blobs patch.Blobs, delta Delta, options Options) error {
	out := bufio.NewWriterSize(w, 64<<10)
	var err error
	switch options.Format {
	case JSON:
		err = writeJSON(out, deltaJSON(delta, options.Steps))
	case Markdown:
		err = writeMarkdown(ctx, out, blobs, delta, options.Steps)
	case Patch:
		err = writePatch(ctx, out, blobs, delta, options)
	default:
		newPrinter(out, options).delta(delta, options.Steps)
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

// Totals are the sums over some files.
type Totals struct {
	Files, Insertions, Deletions int
	Approximate                  bool
}

// Sum returns the totals of some changes.
func Sum(changes []patch.Change) Totals {
	totals := Totals{Files: len(changes)}
	for _, change := range changes {
		totals.Insertions += change.Insertions
		totals.Deletions += change.Deletions
		totals.Approximate = totals.Approximate || change.Approximate
	}
	return totals
}

// TotalsOf returns the totals that the log keeps of a task.
func TotalsOf(task history.Task) Totals {
	return Totals{task.FileCount, task.Insertions, task.Deletions, task.Approximate}
}

func (d Delta) totals() Totals {
	if d.Task != nil && d.Task.Expired {
		return TotalsOf(*d.Task)
	}
	return Sum(d.Files)
}

// String returns the compact line, such as "5 files changed +34 -329".
func (t Totals) String() string { return t.paint(palette{}) }

func (t Totals) paint(colors palette) string {
	return Quantity(t.Files, "file") + " changed " + t.counts(colors)
}

func (t Totals) counts(colors palette) string {
	counts := colors.Added.Paint(fmt.Sprint("+", t.Insertions)) + " " + colors.Removed.Paint(fmt.Sprint("-", t.Deletions))
	if t.Approximate {
		return counts + " (approximate)"
	}
	return counts
}

// Quantity returns a number with its noun, such as "1 file" or "3000 files".
func Quantity(n int, noun string) string { return fmt.Sprint(n, " ", english.PluralWord(n, noun, "")) }
