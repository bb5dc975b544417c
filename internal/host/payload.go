package host

import (
	"encoding/json"
	"time"
)

// The time that a hook asks its agent to wait for it.
const (
	usualLimit = 30 * time.Second
	// leavingLimit is the most that Codex grants on an interrupt or on exit.
	leavingLimit = 3 * time.Second
)

// A subscription is an agent's name for an event, and what the event means.
type subscription struct {
	name  string
	kind  kind
	limit time.Duration
}

// hookPayload is what Claude Code, Codex and Gemini CLI all send to a command hook.
type hookPayload struct {
	Name     string          `json:"hook_event_name"`
	Session  string          `json:"session_id"`
	Dir      string          `json:"cwd"`
	Subagent string          `json:"agent_id"`
	Prompt   string          `json:"prompt"`
	CallID   string          `json:"tool_use_id"`
	Tool     string          `json:"tool_name"`
	Input    json.RawMessage `json:"tool_input"`
}

func (p hookPayload) event(subscriptions []subscription, effect toolKind) event {
	e := event{session: p.Session, dir: p.Dir, subagent: p.Subagent, prompt: p.Prompt}
	for _, s := range subscriptions {
		if s.name == p.Name {
			e.kind, e.limit = s.kind, s.limit
		}
	}
	if e.kind != callBegan && e.kind != callEnded {
		return e
	}
	var input toolInput
	// A tool that takes free text instead of an object just goes without a label.
	_ = json.Unmarshal(p.Input, &input)
	return e.withCall(p.CallID, p.Tool, effect, input)
}

// systemMessage is the one reply that all three show to the user and keep from the model.
func systemMessage(message string) any {
	return map[string]string{"systemMessage": message}
}
