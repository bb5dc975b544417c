package pi

import (
	"fmt"
	"strings"
	"testing"

	"task-delta/internal/gittest"
	"task-delta/settings"
)

func TestPreferences(t *testing.T) {
	all, some := model{Name: "p/all", Efforts: settings.Efforts()}, model{Name: "p/vendor/some", Efforts: []settings.Effort{"low", "high"}}
	offered := catalogue{Current: &all, Effort: "medium", Available: []model{all, some}}
	for content, want := range map[string]string{
		"":                           "p/all medium",
		`{"model": "p/vendor/some"}`: "p/vendor/some high",
		`{"model": {"provider": "p", "id": "vendor/some"}, "effort": "max"}`: "p/vendor/some high",
		"\ufeff{\r\n\"model\": \" Current\", \"effort\": \"OFF \"}":          "p/all off",
		`{"model": "p/gone"}`: "no longer available",
		`{"model": 7}`:        "line 1, column 11",
		`{"effort": "lots"}`:  "line 1, column 12",
	} {
		dir := t.TempDir()
		gittest.At(t, dir).Write("pi-task-delta.json", content)
		var found model
		var effort settings.Effort
		chosen, err := loadPreferences(dir)
		if err == nil {
			found, effort, err = chosen.resolve(offered)
		}
		if got := fmt.Sprint(found.Name, " ", effort, err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", content, got, want)
		}
	}
}
