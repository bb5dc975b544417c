//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

const codexConfig = `model = "gpt-5.5"
model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false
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
	c.WriteHome(".codex/config.toml", fmt.Sprintf(codexConfig, c.model.URL, c.Dir))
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
	return c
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
			item(Object{"type": "function_call", "call_id": call.ID, "name": call.Tool, "arguments": JSON(call.Args)})
		}
	}
	send("response.completed", Object{"response": Object{"id": "scripted"}})
}
