package host

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"task-delta/internal/gittest"
)

func someProgram() Program { return Program{Path: "/opt/bin/task-delta"} }

// installation returns an agent's installation in a new project, with content in its file if any is given.
func installation(t *testing.T, agent Agent, content string) Installation {
	t.Helper()
	i, err := agent.At(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if content != "" {
		gittest.At(t, "").Write(i.File, content)
	}
	return i
}

func content(t *testing.T, i Installation) string { return gittest.At(t, "").Read(i.File) }

func wantChange(t *testing.T, want bool) func(bool, error) {
	return func(changed bool, err error) {
		t.Helper()
		if err != nil || changed != want {
			t.Fatalf("changed is %v, want %v; error: %v", changed, want, err)
		}
	}
}

func wantStatus(t *testing.T, i Installation, program Program, want Status) {
	t.Helper()
	// Codex's hooks are installed, and wait for approval.
	if got, err := i.Status(program); got != want || (err != nil) != (i.Name == "codex" && want == Installed) {
		t.Fatalf("the status is %v, want %v; error: %v", got, want, err)
	}
}

func TestInstallingIsIdempotentAndFollowsAMovedProgram(t *testing.T) {
	for _, agent := range Agents() {
		t.Run(agent.Name, func(t *testing.T) {
			i, moved := installation(t, agent, ""), Program{Path: "/elsewhere/td"}
			wantStatus(t, i, someProgram(), Absent)
			wantChange(t, false)(i.Uninstall())
			wantChange(t, true)(i.Install(someProgram()))
			wantChange(t, false)(i.Install(someProgram()))
			wantStatus(t, i, someProgram(), Installed)

			wantStatus(t, i, moved, Outdated)
			wantChange(t, true)(i.Install(moved))
			if got := content(t, i); strings.Contains(got, someProgram().Path) || !strings.Contains(got, moved.Path) {
				t.Errorf("after the move:\n%s", got)
			}
			wantChange(t, true)(i.Uninstall())
			wantStatus(t, i, moved, Absent)
		})
	}
}

func TestAProjectsFilesHoldNoPathWhenTheNameWillDo(t *testing.T) {
	for _, agent := range Agents() {
		i := installation(t, agent, "")
		wantChange(t, true)(i.Install(Program{Path: "/opt/bin/task-delta", OnPath: true}))
		if got := content(t, i); strings.Contains(got, "/opt/bin") {
			t.Errorf("%s:\n%s", agent.Name, got)
		}
	}
}

const busySettings = `{
    "limit": 12345678901234567890,
    "note": "a <b> & \u00e9",
    "hooks": {
        "SessionEnd": [
            {"matcher": "*", "hooks": [{"type": "command", "command": "other hook claude 2>/dev/null || true"}]}
        ]
    },
    "last": {}
}
`

func TestUninstallingGivesBackTheSameBytes(t *testing.T) {
	for name, test := range map[string]struct {
		agent  Agent
		before string
	}{
		"other hooks": {codex(), busySettings},
		"CRLF":        {codex(), strings.ReplaceAll(busySettings, "\n", "\r\n")},
		"BOM":         {claude(), "\ufeff" + busySettings},
		"no hooks":    {claude(), "{\n\t\"model\": \"x\"\n}\n"},
		"comments":    {gemini(), "// mine\n{\n  /* why */\n  \"ui\": {} // trailing\n}\n"},
	} {
		t.Run(name, func(t *testing.T) {
			i := installation(t, test.agent, test.before)
			wantChange(t, true)(i.Install(someProgram()))
			wantStatus(t, i, someProgram(), Installed)
			if got := content(t, i); name == "CRLF" && strings.Count(got, "\n") != strings.Count(got, "\r\n") {
				t.Errorf("mixed line endings: %q", got)
			}
			wantChange(t, true)(i.Uninstall())
			if got := content(t, i); got != test.before {
				t.Errorf("got %q\nwant %q", got, test.before)
			}
		})
	}
}

func TestUninstallingSparesAHookThatSharesOurGroup(t *testing.T) {
	i := installation(t, claude(), `{"hooks":{"Stop":[{"hooks":[{"command":"x # task-delta"},{"command":"mine"}]}]}}`)
	wantStatus(t, i, someProgram(), Outdated)
	wantChange(t, true)(i.Uninstall())
	if got, want := content(t, i), `{"hooks":{"Stop":[{"hooks":[{"command":"mine"}]}]}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAFileThatTheAgentCannotReadIsLeftAlone(t *testing.T) {
	for _, test := range []struct {
		agent         Agent
		content, want string
	}{
		{claude(), "{\n  \"a\": 1\n  \"b\": 2\n}", "line 3, column 3"},
		{claude(), "{\n  // no\n}", "line 2, column 3: a comment"},
		{codex(), "\ufeff{}", "line 1, column 1: a byte-order mark"},
		{gemini(), `{"a": [1,]}`, "line 1, column 9: a trailing comma"},
		{gemini(), `[]`, "expected an object"},
		{claude(), `{"hooks": {}, "hooks": {}}`, `column 15: "hooks" is given twice`},
		{claude(), `{"hooks": {"Stop": [], "Stop": []}}`, `"Stop" is given twice`},
		{claude(), `{"hooks": []}`, "line 1, column 11"},
		{claude(), `{"hooks": {"Stop": {}}}`, "line 1, column 20"},
		{opencode(), "export const mine = 1", "not written by task-delta"},
	} {
		i := installation(t, test.agent, test.content)
		_, err := i.Install(someProgram())
		if err == nil || !strings.Contains(err.Error(), test.want) || !strings.Contains(err.Error(), i.File) {
			t.Errorf("%q: got %v, want %q", test.content, err, test.want)
		}
		_, _ = i.Uninstall()
		if got := content(t, i); got != test.content {
			t.Errorf("%q became %q", test.content, got)
		}
	}
}

func TestStatusSaysWhyInstalledHooksDoNotRun(t *testing.T) {
	for _, test := range []struct {
		agent         Agent
		content, want string
	}{
		{claude(), `{"disableAllHooks": true}`, "switched off"},
		{gemini(), `{"hooksConfig": {"enabled": false}}`, "switched off"},
		{gemini(), `{"hooksConfig": {"disabled": [{}, "task-delta"]}}`, "switched off"},
		{codex(), `{}`, "not approved"},
	} {
		i := installation(t, test.agent, test.content)
		wantChange(t, true)(i.Install(someProgram()))
		if status, err := i.Status(someProgram()); status != Installed || err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v and %v", test.content, status, err)
		}
	}
}

func TestTheInstalledCommandRunsTheProgramAndIsHarmlessWithoutIt(t *testing.T) {
	program := filepath.Join(t.TempDir(), "it's $HOME `here`", "task-delta")
	i := installation(t, gemini(), "")
	wantChange(t, true)(i.Install(Program{Path: program}))
	var settings struct {
		Hooks map[string][]struct{ Hooks []handler }
	}
	if err := json.Unmarshal([]byte(content(t, i)), &settings); err != nil {
		t.Fatal(err)
	}
	hook := settings.Hooks["BeforeAgent"][0].Hooks[0]
	if hook.Timeout != 30_000 {
		t.Errorf("Gemini CLI counts milliseconds, and is given %d", hook.Timeout)
	}
	wantOutput := func(want string) {
		t.Helper()
		if got, err := exec.Command("sh", "-c", hook.Command).CombinedOutput(); err != nil || string(got) != want {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
	wantOutput("")
	gittest.At(t, "").Write(program, "#!/bin/sh\necho \"$@\"; echo crash >&2; exit 2")
	if err := os.Chmod(program, 0o755); err != nil {
		t.Fatal(err)
	}
	wantOutput("hook gemini\n")
}
