//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

// Gemini CLI accepts comments in its settings, so installing has to as well.
const geminiSettings = `{
  // Stay offline.
  "security": { "auth": { "selectedType": "gemini-api-key" } },
  "privacy": { "usageStatisticsEnabled": false },
  "general": { "enableAutoUpdate": false }
}
`

func newGemini(t *testing.T) *client {
	c := newClient(t, "gemini", generateContent)
	c.Env = append(c.Env, "GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL="+c.model.URL, "GEMINI_CLI_NO_RELAUNCH=true")
	c.WriteHome(".gemini/settings.json", geminiSettings)
	c.WriteHome(".gemini/trustedFolders.json", JSON(Object{c.Dir: "TRUST_FOLDER"}))
	c.flags = []string{"--model", "gemini-2.5-flash", "--approval-mode", "yolo"}
	c.batch = func(prompt string) []string { return []string{"-p", prompt} }
	c.resume = func(prompt string) []string { return []string{"--resume", "latest", "-p", prompt} }
	c.write = func(path, content string) Call {
		return Call{Tool: "write_file", Args: Object{"file_path": path, "content": content}}
	}
	c.shell = func(command string) Call { return Call{Tool: "run_shell_command", Args: Object{"command": command}} }
	c.open = func() *Terminal { return c.terminal("Type your message") }
	c.interrupt = escape("cancelled")
	c.delegate = func(prompt string) Call {
		return Call{Tool: "invoke_agent", Args: Object{"agent_name": "generalist", "prompt": prompt}}
	}
	return c
}

func TestGeminiTask(t *testing.T)      { newGemini(t).recordsAndUndoesATask() }
func TestGeminiSubagent(t *testing.T)  { newGemini(t).countsASubagentsWork() }
func TestGeminiInterrupt(t *testing.T) { newGemini(t).keepsTheUsersEditsOutOfAnInterruptedTask() }

// Gemini CLI is the agent that drops a prompt when a hook's command is not found.
func TestGeminiWithoutTheBinary(t *testing.T) { newGemini(t).worksOnceTheBinaryHasGone() }

func generateContent(w http.ResponseWriter, request Request, reply Reply, hold func()) {
	var parts []Object
	if reply.Text != "" {
		parts = append(parts, Object{"text": reply.Text})
	}
	for _, call := range reply.Calls {
		parts = append(parts, Object{"functionCall": Object{"name": call.Tool, "args": call.Args}})
	}
	hold()
	answer := JSON(Object{"candidates": []Object{{"content": Object{"role": "model", "parts": parts}, "finishReason": "STOP"}}})
	if strings.HasSuffix(request.Path, ":streamGenerateContent") {
		Event(w, "", answer)
	} else {
		fmt.Fprint(w, answer)
	}
}
