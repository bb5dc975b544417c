package host

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"task-delta/settings/jsonfile"
)

func gemini() Agent {
	return Agent{
		Name: "gemini", Title: "Gemini CLI",
		NextStep: "Restart Gemini CLI if it is running.",
		decode:   decodeGemini, reply: systemMessage,
		userFolder: func() (string, error) {
			home, err := inHome("GEMINI_CLI_HOME", "")
			return filepath.Join(home, ".gemini"), err
		},
		projectFolder: ".gemini", file: "settings.json",
		format: hookSettings{
			agent: "gemini", subscriptions: geminiSubscriptions(), obstacle: geminiObstacle,
			syntax: jsonfile.Syntax{Comments: true}, milliseconds: true, named: true,
		},
	}
}

func geminiObstacle(path string, file *settingsFile) error {
	config := file.content["hooksConfig"]
	disabled, _ := member(config, "disabled").([]any)
	if member(config, "enabled") == false || slices.Contains(disabled, programName) {
		return fmt.Errorf(`the hooks are switched off; switch them on under "hooksConfig" in %s`, path)
	}
	return nil
}

func geminiSubscriptions() []subscription {
	return []subscription{
		{"BeforeAgent", prompted, usualLimit},
		{"BeforeTool", callBegan, usualLimit},
		{"AfterTool", callEnded, usualLimit},
		{"AfterAgent", finished, usualLimit},
		{"SessionEnd", sessionEnded, leavingLimit},
	}
}

// Gemini CLI numbers neither turns nor calls. It holds a queued prompt back until the turn is
// over, so a prompt during a task always means that the task was interrupted.
func decodeGemini(data []byte) (event, error) {
	var payload hookPayload
	if err := json.Unmarshal(data, &payload); err != nil {
		return event{}, err
	}
	return payload.event(geminiSubscriptions(), geminiTool(payload.Tool)), nil
}

func geminiTool(name string) toolKind {
	switch name {
	case "write_file", "replace":
		return changesOneFile
	case "read_file", "read_many_files", "list_directory", "glob", "grep_search", "google_web_search",
		"web_fetch", "get_internal_docs", "activate_skill", "write_todos", "update_topic", "complete_task",
		"ask_user", "enter_plan_mode", "exit_plan_mode", "invoke_agent":
		return changesNothing
	}
	return changesAnything
}
