package host

import (
	"strings"
	"time"

	"task-delta/internal/history"
)

// kind says what an event means for a task.
type kind int

const (
	ignored kind = iota
	// prompted is a prompt from the user, whether or not the agent was idle.
	prompted
	// resumed is the agent waking itself because background work has finished.
	resumed
	callBegan
	callEnded
	// batchEnded says that none of the sender's calls is running, not even those that were refused.
	batchEnded
	subagentBegan
	subagentEnded
	finished
	// aborted is an interrupt or an error that ends the turn.
	aborted
	sessionEnded
)

// resumedPrompt stands for the prompt of a task that the agent began by itself.
const resumedPrompt = "(background work finished)"

// event is a payload with all that is particular to an agent taken out.
type event struct {
	kind    kind
	session string
	dir     string
	// turn is equal in events that the agent counts as one piece of work. Some agents have none.
	turn string
	// subagent is set when the event comes from one.
	subagent string
	prompt   string
	// steers is set when a prompt sent during a turn is sure to join that turn.
	steers bool
	// busy is set when sub-agents go on working after the agent has finished.
	busy bool
	// call has its path as the agent gave it, and no ID if the agent gives none.
	call history.Call
	// lingers is set when the call's work may go on after its end event, until the next event.
	lingers bool
	// unseen is set when the agent would not show the reply in the user's conversation.
	unseen bool
	// limit is how long the agent waits for the reply.
	limit time.Duration
}

// toolKind says what a tool can do to the working tree.
type toolKind int

const (
	// changesAnything is what must be assumed of a tool that is not known.
	changesAnything toolKind = iota
	changesOneFile
	// changesNothing also covers tools that wait for the user or for a sub-agent: what changes
	// in that time is not their doing.
	changesNothing
)

// toolInput holds the arguments that describe a call, under each name that agents give them.
// Any tool may use these names for something else, so they need not be strings.
type toolInput map[string]any

func (input toolInput) text(names ...string) string {
	for _, name := range names {
		if value, ok := input[name].(string); ok {
			return value
		}
	}
	return ""
}

// withCall describes a call in the event, or drops the event if the call can change no file.
func (e event) withCall(id, tool string, effect toolKind, input toolInput) event {
	e.call = history.Call{ID: id, Tool: tool}
	switch effect {
	case changesNothing:
		e.kind = ignored
	case changesOneFile:
		e.call.Path = input.text("file_path", "filePath", "notebook_path")
	case changesAnything:
		e.call.Label = label(input.text("command", "patchText"))
	}
	return e
}

// label returns the first line of a command, or of a patch the line that names its first file.
func label(command string) string {
	const longest = 200
	command = strings.TrimPrefix(strings.TrimSpace(command), "*** Begin Patch\n*** ")
	line, _, _ := strings.Cut(command, "\n")
	return strings.ToValidUTF8(line[:min(len(line), longest)], "")
}
