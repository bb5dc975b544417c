package host

import (
	"strings"
	"testing"
	"unicode/utf8"

	"task-delta/internal/history"
)

func decoded(t *testing.T, agent Agent, payload []byte) event {
	t.Helper()
	e, err := agent.decode(payload)
	if err != nil {
		t.Fatalf("decoding %s: %v", payload, err)
	}
	return e
}

func TestAdaptersKnowEachEvent(t *testing.T) {
	forEachAgent(t, func(t *testing.T, s speaker) {
		for meaning, name := range s.names {
			e := decoded(t, s.agent, s.say(meaning, moment{session: "s", dir: "/work", prompt: "fix it", tool: s.shell}))
			if e.kind != meaning || e.session != "s" || e.dir != "/work" || e.limit == 0 {
				t.Errorf("%s gave %+v", name, e)
			}
			if meaning == prompted && e.prompt != "fix it" {
				t.Errorf("the prompt is %q", e.prompt)
			}
		}
		if e := decoded(t, s.agent, encode(s.payload("SomethingNew", moment{session: "s"}))); e.kind != ignored {
			t.Errorf("an unknown event gave %+v", e)
		}
	})
}

func TestAdaptersDescribeCalls(t *testing.T) {
	forEachAgent(t, func(t *testing.T, s speaker) {
		call := func(tool string) event {
			return decoded(t, s.agent, s.say(callBegan, moment{tool: tool, path: "a.txt", command: "make\nmake test"}))
		}
		for _, tool := range []string{s.shell, "some_server_tool"} {
			if got, want := call(tool).call, (history.Call{Tool: tool, Label: "make"}); got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		}
		if s.write != "" && call(s.write).call.Path != "a.txt" {
			t.Errorf("a write gave %+v", call(s.write))
		}
		for _, tool := range []string{s.read, s.child} {
			if call(tool).kind != ignored {
				t.Errorf("%s costs a snapshot", tool)
			}
		}
	})
}

func TestWhatIsParticularToAnAgent(t *testing.T) {
	for name, test := range map[string]struct {
		agent   Agent
		payload string
		want    event
	}{
		"a failed call": {
			claude(), `{"hook_event_name":"PostToolUseFailure","tool_name":"Bash","tool_use_id":"c"}`,
			event{kind: callEnded, call: history.Call{ID: "c", Tool: "Bash"}},
		},
		"arguments of another type": {
			claude(), `{"hook_event_name":"PreToolUse","tool_name":"x","tool_input":{"command":["ls"]}}`,
			event{kind: callBegan, call: history.Call{Tool: "x"}},
		},
		"a notification": {
			claude(), `{"hook_event_name":"UserPromptSubmit","prompt":"<task-notification>\n..."}`,
			event{kind: resumed, prompt: resumedPrompt},
		},
		"a background sub-agent": {
			claude(), `{"hook_event_name":"Stop","background_tasks":[{"type":"subagent","status":"running"}]}`,
			event{kind: finished, busy: true},
		},
		"a background server": {
			claude(), `{"hook_event_name":"Stop","background_tasks":[{"type":"shell","status":"running"}]}`,
			event{kind: finished},
		},
		"a sub-agent's prompt": {
			codex(), `{"hook_event_name":"UserPromptSubmit","agent_id":"a"}`,
			event{kind: subagentBegan, subagent: "a", steers: true, unseen: true},
		},
		"a patch": {
			codex(), `{"hook_event_name":"PreToolUse","tool_name":"apply_patch","tool_input":{"command":"*** Begin Patch\n*** Add File: a\n+x"}}`,
			event{kind: callBegan, steers: true, call: history.Call{Tool: "apply_patch", Label: "Add File: a"}},
		},
		"a child session": {
			opencode(), `{"type":"session.idle","sessions":["grandchild","child","root"]}`,
			event{kind: subagentEnded, session: "root", subagent: "grandchild", steers: true},
		},
		"an attached file": {
			opencode(), `{"type":"chat.message","parts":[{"type":"text","text":"look"},{"type":"text","text":"content","synthetic":true}]}`,
			event{kind: prompted, prompt: "look", steers: true},
		},
		"another plugin's note": {
			opencode(), `{"type":"chat.message","parts":[{"type":"text","text":"note","ignored":true}]}`,
			event{steers: true},
		},
	} {
		got := decoded(t, test.agent, []byte(test.payload))
		if got.limit = 0; got != test.want {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}

func FuzzPayloads(f *testing.F) {
	all := speakers()
	for _, s := range all {
		for meaning := range s.names {
			f.Add(s.say(meaning, moment{session: "s", turn: "t", prompt: "p", tool: s.shell, command: strings.Repeat("é", 150)}))
		}
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		for _, s := range all {
			e, err := s.agent.decode(payload)
			if err != nil || e.kind == ignored {
				continue
			}
			if label := e.call.Label; e.limit <= 0 || len(label) > 200 || !utf8.ValidString(label) || strings.Contains(label, "\n") {
				t.Fatalf("%s gave %+v", s.agent.Name, e)
			}
			for _, running := range []bool{false, true} {
				checkActions(t, state{Running: running}, e)
			}
		}
	})
}
