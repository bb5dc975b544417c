package overlay_test

import (
	"context"
	"testing"
	"time"

	"task-delta/overlay"
	"task-delta/patch"
)

func diffOf(before, after string, options patch.Options) patch.Patch {
	p, err := patch.DiffBytes(context.Background(), []byte(before), []byte(after), options)
	if err != nil {
		panic(err)
	}
	return p
}

func proposal() overlay.Proposal {
	return overlay.Proposal{
		Tool: "edit", Path: "src/retry.go", Split: true, Patch: diffOf("tries := 1\n", "tries := 5\n", patch.Options{}),
		Goal: "Retry uploads", Now: "Raise the limit", Position: 1, Planned: 3, Remaining: []string{"a.go", "b.go"},
	}
}

func TestGate(t *testing.T) {
	decided := func(t *testing.T, gate *overlay.Gate, want overlay.Decision) {
		t.Helper()
		if got := gate.Decision(); got != want {
			t.Errorf("decided %+v, want %+v", got, want)
		}
	}
	for key, want := range map[string]overlay.Verdict{
		"a": overlay.Approve, "enter": overlay.Approve, "shift+a": overlay.ApproveRest, "e": overlay.Edit,
		"d": overlay.Deny, "escape": overlay.Deny, "ctrl+c": overlay.Deny,
	} {
		story(t, key, func(t *testing.T) {
			gate := overlay.NewGate(proposal())
			open(t, gate, 100, 24).wait(time.Second).press(key).isClosed(true)
			decided(t, gate, overlay.Decision{Verdict: want})
		})
	}
	story(t, "the plan, split and inline", func(t *testing.T) {
		d := open(t, overlay.NewGate(proposal()), 100, 24).wait(time.Second)
		d.sees("Goal: Retry uploads", "Now: Raise the limit", "File: 1 of 3", "Files to review: a.go, b.go", "[edit] +1 -1", "│1 +tries := 5")
		d.lacks("not in the plan").press("v").sees("│   1 +tries := 5")
	})
	story(t, "what cannot be seen cannot be approved", func(t *testing.T) {
		gate := overlay.NewGate(proposal())
		d := open(t, gate, 20, 24).wait(time.Second).sees("Widen").press("a", "shift+a", "enter").isClosed(false)
		d.resize(100, 4).press("a").isClosed(false).press("escape").isClosed(true)
		decided(t, gate, overlay.Decision{Verdict: overlay.Deny})
	})
	story(t, "scrolling need not wait", func(t *testing.T) {
		p := overlay.Proposal{Path: "a.txt", Patch: diffOf("", numbered(90, nil), patch.Options{})}
		open(t, overlay.NewGate(p), 80, 24).press("end").sees("line 90", "Keys are ignored").wait(600 * time.Millisecond).sees("a approve")
	})
	story(t, "steering", func(t *testing.T) {
		gate := overlay.NewGate(proposal())
		d := open(t, gate, 100, 24).wait(time.Second).press("s", "escape", "s", "enter").isClosed(false)
		d.write("add a délai").sees("Tell the agent: add a délai").press("enter").isClosed(true)
		decided(t, gate, overlay.Decision{Verdict: overlay.Steer, Text: "add a délai"})
	})
	story(t, "a sentence that was being typed decides nothing", func(t *testing.T) {
		gate := overlay.NewGate(proposal())
		d := open(t, gate, 100, 24)
		for _, r := range "And add a test" {
			d.wait(300 * time.Millisecond).write(string(r))
		}
		d.press("enter").isClosed(false).lacks("a approve").wait(time.Second).sees("a approve")
		d.screen.Key("", "a paste")
		d.wait(time.Second).isClosed(false)
		decided(t, gate, overlay.Decision{})
	})
	story(t, "binary and oversized proposals show sizes", func(t *testing.T) {
		p := overlay.Proposal{Path: "logo.png", Patch: patch.Patch{Binary: true}, OldSize: 2048, NewSize: 10, Unplanned: true}
		open(t, overlay.NewGate(p), 80, 24).sees("Binary content: 2.0 KiB → 10 B", "not in the plan")
		p.Patch = patch.Patch{Omitted: "too large"}
		gate := overlay.NewGate(p)
		open(t, gate, 80, 24).sees("Diff omitted (too large): 2.0 KiB → 10 B").wait(time.Second).press("a")
		decided(t, gate, overlay.Decision{Verdict: overlay.Approve})
	})
}
