package host

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"task-delta/internal/history"
)

func prompt(turn, text string) event { return event{kind: prompted, turn: turn, prompt: text} }
func began(turn, id string) event {
	return event{kind: callBegan, turn: turn, call: history.Call{ID: id}}
}

func ended(turn, id string) event {
	return event{kind: callEnded, turn: turn, call: history.Call{ID: id}}
}
func stop(turn string) event { return event{kind: finished, turn: turn} }

func bySubagent(e event) event {
	e.subagent = "sub"
	return e
}

func TestLifecycle(t *testing.T) {
	busyStop := event{kind: finished, turn: "1", busy: true}
	lingering := func(id string) event { return event{kind: callEnded, lingers: true, call: history.Call{ID: id}} }
	for name, test := range map[string]struct {
		events []event
		want   string
	}{
		"a plain task": {
			[]event{prompt("1", "a"), began("1", "x"), ended("1", "x"), stop("1")},
			"start a, begin x, end x, settle",
		},
		"every event twice": {
			[]event{prompt("1", "a"), prompt("1", "a"), began("1", "x"), began("1", "x"), ended("1", "x"), ended("1", "x"), stop("1"), stop("1")},
			"start a, begin x, end x, end x, settle",
		},
		"a call whose beginning was missed": {
			[]event{prompt("", "a"), ended("", "")},
			"start a, end call-1",
		},
		"calls that linger": {
			[]event{prompt("1", "a"), began("1", "x"), lingering("x"), began("1", "y"), lingering("y"), {kind: batchEnded}},
			"start a, begin x, checkpoint, end x, begin y, checkpoint, end y",
		},
		"orphan ends": {
			[]event{ended("1", "x"), stop("1"), {kind: aborted}, {kind: subagentEnded}, {kind: sessionEnded}},
			"",
		},
		"an interrupt that nobody reports": {
			[]event{prompt("1", "a"), began("1", "x"), prompt("2", "b"), stop("2")},
			"start a, begin x, close, start b, settle",
		},
		"the same without turns or call IDs": {
			[]event{prompt("", "a"), began("", ""), ended("", ""), began("", ""), prompt("", "a")},
			"start a, begin call-1, end call-1, begin call-2, close, start a",
		},
		"an interrupt, then the user's own shell command": {
			[]event{prompt("1", "a"), stop("2")},
			"start a, close",
		},
		"an interrupt, then exit": {
			[]event{prompt("1", "a"), {kind: sessionEnded, turn: "2"}},
			"start a, close",
		},
		"a reported interrupt with stragglers": {
			[]event{prompt("1", "a"), began("1", "x"), {kind: aborted, turn: "1"}, stop("1"), ended("1", "x"), stop("1")},
			"start a, begin x, interrupt",
		},
		"a late interrupt of the turn before": {
			[]event{prompt("1", "a"), prompt("2", "b"), {kind: aborted, turn: "1"}, stop("2")},
			"start a, close, start b, settle",
		},
		"a steering prompt": {
			[]event{prompt("1", "a"), {kind: prompted, turn: "1", prompt: "b", steers: true}, stop("1")},
			"start a, add b, settle",
		},
		"a queued prompt that joins the turn": {
			[]event{prompt("1", "a"), began("1", "x"), prompt("1", "b"), ended("1", "x"), stop("1")},
			"start a, begin x, add b, end x, settle",
		},
		"a queued prompt that gets a turn with no start": {
			[]event{prompt("1", "a"), prompt("1", "b"), stop("1"), began("2", "x"), stop("2")},
			"start a, settle, start b, begin x, settle",
		},
		"a queued prompt that is answered in words": {
			[]event{prompt("1", "a"), prompt("1", "b"), stop("1"), stop("2"), began("3", "x")},
			"start a, settle, start, begin x",
		},
		"another hook sends the agent back to work": {
			[]event{prompt("1", "a"), stop("1"), began("1", "x"), stop("1")},
			"start a, settle, carry on, begin x, settle",
		},
		"a refused call": {
			[]event{prompt("1", "a"), began("1", "x"), bySubagent(began("1", "y")), {kind: batchEnded, turn: "1"}},
			"start a, begin x, begin y, end x",
		},
		"a sub-agent that reports back": {
			[]event{prompt("1", "a"), busyStop, bySubagent(began("1", "x")), {kind: resumed, turn: "2"}, began("2", "y"), stop("2")},
			"start a, checkpoint, begin x, begin y, settle",
		},
		"a sub-agent that outlives the turn": {
			[]event{prompt("1", "a"), bySubagent(event{kind: subagentBegan}), stop("1"), bySubagent(began("9", "x")), bySubagent(event{kind: subagentEnded})},
			"start a, checkpoint, begin x, settle",
		},
		"a sub-agent that ends in time": {
			[]event{prompt("1", "a"), bySubagent(event{kind: subagentBegan}), bySubagent(event{kind: subagentEnded}), began("1", "x"), stop("1")},
			"start a, begin x, settle",
		},
		"a sub-agent that never ends": {
			[]event{prompt("1", "a"), bySubagent(event{kind: subagentBegan}), stop("1"), prompt("2", "b"), stop("2")},
			"start a, checkpoint, close, start b, settle",
		},
		"a prompt during a sub-agent's call": {
			[]event{prompt("1", "a"), busyStop, bySubagent(began("1", "x")), prompt("2", "b"), bySubagent(ended("1", "x"))},
			"start a, checkpoint, begin x, interrupt, start b, end x",
		},
		"a sub-agent at work after an interrupt": {
			[]event{prompt("1", "a"), {kind: aborted, turn: "1"}, bySubagent(began("9", "x")), bySubagent(event{kind: subagentEnded})},
			"start a, interrupt, carry on, begin x, settle",
		},
	} {
		var s state
		var done []string
		for _, e := range test.events {
			var actions []action
			s, actions = s.next(e)
			for _, a := range actions {
				verb := map[verb]string{
					start: "start", carryOn: "carry on", addPrompt: "add", beginCall: "begin", endCall: "end",
					checkpoint: "checkpoint", settle: "settle", settleInterrupted: "interrupt", closeAtLastStep: "close",
				}[a.verb]
				done = append(done, strings.TrimSpace(verb+" "+a.prompt+a.call.ID))
			}
		}
		if got := strings.Join(done, ", "); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, test.want)
		}
	}
}

