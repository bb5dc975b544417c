package host

import (
	_ "embed"
	"encoding/json"
	"path/filepath"
	"strconv"
	"strings"
)

//go:embed opencode.ts
var opencodePlugin string

func opencode() Agent {
	return Agent{
		Name: "opencode", Title: "OpenCode",
		NextStep: "Restart OpenCode if it is running.",
		decode:   decodeOpenCode,
		reply:    func(message string) any { return map[string]string{"toast": message} },
		userFolder: func() (string, error) {
			// OpenCode follows this convention on macOS and Windows too.
			config, err := inHome("XDG_CONFIG_HOME", ".config")
			return filepath.Join(config, "opencode"), err
		},
		projectFolder: ".opencode", file: "plugins/task-delta.ts",
		format: script(func(program string) []byte {
			quoted, _ := json.Marshal(program)
			return []byte(strings.Replace(opencodePlugin, strconv.Quote(programName), string(quoted), 1))
		}),
	}
}

// opencodePayload is what opencode.ts sends.
type opencodePayload struct {
	Type      string
	Directory string
	// Instance differs each time the plugin is loaded.
	Instance string
	// Sessions holds the event's session, then those above it.
	Sessions []string
	Parts    []struct {
		Type, Text         string
		Synthetic, Ignored bool
	}
	Tool   string
	CallID string
	Args   toolInput
}

func decodeOpenCode(data []byte) (event, error) {
	var payload opencodePayload
	if err := json.Unmarshal(data, &payload); err != nil {
		return event{}, err
	}
	// A running OpenCode ends every turn with an event, so only a restart can leave a task behind.
	e := event{dir: payload.Directory, turn: payload.Instance, steers: true, limit: usualLimit}
	if count := len(payload.Sessions); count > 0 {
		e.session = payload.Sessions[count-1]
		if count > 1 {
			e.subagent = payload.Sessions[0]
		}
	}
	switch payload.Type {
	case "chat.message":
		e.kind, e.prompt = payload.message()
		if e.subagent != "" && e.kind != ignored {
			e.kind = subagentBegan
		}
	case "tool.execute.before":
		e.kind = callBegan
		e = e.withCall(payload.CallID, payload.Tool, opencodeTool(payload.Tool), payload.Args)
	case "tool.execute.after", "tool.error":
		e.kind = callEnded
		e = e.withCall(payload.CallID, payload.Tool, opencodeTool(payload.Tool), payload.Args)
	case "session.idle":
		e.kind = finished
		if e.subagent != "" {
			e.kind = subagentEnded
		}
	case "session.error":
		e.kind = aborted
	case "dispose":
		e.kind, e.limit = sessionEnded, leavingLimit
	}
	return e, nil
}

// message tells what the user typed from what OpenCode and other plugins put into the conversation.
func (p opencodePayload) message() (kind, string) {
	meaning := ignored
	var typed []string
	for _, part := range p.Parts {
		switch {
		case part.Ignored:
		case part.Synthetic:
			if meaning == ignored {
				meaning = resumed
			}
		default:
			meaning = prompted
			if part.Type == "text" {
				typed = append(typed, part.Text)
			}
		}
	}
	if meaning == resumed {
		return resumed, resumedPrompt
	}
	return meaning, strings.Join(typed, "\n")
}

func opencodeTool(name string) toolKind {
	switch name {
	case "write", "edit":
		return changesOneFile
	case "read", "glob", "grep", "list", "lsp", "webfetch", "websearch", "skill", "todowrite", "question", "task":
		return changesNothing
	}
	return changesAnything
}
