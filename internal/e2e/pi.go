package e2e

import (
	"task-delta/internal/gittest"
)

// Pi is a sandbox in which Pi talks to a scripted model.
type Pi struct {
	*Sandbox
	Model *Model
}

// NewPi sets Pi up to use the model m1. It also has m2, which supports only the efforts low and high.
func NewPi(t gittest.T, repo *gittest.Repo) *Pi {
	t.Helper()
	pi := &Pi{Sandbox: NewSandbox(t, repo, "pi"), Model: NewModel(t, ChatCompletions)}
	pi.Env = append(pi.Env, "PI_OFFLINE=1")
	pi.WriteHome(".pi/agent/models.json", JSON(Object{"providers": Object{"mock": Object{
		"baseUrl": pi.Model.URL + "/v1", "api": "openai-completions", "apiKey": "dummy",
		"models": []Object{
			{"id": "m1", "reasoning": true},
			{"id": "m2", "reasoning": true, "thinkingLevelMap": Object{"off": nil, "minimal": nil, "medium": nil}},
		},
	}}}))
	pi.WriteHome(".pi/agent/settings.json", JSON(Object{
		"defaultProvider": "mock", "defaultModel": "m1", "quietStartup": true,
		"retry": Object{"baseDelayMs": 50}, "branchSummary": Object{"skipPrompt": true},
	}))
	return pi
}

// PiWrite is a call of Pi's write tool.
func PiWrite(path, content string) Call {
	return Call{Tool: "write", Args: Object{"path": path, "content": content}}
}

// PiEdit is a call of Pi's edit tool.
func PiEdit(path, from, to string) Call {
	return Call{Tool: "edit", Args: Object{"path": path, "edits": []Object{{"oldText": from, "newText": to}}}}
}

// PiBash is a call of Pi's bash tool.
func PiBash(command string) Call { return Call{Tool: "bash", Args: Object{"command": command}} }