func TestATurnWithoutItsBaselineIsNotRecordedInPart(t *testing.T) {
	failed := state{Turn: "1", Failed: true}
	if _, actions := failed.next(began("1", "x")); len(actions) > 0 {
		t.Errorf("a call in the failed turn gave %+v", actions)
	}
	if next, actions := failed.next(prompt("2", "b")); len(actions) != 1 || next.Failed {
		t.Errorf("the next prompt gave %+v and %+v", next, actions)
	}
}

func TestAnyOrderOfEventsGivesActionsThatPairUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"", "1", "2"})
		var s state
		for range 40 {
			s = checkActions(t, s, event{
				kind:     kind(rapid.IntRange(int(ignored), int(sessionEnded)).Draw(t, "kind")),
				turn:     name.Draw(t, "turn"),
				subagent: name.Draw(t, "subagent"),
				prompt:   name.Draw(t, "prompt"),
				busy:     rapid.Bool().Draw(t, "busy"),
				lingers:  rapid.Bool().Draw(t, "lingers"),
				steers:   rapid.Bool().Draw(t, "steers"),
				call:     history.Call{ID: name.Draw(t, "call")},
			})
		}
	})
}

// checkActions fails if an event replaces a baseline, acts on no task, or lets a call go unrecorded.
func checkActions(t interface{ Fatalf(string, ...any) }, s state, e event) state {
	next, actions := s.next(e)
	running, open := s.Running, slices.Clone(s.Calls)
	for _, a := range actions {
		if starts := a.verb == start || a.verb == carryOn; starts == running {
			t.Fatalf("%+v in %+v gave %+v", e, s, actions)
		}
		isOpen := slices.ContainsFunc(open, func(call openCall) bool { return call.ID == a.call.ID })
		if a.verb == beginCall && isOpen {
			t.Fatalf("%+v in %+v began a call twice: %+v", e, s, actions)
		}
		if running = a.verb < settle; !running {
			open = nil
		}
	}
	if running != next.Running || e.kind == callBegan && !running {
		t.Fatalf("%+v in %+v left %+v after %+v", e, s, next, actions)
	}
	return next
}
