//go:build e2e && linux

package e2e

import (
	"path/filepath"
	"testing"
)

// goTo picks the entry of /tree that a search for text finds.
func (p *piTest) goTo(text string) {
	p.Helper()
	p.Press("C-u")
	p.Submit("/tree")
	p.Wait("Session Tree")
	p.Type(text)
	p.Wait("search: " + text)
	p.Press("Enter")
}

func (p *piTest) moveTo(text string, widget ...string) {
	p.Helper()
	p.goTo(text)
	p.Wait("Move the files too?")
	p.Press("Enter")
	p.WaitGone("Move the files too?")
	p.Wait(append(widget, "Files moved", "Navigated")...)
}

func TestPiTreeMovesFiles(t *testing.T) {
	p := newPiTest(t)
	p.open()
	p.Resize(140, 90)
	p.task("1 file changed +1 -1", Use(PiEdit("a.txt", "one", "1")))
	// Some servers number the calls afresh in each turn.
	edit, shell := PiEdit("a.txt", "three", "3"), PiBash("rm b.txt; echo c >c.txt")
	edit.ID, shell.ID = "call_0", "call_0"
	p.task("3 files changed +2 -2", Use(edit), Reply{Text: "midway", Calls: []Call{shell}})

	p.moveTo("prompt 1", "Modified:", "a.txt (+2 -2)", "Added:", "b.txt", "Deleted:", "c.txt")
	p.files("a.txt", "one\ntwo\nthree\n", "b.txt", "bee\n", "c.txt", "")
	p.moveTo("midway", "1 file changed +2 -2")
	p.files("a.txt", "1\ntwo\n3\n", "b.txt", "bee\n", "c.txt", "")
	p.moveTo("answer 1", "a.txt (+1 -1)", "1 file changed +1 -1 (F6 for details)")
	p.files("a.txt", "1\ntwo\nthree\n")

	p.task("1 file changed +1 -0", Use(PiWrite("other.txt", "o\n")))
	p.listed("3", "1")

	p.Write("a.txt", "1\ntwo\nmine\n")
	p.moveTo("answer 2", "other.txt", "a.txt.undo-conflict-")
	p.files("a.txt", "1\ntwo\n3\n", "b.txt", "", "c.txt", "c\n", "other.txt", "")
	backups, _ := filepath.Glob(p.Path("a.txt.undo-conflict-*"))
	if len(backups) != 1 {
		t.Fatalf("the backups are %q", backups)
	}
	p.files(filepath.Base(backups[0]), "1\ntwo\nmine\n")
}

func TestPiTreeAsks(t *testing.T) {
	p := newPiTest(t)
	p.open()
	for _, name := range []string{"x", "y", "z"} {
		p.task("1 file changed +1 -0", Use(PiWrite(name, "1\n")))
	}
	choose := func(target string, keys ...string) {
		p.goTo(target)
		p.Wait("Move the files too?")
		p.Press(append(keys, "Enter")...)
		p.WaitGone("Move the files too?")
	}
	choose("answer 2", "Down")
	p.WaitGone("answer 3")
	p.files("z", "1\n")
	choose("answer 1", "Down", "Down")
	p.Wait("2 files changed +0 -2")
	p.files("x", "1\n", "y", "", "z", "")
	p.has(p.Sandbox.Run("task-delta", "settings", "get", "tree_restore"), "always")
	p.goTo("answer 3")
	p.Wait("2 files changed +2 -0")
	p.files("y", "1\n", "z", "1\n")

	p.Sandbox.Run("task-delta", "settings", "set", "tree_restore", "ask")
	choose("answer 2", "Down", "Down", "Down")
	p.WaitGone("answer 3")
	p.goTo("answer 1")
	p.WaitGone("answer 2")
	p.files("y", "1\n", "z", "1\n")
}

func TestPiUndoAndRedoCommands(t *testing.T) {
	p := newPiTest(t)
	p.open()
	p.task("1 file changed +1 -0", Use(PiWrite("x", "1\n")))
	p.task("1 file changed +0 -1", Use(PiBash("rm b.txt")))
	run := func(command, note string) {
		p.Submit(command)
		p.Wait("→ Yes")
		p.Press("Enter")
		p.Wait(note)
		p.Press("C-u")
		p.WaitGone(note)
	}
	run("/undo-task", "I undid")
	p.files("x", "1\n", "b.txt", "bee\n")
	run("/undo-task", "I undid")
	p.files("x", "")
	run("/redo-task", "I redid")
	p.files("x", "1\n", "b.txt", "bee\n")
	p.Wait("answer 2")
	if requests := len(p.Model.Requests()); requests != 4 {
		t.Errorf("the model had %d requests", requests)
	}

	p.task("1 file changed +2 -0", Use(PiWrite("y", "1\n2\n")))
	p.moveTo("prompt 1", "2 files changed +0 -3")
	p.moveTo("answer 3", "2 files changed +3 -0")
	p.files("x", "1\n", "b.txt", "bee\n", "y", "1\n2\n")
}
