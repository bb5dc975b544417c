package host

import (
	"encoding/json"
	"fmt"
	"strings"

	"task-delta/settings/jsonfile"
)

func claude() Agent {
	return Agent{
		Name: "claude", Title: "Claude Code",
		NextStep: "Restart Claude Code if it is running.",
		decode:   decodeClaude, reply: systemMessage,
		userFolder:    func() (string, error) { return inHome("CLAUDE_CONFIG_DIR", ".claude") },
		projectFolder: ".claude", file: "settings.json",
		format: hookSettings{
			agent: "claude", subscriptions: claudeSubscriptions(), obstacle: claudeObstacle,
			syntax: jsonfile.Syntax{ByteOrderMark: true}, bashOnWindows: true,
		},
	}
}

func claudeObstacle(path string, file *settingsFile) error {
	if file.content["disableAllHooks"] == true {
		return fmt.Errorf(`all hooks are switched off; remove "disableAllHooks" from %s`, path)
	}
	return nil
}

// Sub-agents need no events of their own, because Stop lists those that are still working.
func claudeSubscriptions() []subscription {
	return []subscription{
		{"UserPromptSubmit", prompted, usualLimit},
		{"PreToolUse", callBegan, usualLimit},
		{"PostToolUse", callEnded, usualLimit},
		{"PostToolUseFailure", callEnded, usualLimit},
		{"PostToolBatch", batchEnded, usualLimit},
		{"Stop", finished, usualLimit},
		{"StopFailure", aborted, usualLimit},
		{"SessionEnd", sessionEnded, leavingLimit},
	}
}

func decodeClaude(data []byte) (event, error) {
	var payload struct {
		hookPayload
		Turn       string                          `json:"prompt_id"`
		Background []struct{ Type, Status string } `json:"background_tasks"`
	}
	if err := json.Unmarshal(data, &payload); err != nil {
		return event{}, err
	}
	e := payload.event(claudeSubscriptions(), claudeTool(payload.Tool))
	e.turn, e.unseen = payload.Turn, e.kind == aborted
	// The user's own hooks run beside ours, and often format the file that was just written.
	e.lingers = e.kind == callEnded && e.call.Path != ""
	if e.kind == prompted && strings.HasPrefix(e.prompt, "<task-notification>") {
		e.kind, e.prompt = resumed, resumedPrompt
	}
	for _, work := range payload.Background {
		// A background shell is not waited for: it may be a server that never ends.
		e.busy = e.busy || work.Type == "subagent" && work.Status == "running"
	}
	return e, nil
}

func claudeTool(name string) toolKind {
	switch name {
	case "Write", "Edit", "NotebookEdit":
		return changesOneFile
	case "Read", "Glob", "Grep", "LSP", "WebFetch", "WebSearch", "ToolSearch", "TodoWrite",
		"TaskCreate", "TaskGet", "TaskList", "TaskUpdate",
		"AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "Agent":
		return changesNothing
	}
	return changesAnything
}
