package overlay_test

import (
	"errors"
	"testing"

	"task-delta/overlay"
)

func TestSettings(t *testing.T) {
	form := func(saved *string) overlay.SettingsForm {
		return overlay.SettingsForm{
			Models:  []overlay.Choice{{Label: "Current model"}, {Value: "a/small"}, {Value: "b/large"}},
			Efforts: []overlay.Choice{{Label: "Current effort"}, {Value: "low"}, {Value: "high"}},
			Save: func(model, effort string) error {
				*saved = model + " " + effort
				return nil
			},
		}
	}
	check := func(t *testing.T, saved, want string) {
		t.Helper()
		if saved != want {
			t.Errorf("saved %q, want %q", saved, want)
		}
	}
	story(t, "S saves", func(t *testing.T) {
		var saved string
		d := open(t, overlay.NewSettings(form(&saved)), 80, 24).sees("Current model", "Current effort")
		d.press("enter").write("LAX").sees("Nothing matches").press("enter", "backspace").lacks("a/small").press("enter").sees("‹ b/large ›")
		d.press("down", "left").sees("‹ high ›").press("shift+s").isClosed(true)
		check(t, saved, "b/large high")
	})
	story(t, "Escape leaves the list, then cancels", func(t *testing.T) {
		var saved string
		open(t, overlay.NewSettings(form(&saved)), 80, 24).press("right", "enter", "escape").isClosed(false).press("escape").isClosed(true)
		check(t, saved, "")
	})
	story(t, "any model can be typed", func(t *testing.T) {
		var saved string
		f := form(&saved)
		f.AnyModel = true
		open(t, overlay.NewSettings(f), 80, 24).press("enter").write("small").press("enter", "s")
		check(t, saved, "small ")
	})
	story(t, "a model that has gone, and a failed save", func(t *testing.T) {
		f := form(nil)
		f.Model, f.Save = "c/old", func(string, string) error { return errors.New("disk full") }
		open(t, overlay.NewSettings(f), 80, 24).sees("c/old (not available)").press("s").sees("Not saved: disk full").isClosed(false)
	})
}
