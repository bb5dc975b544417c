package pi

import (
	"fmt"
	"testing"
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
		{"b1", "", "[{B [1] true} {A [1 2] true}]"},
		{"b1", "a1", "[{B [1] true} {A [2] true}]"},
		{"a1", "c1", "[{A [2] false} {C [3] false}]"},
		{"b1", "c1", "[{B [1] true} {C [3] false}]"},
		{"sum", "a2", "[]"},
		{"", "undo", "[{B [1] false}]"},
		{"undo", "a2", "[{B [1] true} {A [1 2] false}]"},
		{"redo", "b1", "[]"},
	} {
		if got := fmt.Sprint(forked().journey(test[0], test[1])); got != test[2] {
			t.Errorf("from %q to %q: got %s, want %s", test[0], test[1], got, test[2])
		}
	}
	if crossed := (leg{calls: []string{"1"}}); !crossed.includes("1/2/1") || crossed.includes("12") {
		t.Error("a leg must hold its calls' nested calls, and no others")
	}
}

func TestLeftBehind(t *testing.T) {
	for leaf, want := range map[string]bool{"a2": true, "note": true, "a1": false, "sum": false} {
		if got := len(forked().leftBehind(leaf)) == 1; got != want {
			t.Errorf("a summary left behind at %s: %v", leaf, got)
		}
	}
}
