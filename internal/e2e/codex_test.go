//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

const codexConfig = `model = "gpt-5.5"
model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false
disable_paste_burst = true
[notice.model_migrations]
"gpt-5.5" = "gpt-6-sol"
[analytics]
enabled = false
[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
[projects.%q]
trust_level = "trusted"
`

func newCodex(t *testing.T) *client {
	c := newClient(t, "codex", openAIResponses)
	c.Env = append(c.Env, "SCRIPTED_KEY=dummy")
	front := httptest.NewServer(titlesAside(c.model))
	t.Cleanup(front.Close)
	t.Cleanup(front.CloseClientConnections)
	c.WriteHome(".codex/config.toml", fmt.Sprintf(codexConfig, front.URL, c.Dir))
	// This flag stands for the approval that a user gives once in the terminal.
	c.batch = func(prompt string) []string { return []string{"exec", "--dangerously-bypass-hook-trust", prompt} }
	c.resume = func(prompt string) []string {
		return []string{"exec", "--dangerously-bypass-hook-trust", "resume", "--last", prompt}
	}
	c.write = func(path, content string) Call {
		line := strings.TrimSuffix(content, "\n")
		return Call{Tool: "apply_patch", Args: "*** Begin Patch\n*** Add File: " + path + "\n+" + line + "\n*** End Patch\n"}
	}
	c.shell = func(command string) Call { return Call{Tool: "exec_command", Args: Object{"cmd": command}} }
	c.open = func() *Terminal {
		terminal := c.Terminal("codex", "--no-daemon")
		terminal.Wait("Trust all and continue")
		if doctor := c.Try("task-delta", "doctor"); doctor.Status != 1 || !strings.Contains(doctor.Stdout, "not approved") {
			t.Errorf("doctor misses that approval is wanted: %+v", doctor)
		}
		terminal.Press("Down")
		terminal.Wait("› 2. Trust all")
		terminal.Press("Enter")
		terminal.WaitGone("Trust all")
		terminal.Wait("GPT-5.5", "Ask Codex")
		return terminal
	}
	c.interrupt = escape("interrupted")
	c.delegate = func(prompt string) Call {
		return Call{Tool: "multi_agent_v1.spawn_agent", Args: Object{"message": prompt}}
	}
	return c
}

func TestCodexTask(t *testing.T)      { newCodex(t).recordsAndUndoesATask() }
func TestCodexInterrupt(t *testing.T) { newCodex(t).keepsTheUsersEditsOutOfAnInterruptedTask() }

// Codex reports the end of a turn while its sub-agents are still at work.
func TestCodexSubagent(t *testing.T) {
	c := newCodex(t)
	c.install()
	terminal := c.open()
	parent, parentDone := context.WithCancel(t.Context())
	c.scriptDelegation(func() { <-parent.Done() })
	terminal.Submit("hand-it-over")
	terminal.Wait("all done", "Worked for")
	parentDone()
	Eventually(t, func() bool { return strings.Contains(c.Run("task-delta", "log"), "1 file") }, terminal.Screen)
	c.wantTasks("hand-it-over: child.txt")
	turns := len(c.model.Requests())
	terminal.Submit("thanks")
	terminal.Wait("1 file changed +1 -0")
	c.model.WaitRequests(turns + 1)
	c.wantNoLeak("all done")
}

// titlesAside makes a side request of the one for a title, which offers tools like any other.
func titlesAside(model *Model) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		content, _ := io.ReadAll(r.Body)
		body := string(content)
		if strings.Contains(body, `"type":"json_schema"`) {
			body = strings.ReplaceAll(body, `"tools":`, `"unused":`)
		}
		r.Body = io.NopCloser(strings.NewReader(body))
		model.serve(w, r)
	}
}

func openAIResponses(w http.ResponseWriter, _ Request, reply Reply, hold func()) {
	send := func(name string, data Object) {
		data["type"] = name
		Event(w, name, JSON(data))
	}
	item := func(item Object) { send("response.output_item.done", Object{"item": item}) }
	send("response.created", Object{"response": Object{"id": "scripted"}})
	if reply.Text != "" {
		item(Object{"type": "message", "role": "assistant", "content": []Object{{"type": "output_text", "text": reply.Text}}})
	}
	hold()
	for _, call := range reply.Calls {
		if text, free := call.Args.(string); free {
			item(Object{"type": "custom_tool_call", "call_id": call.ID, "name": call.Tool, "input": text})
		} else {
			function := Object{"type": "function_call", "call_id": call.ID, "name": call.Tool, "arguments": JSON(call.Args)}
			if namespace, name, found := strings.Cut(call.Tool, "."); found {
				function["namespace"], function["name"] = namespace, name
			}
			item(function)
		}
	}
	send("response.completed", Object{"response": Object{"id": "scripted"}})
}
