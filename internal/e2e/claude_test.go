//go:build e2e

package e2e

import (
	"crypto/rand"
	"net/http"
	"strings"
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
	c.open = func() *Terminal { return c.terminal("accept edits on") }
	c.interrupt = escape("Interrupted")
	c.delegate = func(prompt string) Call {
		return Call{Tool: "Agent", Args: Object{
			"description": "child", "prompt": prompt, "subagent_type": "general-purpose", "run_in_background": true,
		}}
	}
	return c
}

func TestClaudeTask(t *testing.T)      { newClaude(t).recordsAndUndoesATask() }
func TestClaudeSubagent(t *testing.T)  { newClaude(t).countsASubagentsWork() }
func TestClaudeInterrupt(t *testing.T) { newClaude(t).keepsTheUsersEditsOutOfAnInterruptedTask() }

// A prompt that is typed during the last answer gets a turn of its own, with no start event.
func TestClaudeQueuedPrompt(t *testing.T) {
	c := newClaude(t)
	c.WriteHome(".claude/settings.json", "\ufeff{\r\n  \"includeCoAuthoredBy\": false\r\n}\r\n")
	c.install()
	terminal := c.open()
	hold := make(chan struct{})
	c.model.Script(Use(c.write("a.txt", "a\n")), Reply{Text: "first answer", Hold: hold}, Use(c.shell("seq 2 >b.txt")), Say("second answer"))
	terminal.Submit("make a")
	c.waitForTurns(2)
	terminal.Submit("then make b")
	terminal.Wait("queued")
	close(hold)
	terminal.Wait("second answer", "1 file changed +2 -0")
	c.wantTasks("then make b: b.txt", "make a: a.txt")
}

// Claude Code drops the reply to a failure, so the summary comes with the next prompt.
func TestClaudeModelFailure(t *testing.T) {
	c := newClaude(t)
	c.install()
	terminal := c.open()
	refusal := Reply{Status: http.StatusBadRequest} // it tries more than once
	c.model.Script(Use(c.write("new.txt", "new\n")), refusal, refusal, refusal, refusal, refusal)
	terminal.Submit("make a file")
	Eventually(t, func() bool { return strings.Contains(c.Run("task-delta", "log"), "1 file") }, terminal.Screen)
	c.wantTasks("make a file!: new.txt")
	terminal.Submit("again")
	terminal.Wait("1 file changed +1 -0, interrupted")
}

// Esc during a command fires no hook, so the call is still open when the user edits and undoes.
func TestClaudeUndoAfterEscape(t *testing.T) {
	c := newClaude(t)
	c.Run("task-delta", "install", "claude", "--project")
	c.Commit()
	terminal := c.open()
	c.model.Script(Use(c.write("new.txt", "new\n")), Use(c.shell("touch ~/began; tail -f /dev/null")))
	terminal.Submit("make a file")
	Eventually(t, func() bool { return c.Try("test", "-e", c.Home+"/began").Status == 0 }, terminal.Screen)
	c.interrupt(terminal)
	c.Write("mine.txt", "typed by the user\n")
	c.Run("task-delta", "undo", "--yes")
	if got, want := c.Git("status", "--short"), "?? mine.txt"; got != want {
		t.Errorf("after undo the status is %q, want %q", got, want)
	}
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
