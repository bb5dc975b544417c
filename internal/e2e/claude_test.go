//go:build e2e

package e2e

import (
	"crypto/rand"
	"net/http"
	"testing"
)

func newClaude(t *testing.T) *client {
	c := newClient(t, "claude", anthropicMessages)
	c.Env = append(c.Env, "ANTHROPIC_BASE_URL="+c.model.URL, "ANTHROPIC_API_KEY=dummy",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1")
	c.WriteHome(".claude.json", JSON(Object{
		"hasCompletedOnboarding": true,
		"customApiKeyResponses":  Object{"approved": []string{"dummy"}},
		"projects":               Object{c.Dir: Object{"hasTrustDialogAccepted": true}},
	}))
	c.flags = []string{"--allowedTools=Write,Bash", "--permission-mode", "acceptEdits"}
	c.batch = func(prompt string) []string { return []string{"-p", prompt} }
	c.resume = func(prompt string) []string { return []string{"--continue", "-p", prompt} }
	c.write = func(path, content string) Call {
		return Call{Tool: "Write", Args: Object{"file_path": c.Path(path), "content": content}}
	}
	c.shell = func(command string) Call { return Call{Tool: "Bash", Args: Object{"command": command}} }
	return c
}

func anthropicMessages(w http.ResponseWriter, _ Request, reply Reply, hold func()) {
	send := func(name string, data Object) {
		data["type"] = name
		Event(w, name, JSON(data))
	}
	blocks := 0
	block := func(start, delta Object) {
		send("content_block_start", Object{"index": blocks, "content_block": start})
		send("content_block_delta", Object{"index": blocks, "delta": delta})
		send("content_block_stop", Object{"index": blocks})
		blocks++
	}
	usage := Object{"input_tokens": 1, "output_tokens": 1}
	send("message_start", Object{"message": Object{
		"id": "msg_" + rand.Text(), "type": "message", "role": "assistant", "model": "scripted", "content": []Object{}, "usage": usage,
	}})
	if reply.Text != "" {
		block(Object{"type": "text", "text": ""}, Object{"type": "text_delta", "text": reply.Text})
	}
	hold()
	reason := "end_turn"
	for _, call := range reply.Calls {
		reason = "tool_use"
		block(Object{"type": "tool_use", "id": call.ID, "name": call.Tool, "input": Object{}},
			Object{"type": "input_json_delta", "partial_json": JSON(call.Args)})
	}
	send("message_delta", Object{"delta": Object{"stop_reason": reason}, "usage": usage})
	send("message_stop", Object{})
}
