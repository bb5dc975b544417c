package host

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

func codex() Agent {
	return Agent{
		Name: "codex", Title: "Codex",
		NextStep: "Start codex and approve the new hooks when it asks. Until then it skips them, and codex exec does so silently.",
		decode:   decodeCodex, reply: systemMessage,
		userFolder:    codexHome,
		projectFolder: ".codex", file: "hooks.json",
		format: hookSettings{agent: "codex", subscriptions: codexSubscriptions(), obstacle: codexObstacle},
	}
}

func codexHome() (string, error) { return inHome("CODEX_HOME", ".codex") }

// ErrNotApproved is why Codex does not run hooks that have just been installed.
var ErrNotApproved = errors.New(`the hooks are not approved yet; run "codex" and trust them when it asks`)

// codexObstacle looks for the key under which Codex notes each approval. It cannot tell whether
// an approval was for an earlier command in the same place; Codex then asks again.
func codexObstacle(path string, file *settingsFile) error {
	home, err := codexHome()
	if err != nil {
		return err
	}
	content, _ := os.ReadFile(filepath.Join(home, "config.toml"))
	config := strings.ReplaceAll(string(content), `\\`, `\`)
	resolved, _ := filepath.EvalSymlinks(path)
	wordStart := regexp.MustCompile(`\B[A-Z]`)
	for _, hook := range file.ours {
		place := fmt.Sprintf(":%s:%d:%d", strings.ToLower(wordStart.ReplaceAllString(hook.event, "_$0")), hook.group, hook.index)
		if !strings.Contains(config, path+place) && !strings.Contains(config, resolved+place) {
			return ErrNotApproved
		}
	}
	return nil
}

func codexSubscriptions() []subscription {
	return []subscription{
		{"UserPromptSubmit", prompted, usualLimit},
		{"PreToolUse", callBegan, usualLimit},
		{"PostToolUse", callEnded, usualLimit},
		{"SubagentStart", subagentBegan, usualLimit},
		{"SubagentStop", subagentEnded, usualLimit},
		{"Stop", finished, usualLimit},
		{"Interrupt", aborted, leavingLimit},
		{"SessionEnd", sessionEnded, leavingLimit},
	}
}

func decodeCodex(data []byte) (event, error) {
	var payload struct {
		hookPayload
		Turn string `json:"turn_id"`
	}
	if err := json.Unmarshal(data, &payload); err != nil {
		return event{}, err
	}
	e := payload.event(codexSubscriptions(), codexTool(payload.Tool))
	e.turn, e.steers, e.unseen = payload.Turn, true, e.subagent != ""
	if e.kind == prompted && e.subagent != "" {
		e.kind = subagentBegan
	}
	return e, nil
}

func codexTool(name string) toolKind {
	switch name {
	case "view_image", "update_plan", "request_user_input", "spawn_agent", "wait_agent":
		return changesNothing
	}
	return changesAnything
}
