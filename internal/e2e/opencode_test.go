//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

func newOpenCode(t *testing.T) *client {
	c := newClient(t, "opencode", ChatCompletions)
	for _, feature := range []string{"AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"} {
		c.Env = append(c.Env, "OPENCODE_DISABLE_"+feature+"=1")
	}
	c.WriteHome(".config/opencode/opencode.json", JSON(Object{
		"model": "scripted/m", "permission": "allow",
		"provider": Object{"scripted": Object{
			"npm": "@ai-sdk/openai-compatible", "models": Object{"m": Object{}},
			"options": Object{"baseURL": c.model.URL + "/v1", "apiKey": "dummy"},
		}},
	}))
	// Unless its plugin package seems to be installed, OpenCode waits for the network.
	manifest := Object{"dependencies": Object{"@opencode-ai/plugin": "*"}}
	c.WriteHome(".config/opencode/package.json", JSON(manifest))
	c.WriteHome(".config/opencode/package-lock.json", JSON(Object{"packages": Object{"": manifest}}))
	check(t, os.Symlink(Modules("opencode"), filepath.Join(c.Home, ".config/opencode/node_modules")))

	c.batch = func(prompt string) []string { return []string{"run", prompt} }
	c.resume = func(prompt string) []string { return []string{"run", "--continue", prompt} }
	c.write = func(path, content string) Call {
		return Call{Tool: "write", Args: Object{"filePath": c.Path(path), "content": content}}
	}
	c.shell = func(command string) Call {
		return Call{Tool: "bash", Args: Object{"command": command, "description": "edit"}}
	}
	c.open = func() *Terminal { return c.terminal("Ask anything") }
	c.interrupt = func(terminal *Terminal) {
		escape("again to interrupt")(terminal)
		escape("interrupted")(terminal)
	}
	c.delegate = func(prompt string) Call {
		return Call{Tool: "task", Args: Object{"description": "child", "prompt": prompt, "subagent_type": "general"}}
	}
	return c
}

func TestOpenCodeTask(t *testing.T)             { newOpenCode(t).recordsAndUndoesATask() }
func TestOpenCodeSubagent(t *testing.T)         { newOpenCode(t).countsASubagentsWork() }
func TestOpenCodeInterrupt(t *testing.T)        { newOpenCode(t).keepsTheUsersEditsOutOfAnInterruptedTask() }
func TestOpenCodeWithoutTheBinary(t *testing.T) { newOpenCode(t).worksOnceTheBinaryHasGone() }
