package settings_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"task-delta/settings"
)

func write(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "settings.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestReadAcceptsWhatPeopleType(t *testing.T) {
	got, err := settings.Read(write(t, "\ufeff{\r\n"+`"Model": " small ", "EFFORT": "High", "maxInput": "8kib", "timeout": 90,
		"allow-home": "yes", "retention_days": "7", "max_untracked_files": 50.0, "retention_size": "1.5 GiB", "endpoint": null, "tree_restore": "Never", }`))
	want := settings.Default()
	want.Model, want.Effort, want.MaxInput, want.Timeout = "small", settings.EffortHigh, 8<<10, 90*time.Second
	want.AllowHome, want.RetentionDays, want.RetentionSize, want.TreeRestore = true, 7, 3<<29, settings.TreeRestoreNever
	want.MaxUntrackedFiles = 50
	if err != nil || got != want {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func TestAMistakeIsPlacedAndNeverOverwritten(t *testing.T) {
	for line, want := range map[string]string{
		`"effort": "hard"`:                     `line 3, column 2: effort: "hard" is not an effort`,
		`"efort": "low"`:                       `line 3, column 2: "efort" is not a setting`,
		`"effort" "low"`:                       "line 3, column 11: invalid character",
		`"MODEL": "other"`:                     "model is set twice",
		`"api_key": "hunter2"`:                 "OPENAI_API_KEY",
		`"endpoint": "https://me:hunter2@a/"`:  "may not hold a password",
		`"endpoint": "https://a/?key=hunter2"`: "may not hold a password",
		`"endpoint": "localhost:11434"`:        "starts with http://",
		`"retention_size": 500`:                "give a unit",
		`"retention_size": "1,5 GiB"`:          "is not a size",
		`"retention_days": 0`:                  "above 0",
		`"retention_days": 999999`:             "over the most",
		`"max_input": "1 MiB"`:                 "not between 4 KiB and 96 KiB",
		`"effort": ["low"]`:                    "single value",
		`"version": 2`:                         "reads version 1",
	} {
		content := "{\n \"model\": \"small\",\n " + line + "\n}\n"
		path := write(t, content)
		_, err := settings.Read(path)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
		if err := settings.Save(path, settings.Change{Key: "model", Value: "big"}); err == nil || read(t, path) != content {
			t.Errorf("%s: the file was overwritten", line)
		}
	}
}

func TestOneMistakeLeavesTheOtherValuesUsable(t *testing.T) {
	got, err := settings.Read(write(t, `{"effort": "hard", "allow_home": true}`))
	if err == nil || !got.AllowHome || got.Effort != settings.EffortDefault {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestSaveKeepsTheRestOfTheFile(t *testing.T) {
	path := write(t, "{\n  // the fast one\n  \"Model\": \"small\",\n  \"effort\": \"low\"\n}\n")
	err := settings.Save(path, settings.Change{Key: "model", Value: "big"}, settings.Change{Key: "effort"}, settings.Change{Key: "retention-days", Value: "7"})
	want := "{\n  // the fast one\n  \"Model\": \"big\",\n  \"version\": 1,\n  \"retention_days\": 7\n}\n"
	if got := read(t, path); err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
	if err := settings.Save(path, settings.Change{Key: "effort", Value: "low"}, settings.Change{Key: "model", Value: "sk-abc"}); err == nil || read(t, path) != want {
		t.Error("a refused change was partly saved")
	}
}

func TestEveryDefaultReadsBack(t *testing.T) {
	var got settings.Settings
	for _, key := range settings.Keys() {
		if err := key.Set(&got, key.Get(settings.Default())); err != nil {
			t.Error(err)
		}
	}
	if got != settings.Default() {
		t.Errorf("got %+v", got)
	}
}

func TestTheEnvironmentBeatsTheFile(t *testing.T) {
	for _, variable := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(variable, t.TempDir())
	}
	t.Setenv("TASK_DELTA_MODEL", "big")
	t.Setenv("TASK_DELTA_EFFORT", "")
	t.Setenv("OPENAI_BASE_URL", "")
	path, _ := settings.Path()
	if err := settings.Save(path, settings.Change{Key: "model", Value: "small"}, settings.Change{Key: "effort", Value: "low"}); err != nil {
		t.Fatal(err)
	}
	if got, err := settings.Load(); err != nil || got.Model != "big" || got.Effort != settings.EffortLow {
		t.Errorf("got %+v, %v", got, err)
	}
	t.Setenv("TASK_DELTA_EFFORT", "hard")
	if _, err := settings.Load(); err == nil || !strings.HasPrefix(err.Error(), "TASK_DELTA_EFFORT: ") {
		t.Errorf("got %v", err)
	}
}

func ExampleEffort_Clamp() {
	supported := []settings.Effort{settings.EffortLow, settings.EffortHigh}
	fmt.Println(settings.EffortOff.Clamp(supported), settings.EffortMedium.Clamp(supported), settings.EffortMax.Clamp(supported))
	fmt.Println(settings.EffortHigh.Clamp(nil))
	// Output:
	// low high high
	// off
}
