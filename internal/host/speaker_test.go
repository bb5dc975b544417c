package host

import (
	"encoding/json"
	"maps"
	"testing"

	"task-delta/internal/gittest"
)

func TestMain(m *testing.M) { gittest.Main(m) }

type object = map[string]any

// speaker writes payloads as one agent does.
type speaker struct {
	agent Agent
	// names are the agent's names for the events that it has.
	names                     map[kind]string
	write, shell, read, child string
	// userOnly is the key of a reply that the agent shows to the user and keeps from the model.
	userOnly string
	payload  func(name string, m moment) object
}

// moment is what a payload is about.
type moment struct {
	session, dir, turn, prompt, callID, tool string
	path, command                            string
}

func speakers() []speaker {
	commandHook := func(extra func(moment) object) func(string, moment) object {
		return func(name string, m moment) object {
			payload := object{"hook_event_name": name, "session_id": m.session, "cwd": m.dir, "prompt": m.prompt}
			if m.tool != "" {
				payload["tool_name"], payload["tool_input"] = m.tool, object{"file_path": m.path, "command": m.command}
			}
			maps.Copy(payload, extra(m))
			return payload
		}
	}
	return []speaker{{
		agent: claude(), userOnly: "systemMessage", write: "Write", shell: "Bash", read: "Read", child: "Agent",
		names: map[kind]string{
			prompted: "UserPromptSubmit", callBegan: "PreToolUse", callEnded: "PostToolUse", batchEnded: "PostToolBatch",
			finished: "Stop", aborted: "StopFailure", sessionEnded: "SessionEnd",
		},
		payload: commandHook(func(m moment) object { return object{"prompt_id": m.turn, "tool_use_id": m.callID} }),
	}, {
		agent: codex(), userOnly: "systemMessage", shell: "Bash", read: "view_image", child: "spawn_agent",
		names: map[kind]string{
			prompted: "UserPromptSubmit", callBegan: "PreToolUse", callEnded: "PostToolUse",
			finished: "Stop", aborted: "Interrupt", sessionEnded: "SessionEnd",
		},
		payload: commandHook(func(m moment) object { return object{"turn_id": m.turn, "tool_use_id": m.callID} }),
	}, {
		agent: gemini(), userOnly: "systemMessage", write: "write_file", shell: "run_shell_command", read: "read_file", child: "invoke_agent",
		names: map[kind]string{
			prompted: "BeforeAgent", callBegan: "BeforeTool", callEnded: "AfterTool",
			finished: "AfterAgent", sessionEnded: "SessionEnd",
		},
		payload: commandHook(func(moment) object { return nil }),
	}, {
		agent: opencode(), userOnly: "toast", write: "write", shell: "bash", read: "read", child: "task",
		names: map[kind]string{
			prompted: "chat.message", callBegan: "tool.execute.before", callEnded: "tool.execute.after",
			finished: "session.idle", aborted: "session.error", sessionEnded: "dispose",
		},
		payload: func(name string, m moment) object {
			return object{
				"type": name, "sessions": []string{m.session}, "directory": m.dir, "instance": m.turn,
				"parts": []object{{"type": "text", "text": m.prompt}},
				"tool":  m.tool, "callID": m.callID, "args": object{"filePath": m.path, "command": m.command},
			}
		},
	}}
}

func (s speaker) say(meaning kind, m moment) []byte { return encode(s.payload(s.names[meaning], m)) }

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

// forEachAgent runs a part of the contract that every adapter must keep.
func forEachAgent(t *testing.T, test func(*testing.T, speaker)) {
	for _, s := range speakers() {
		t.Run(s.agent.Name, func(t *testing.T) {
			t.Parallel()
			test(t, s)
		})
	}
}
