package overlay

import (
	"context"
	"time"

	"task-delta/patch"
	"task-delta/snapshot"
)

// Options connect a [Browser] to a history. Only History is required; the keys
// of a part that is missing say so. The parts are called from several goroutines.
type Options struct {
	History  History
	Analyst  Analyst
	Undoer   Undoer
	Reviewer Reviewer
	// Edit opens a file in the user's editor, and returns when the editor does.
	Edit func(path string, line int) error
	// OneSession says that all the tasks belong together, whatever their Session.
	OneSession bool
}

// History supplies tasks and their changes.
type History interface {
	// Tasks lists the newest tasks, newest first: those of one session, or all if it is empty.
	Tasks(ctx context.Context, session string, limit int) ([]Task, error)
	// Detail returns what a task changed, or has changed so far. With an error, it may return a part.
	Detail(ctx context.Context, task Task) (Detail, error)
	// FirstFiles may return the start of a settled task's files, to show until its Detail is read.
	FirstFiles(ctx context.Context, taskID string, most int) []patch.Change
	// Total returns the net change of several settled tasks, given newest first.
	Total(ctx context.Context, taskIDs []string) ([]patch.Change, error)
	// Patch returns one change with so many lines of context.
	Patch(ctx context.Context, change patch.Change, context int) (patch.Patch, error)
}

// Task is a row of the history.
type Task struct {
	ID, Session, Agent, Prompt string
	Started                    time.Time

	Files, Insertions, Deletions int
	Approximate                  bool
	// Reviewed is how many of the files are marked as reviewed.
	Reviewed int

	Running, Undone, PartlyUndone, Interrupted, Overlapping, HeadMoved, Expired bool
}

// Detail is what a task changed, and what has been said about it.
type Detail struct {
	Files     []patch.Change
	Uncovered []snapshot.Uncovered
	Steps     []Step
	// Upstream lists the files whose change came from a move of HEAD.
	Upstream []string
	// Ungated lists the files that changed without passing the review gate while it was on.
	Ungated []string
	// Planned lists the files in the agent's plan.
	Planned []string
	// Undone lists the files of a partly undone task that have been taken back in full.
	Undone []string

	Reviewed []string
	Comments []Comment
}

// Step is what changed during one tool call, or outside all calls.
type Step struct {
	Tool, Label     string
	Shared, Outside bool
	Files           []patch.Change
}

// Analyst explains changes.
type Analyst interface {
	// Model returns the model and effort that a new request would use.
	Model(ctx context.Context) (model, effort string)
	// Analyse returns the newest stored answer, or asks the model for one. While
	// it does, it passes progress all the text so far.
	Analyse(ctx context.Context, question Question, progress func(soFar string)) (Answer, error)
}

// Question asks what changed in a file, or why.
type Question struct {
	TaskID, Path    string
	Why, Regenerate bool
}

// Answer is a model's text, in which "## " starts a heading and "- " an item.
type Answer struct {
	Text, Model, Effort string
	CutOff              bool
}

// Undoer works out how to take changes back.
type Undoer interface {
	PlanUndo(ctx context.Context, target Target) (UndoPlan, error)
	// PlanRedo takes back the newest undo of a task, or of any task if the ID is empty.
	PlanRedo(ctx context.Context, taskID string) (UndoPlan, error)
	// CheckInterrupted returns an error if an undo was killed half-way.
	CheckInterrupted(ctx context.Context) error
}

// Target is a task, some of its files, or one hunk of one file.
type Target struct {
	TaskID string
	Paths  []string
	Hunk   *patch.Hunk
}

// UndoPlan is what an undo or redo would do.
type UndoPlan struct {
	Title string
	Files []UndoFile
	Notes []string
	// Refusal says why the plan is applied only if forced, and Forcing what that would do.
	Refusal, Forcing string
	// Apply carries the plan out, and says what it did.
	Apply func(ctx context.Context, force bool) (string, error)
}

// UndoFile is what would happen to one file. Its Patch may be empty.
type UndoFile struct {
	Path, Action string
	// Conflict says why later work is in the way, and Note what the patch cannot show.
	Conflict, Note string
	Patch          patch.Patch
}

// Reviewer keeps the user's review of settled tasks.
type Reviewer interface {
	Mark(ctx context.Context, taskID string, paths []string, reviewed bool) error
	// Comment replaces any comment on the same lines. One with no text that rejects nothing is removed.
	Comment(ctx context.Context, taskID string, comment Comment) error
	// Send hands on a task's comments as one message.
	Send(ctx context.Context, taskID string) (Sent, error)
}

// Comment is a remark on some lines, or on a whole file if there are none.
type Comment struct {
	Path  string
	Lines []patch.Line
	Text  string
	// Rejected says that the change was also undone.
	Rejected bool
}

// Sent says where a message went.
type Sent struct {
	Notice string
	// Close closes the overlay, because the message now waits behind it.
	Close bool
}
