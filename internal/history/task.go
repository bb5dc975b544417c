package history

import (
	"io/fs"
	"time"

	"task-delta/patch"
	"task-delta/snapshot"
	"task-delta/snapshot/store"
)

// Task is a task's summary: all that the log holds of it.
type Task struct {
	ID      string    `json:"id"`
	Session string    `json:"session"`
	Agent   string    `json:"agent,omitempty"`
	Started time.Time `json:"started"`
	// Settled is zero while the task runs.
	Settled time.Time `json:"settled,omitzero"`
	From    store.ID  `json:"from"`
	To      store.ID  `json:"to,omitzero"`

	FileCount   int  `json:"file_count"`
	Insertions  int  `json:"insertions"`
	Deletions   int  `json:"deletions"`
	Approximate bool `json:"approximate,omitempty"`

	HeadMoved   bool `json:"head_moved,omitempty"`
	Overlapping bool `json:"overlapping,omitempty"`
	Interrupted bool `json:"interrupted,omitempty"`

	// The rest is worked out when the log is read.
	Prompt       string `json:"-"`
	Undone       bool   `json:"-"`
	PartlyUndone bool   `json:"-"`
	// Expired is set once the task's content has been pruned.
	Expired bool `json:"-"`
}

// SessionID returns a session's ID as JSON keeps it, with each byte that is not UTF-8 replaced.
func SessionID(text string) string { return string([]rune(text)) }

// Running reports whether the task has yet to settle.
func (t Task) Running() bool { return t.Settled.IsZero() }

// Detail is what a task changed.
type Detail struct {
	// Files is the net change, sorted by path.
	Files     []patch.Change
	Uncovered []snapshot.Uncovered
	// Steps break the change down by tool call, in the order in which the calls began.
	Steps []Step
	// Upstream lists the files whose change came only from a move of HEAD.
	Upstream []string
	// FolderPerms holds the unusual permissions of the folders above Files.
	FolderPerms map[string]fs.FileMode
}

// Call is one use of a tool by an agent.
type Call struct {
	ID string `json:"id"`
	// Parent is the call that made this one, if any.
	Parent string `json:"parent,omitempty"`
	Tool   string `json:"tool"`
	// Label is a short description, such as the start of a shell command.
	Label string `json:"label,omitempty"`
	// Path is the only file that the tool can change, relative to the root. A shell call has none.
	Path string `json:"path,omitempty"`
}

// Step is what changed during one call, or between calls.
type Step struct {
	// Call is zero when the change was made while no call was running.
	Call    Call
	Started time.Time
	// Shared is set when other calls ran at the same time and may have made some of the change.
	Shared bool
	Files  []patch.Change
}

// Outside reports whether the change was made while none of the agent's calls was running.
func (s Step) Outside() bool { return s.Call == Call{} }
