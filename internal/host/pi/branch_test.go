package pi

import (
	"fmt"
	"testing"
	"time"

	"task-delta/internal/history"
)

// forked is a conversation in which the tasks B and C both follow A.
func forked() conversation {
	of := func(task string) []byte { return encode(summary{Task: task, Anchor: "a2"}) }
	return conversation{
		{ID: "a", Type: startEntry, Data: of("A")},
		{ID: "a1", Parent: "a", Call: "1"},
		{ID: "a2", Parent: "a1", Call: "2"},
		{ID: "note", Parent: "a2"},
		{ID: "sum", Parent: "a2", Type: summaryEntry, Data: of("A")},
		{ID: "b", Parent: "sum", Type: startEntry, Data: of("B")},
		{ID: "b1", Parent: "b", Call: "1"},
		{ID: "c", Parent: "sum", Type: startEntry, Data: of("C")},
		{ID: "c1", Parent: "c", Call: "3"},
		{ID: "undo", Parent: "b1", Type: undoEntry, Data: of("A")},
		{ID: "redo", Parent: "undo", Type: redoEntry, Data: of("A")},
	}
}

func TestJourney(t *testing.T) {
	for _, test := range [][3]string{
		{"b1", "", "[{B [b1] true} {A [a1 a2] true}]"},
		{"b1", "a1", "[{B [b1] true} {A [a2] true}]"},
		{"a1", "c1", "[{A [a2] false} {C [c1] false}]"},
		{"b1", "c1", "[{B [b1] true} {C [c1] false}]"},
		{"sum", "a2", "[]"},
		{"", "undo", "[{B [b1] false}]"},
		{"undo", "a2", "[{B [b1] true} {A [a1 a2] false}]"},
		{"redo", "b1", "[]"},
	} {
		if got := fmt.Sprint(forked().journey(test[0], test[1])); got != test[2] {
			t.Errorf("from %q to %q: got %s, want %s", test[0], test[1], got, test[2])
		}
	}
}

func TestAStepFindsItsResult(t *testing.T) {
	talk := conversation{{ID: "other"}, {ID: "first", Call: "1", Time: time.Unix(10, 0)}, {ID: "second", Call: "1", Time: time.Unix(20, 0)}}
	for _, test := range []struct {
		call    string
		started int64
		want    string
	}{{"1", 5, "first"}, {"1/2/1", 5, "first"}, {"1", 15, "second"}, {"1", 25, "second"}, {"12", 5, ""}, {"", 5, ""}} {
		if got := talk.resultOf(history.Step{Call: history.Call{ID: test.call}, Started: time.Unix(test.started, 0)}); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestLeftBehind(t *testing.T) {
	for leaf, want := range map[string]bool{"a2": true, "note": true, "a1": false, "sum": false} {
		if got := len(forked().leftBehind(leaf)) == 1; got != want {
			t.Errorf("a summary left behind at %s: %v", leaf, got)
		}
	}
}
