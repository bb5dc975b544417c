package pi

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"task-delta/internal/history"
)

// The entries that task-delta adds to a Pi session. The model sees none of them.
const (
	// startEntry is hidden. It comes before a task's first tool result, and so ties the results to the task.
	startEntry = "task-delta-start"
	// summaryEntry shows the compact line.
	summaryEntry = "task-delta"
	// undoEntry and redoEntry are hidden. They tell /tree where /undo-task and /redo-task were used.
	undoEntry, redoEntry = "task-delta-undo", "task-delta-redo"
	// changesEntry shows a codemode script's changes on PiG, which cannot draw them under the result.
	changesEntry = "task-delta-changes"

	entryVersion = 1
)

// summary is the data of a summary entry. The hidden entries have only its first two fields.
type summary struct {
	Version int    `json:"version"`
	Task    string `json:"task"`
	// Text is the line without colours.
	Text string `json:"text,omitempty"`
	// Anchor is the task's last entry. The next task may have begun before the summary is added.
	Anchor string `json:"anchor,omitempty"`
}

// entry is the little that is needed of a session entry.
type entry struct {
	ID     string `json:"id"`
	Parent string `json:"parent"`
	// Call and Time are set on a tool result.
	Call string          `json:"call"`
	Time time.Time       `json:"time"`
	Type string          `json:"type"`
	Data json.RawMessage `json:"data"`
}

func (e entry) summary() (data summary) {
	_ = json.Unmarshal(e.Data, &data) // Any other entry is of no task.
	return data
}

func (e entry) task() string { return e.summary().Task }

// conversation is a Pi session: a tree of entries, parents first.
type conversation []entry

func (s *session) appendEntry(kind string, data any) {
	s.pi.tell("append", object{"type": kind, "data": data})
}

// path returns the entries from the root to leaf.
func (c conversation) path(leaf string) []entry {
	var path []entry
	for _, e := range slices.Backward(c) {
		if e.ID == leaf {
			path, leaf = append(path, e), e.Parent
		}
	}
	slices.Reverse(path)
	return path
}

// leftBehind returns the summaries that the path to leaf lacks, though it holds the whole of their tasks.
// Choosing a task's last message in /tree does that, since the summary comes after that message.
func (c conversation) leftBehind(leaf string) (missing []summary) {
	onPath, shown := map[string]bool{}, map[string]bool{}
	for _, e := range c.path(leaf) {
		if onPath[e.ID] = true; e.Type == summaryEntry {
			shown[e.task()] = true
		}
	}
	for _, e := range c {
		if data := e.summary(); e.Type == summaryEntry && onPath[data.Anchor] && !shown[data.Task] {
			missing, shown[data.Task] = append(missing, data), true
		}
	}
	return missing
}

// leg is the part of one task that a journey through the tree crosses.
type leg struct {
	task string
	// results are the entries with the results of the model's own tool calls, in order.
	results []string
	back    bool
}

// resultOf returns the entry with the result of a step's call, or of the call that made it: Pi names
// a nested call "parent/1". Some providers repeat an ID in each turn, and then the time decides.
func (c conversation) resultOf(step history.Step) (id string) {
	for _, e := range c {
		if rest, ok := strings.CutPrefix(step.Call.ID, e.Call); ok && e.Call != "" && (rest == "" || rest[0] == '/') {
			if id = e.ID; !e.Time.Before(step.Started.Truncate(time.Millisecond)) {
				break
			}
		}
	}
	return id
}

// journey returns the legs between two leaves: back over what only the first has, newest first, and then forward.
func (c conversation) journey(from, to string) []leg {
	left, reached := c.standing(from), c.standing(to)
	back := legs(left, reached, true)
	slices.Reverse(back)
	return append(back, legs(reached, left, false)...)
}

// result is a tool result's entry, and the task that it belongs to.
type result struct{ entry, task string }

// standing returns the tool results whose changes the files hold at leaf.
func (c conversation) standing(leaf string) (results []result) {
	task, undone := "", map[string]bool{}
	for _, e := range c.path(leaf) {
		switch {
		case e.Type == startEntry:
			task = e.task()
		case e.Type == undoEntry, e.Type == redoEntry:
			undone[e.task()] = e.Type == undoEntry
		case e.Call != "" && task != "":
			results = append(results, result{e.ID, task})
		}
	}
	return slices.DeleteFunc(results, func(r result) bool { return undone[r.task] })
}

func legs(results, except []result, back bool) (found []leg) {
	shared := map[result]bool{}
	for _, r := range except {
		shared[r] = true
	}
	for _, r := range results {
		if shared[r] {
			continue
		}
		if len(found) == 0 || found[len(found)-1].task != r.task {
			found = append(found, leg{task: r.task, back: back})
		}
		last := &found[len(found)-1]
		last.results = append(last.results, r.entry)
	}
	return found
}

// summarized reports whether a task changed files, which it did if any branch has its summary.
func (c conversation) summarized(task string) bool {
	return slices.ContainsFunc(c, func(e entry) bool { return e.Type == summaryEntry && e.task() == task })
}
