//go:build e2e && linux

package e2e

import (
	"strings"
	"syscall"
	"testing"
)

const gateConfig = ".pi/agent/extensions/diffloop-config.json"

// decide waits until the review that shows the texts takes keys, and presses one.
func (p *piTest) decide(key string, texts ...string) string {
	p.Helper()
	screen := p.Wait(append(texts, "[ REVIEW ]", "a approve")...)
	p.Press(key)
	return screen
}

func TestPiGateDecisions(t *testing.T) {
	p := newPiTest(t)
	p.Write("Makefile", "all:\r\n\techo one\r\n")
	p.open()
	p.Submit("/diffloop on")
	p.Wait("Review gate: on")

	answer := p.ask(Use(PiEdit("a.txt", "two", "approved")), Use(PiEdit("a.txt", "absent", "x")), Use(PiWrite("b.txt", "steered\n")))
	p.Wait("[ REVIEW ]")
	p.files("a.txt", "one\ntwo\nthree\n")
	p.decide("a", "approved")
	p.decide("s", "steered")
	p.Submit("use capitals")
	p.finish(answer, "1 file changed +1 -1")
	p.files("a.txt", "one\napproved\nthree\n", "b.txt", "bee\n")
	p.has(p.lastRequest(), "Could not find the exact text", "wants this change done differently", "b.txt: use capitals")

	answer = p.ask(Use(PiEdit("Makefile", "one", "two")), Use(PiWrite("c.txt", "draft\n")))
	for _, file := range []string{"Makefile", "c.txt"} {
		p.decide("e", "│ "+file)
		p.Wait("Edit the proposal for " + file)
		p.Submit(" by hand")
		p.decide("a", "your version", "by hand")
	}
	p.finish(answer, "2 files changed +2 -1")
	p.files("Makefile", "all:\r\n\techo two by hand\r\n", "c.txt", "draft by hand\n")
	p.has(p.lastRequest(), "The user edited your change to Makefile", `+\techo two by hand`, "+draft by hand")

	answer = p.ask(Use(PiWrite("d.txt", "d\n"), PiWrite("e.txt", "e\n")), Use(PiWrite("f.txt", "f\n"), PiBash("echo g >g.txt")))
	p.decide("A", "│ d.txt")
	p.finish(answer, "4 files changed +4 -0 · 1 unreviewed")
	if shown := p.Sandbox.Run("task-delta", "show"); !strings.Contains(shown, "unreviewed") {
		t.Errorf("show marks nothing:\n%s", shown)
	}

	requests := len(p.Model.Requests())
	p.Model.Script(Use(PiWrite("denied.txt", "x\n"), PiBash("echo x >after.txt")))
	p.Submit("to be denied")
	p.decide("d", "│ denied.txt")
	p.Wait("the user denied this change")
	p.WaitGone("Working")
	p.files("denied.txt", "", "after.txt", "")
	if got := len(p.Model.Requests()); got != requests+1 {
		t.Errorf("the run went on for %d requests", got-requests)
	}
	p.has(p.lastRequest(), "set_change_plan")

	p.Submit("/diffloop toggle")
	p.Wait("Review gate: off")
	p.task("1 file changed +1 -0", Use(PiWrite("free.txt", "x\n")))
	p.has(p.lastRequest(), "the user denied this change")
	p.lacks(p.lastRequest(), "set_change_plan")
}

func TestPiGateScopePlanAndSiblings(t *testing.T) {
	p := newPiTest(t)
	p.WriteHome(gateConfig, `{"diffViewMode": "inline", "plan": {"current": false}, "reviewScope": {"excludeExtensions": [".log"]}}`)
	p.open("--tools", "+codemode")
	plan := Call{Tool: "set_change_plan", Args: Object{"goal": "count in digits", "currentStep": "hidden step", "plannedFiles": []string{"./a.txt", "later.txt"}}}
	answer := p.ask(
		Use(plan, PiWrite("notes.log", "unseen\n"), PiEdit("a.txt", "two", "first"), PiEdit("a.txt", "first", "second")),
		Use(piScript(`await Promise.all([tools.write({path: "b.txt", content: "x\n"}), tools.edit({path: "b.txt", edits: [{oldText: "x", newText: "nested"}]})])`)),
	)
	p.Wait("[ REVIEW ]", "a approve")
	p.Write("a.txt", "zero\ntwo\nthree\n")
	p.lacks(p.decide("a", "Goal: count in digits", "File: 1 of 2", "Files to review: later.txt"), "Now:", "not in the plan")
	p.decide("a", "The file changed", "zero")
	p.WaitGone("The file changed")
	p.decide("a", "+second")
	p.decide("a", "│ b.txt", "[write]", "not in the plan")
	p.decide("a", "│ b.txt", "[edit]", "nested")
	p.Wait(answer)
	p.files("notes.log", "unseen\n", "a.txt", "zero\nsecond\nthree\n", "b.txt", "nested\n")
	p.finish(answer, "3 files changed +4 -3 · 1 unreviewed")
	p.Press("F6")
	p.Wait("[ DIFF ]", "a.txt")
	p.Press("p")
	p.Wait("later.txt")
	p.closeOverlay("F6")

	p.WriteHome(gateConfig, `{"reviewScope": {"excludePatterns": ["*.log", "[a"]}}`)
	p.Model.Script(Use(piScript(`for (const path of ["x.log", "y.log"]) await tools.write({path, content: "\0"}).catch(() => {}); await tools.bash({command: "touch z"})`)))
	p.Submit("with a bad pattern")
	p.decide("Escape", "│ x.log", "Binary content")
	p.Wait("line 1, column 47")
	p.WaitGone("Working")
	p.files("x.log", "", "y.log", "", "z", "")
}

func TestPiGateNeverApprovesByAccident(t *testing.T) {
	p := newPiTest(t)
	p.WriteHome(gateConfig, `{"enabled": true}`)
	p.Model.Script(Use(PiWrite("print.txt", "x\n")))
	p.has(p.Try("pi", "--mode", "json", "write").Stdout, "has no screen")

	p.open()
	p.Model.Script(Use(PiWrite("killed.txt", "x\n")))
	p.Submit("while typing")
	p.WaitUntil("a review", func(screen string) bool { p.Press("a", "a"); return strings.Contains(screen, "[ REVIEW ]") })
	p.Wait("a approve")
	p.signalChild(syscall.SIGKILL)
	p.Wait("Nothing was written", "process stopped")
	p.WaitGone("Working")
	p.Press("C-u")
	p.quit()

	const shim = ".pi/agent/extensions/task-delta.ts"
	p.WriteHome(shim, strings.Replace(p.ReadHome(shim), `VERSION = "`, `VERSION = "old`, 1))
	p.Model.Script(Use(PiWrite("mismatch.txt", "x\n")))
	p.has(p.Try("pi", "--mode", "json", "write").Stdout, "Nothing was written")
	p.files("print.txt", "", "killed.txt", "", "mismatch.txt", "")
}

func TestPiGateShowsSizesOfWhatItCannotDiff(t *testing.T) {
	p := newPiTest(t)
	p.WriteHome(gateConfig, `{}`)
	p.Write(".gitignore", "huge\n")
	p.Write("huge", strings.Repeat("x", 17<<20))
	p.open()
	answer := p.ask(Use(PiWrite("huge", "small\n"), PiWrite("b.txt", "\x00")))
	p.decide("e", "17 MiB → 6 B")
	p.decide("a", "cannot be edited as text")
	p.decide("a", "Binary content: 4 B → 1 B")
	p.Wait(answer)
	p.files("huge", "small\n", "b.txt", "\x00")
}

func TestPiGateTurnedOnInMidTask(t *testing.T) {
	p := newPiTest(t)
	p.WriteHome(gateConfig, `{"enabled": false}`)
	p.open()
	hold := make(chan struct{})
	p.ask(Use(PiWrite("c.txt", "c\n")), Reply{Text: "half way", Hold: hold, Calls: []Call{PiWrite("d.txt", "d\n")}})
	p.Wait("half way")
	p.WriteHome(gateConfig, `{"enabled": true}`)
	close(hold)
	p.Wait("[ REVIEW ]")
	p.signalChild(syscall.SIGKILL)
	p.Wait("Nothing was written", "1 file changed +1 -0 · 1 unreviewed")
	p.files("c.txt", "c\n", "d.txt", "")
}

func TestPiGateOverAnOpenOverlay(t *testing.T) {
	p := newPiTest(t)
	p.WriteHome(gateConfig, `{"plan": {"enabled": false}}`)
	p.open()
	hold := make(chan struct{})
	answer := p.ask(Reply{Text: "about to", Hold: hold, Calls: []Call{PiWrite("c.txt", "c\n"), PiWrite("d.txt", "d\n")}})
	p.Wait("about to")
	p.Press("F6")
	p.Wait("[ DIFF ]")
	close(hold)
	p.decide("a", "│ c.txt")
	p.decide("e", "│ d.txt")
	p.Wait("Edit the proposal for d.txt")
	p.Submit(" by hand")
	p.decide("a", "your version")
	p.finish(answer, "2 files changed +2 -0")
	p.files("c.txt", "c\n", "d.txt", "d by hand\n")
	p.lacks(p.lastRequest(), "set_change_plan")
}

func TestPiGateBesideAnotherWrite(t *testing.T) {
	p := newPiTest(t)
	p.WriteHome(gateConfig, `{}`)
	p.WriteHome(".pi/agent/extensions/other.ts", otherWrite)
	p.open()
	answer := p.ask(Use(PiWrite("b.txt", "first\n"), PiWrite("b.txt", "second\n")))
	p.decide("a", "│ b.txt", "[write]", "first")
	p.finish(answer, "1 file changed +1 -1")
	p.files("b.txt", "first\n")
	p.has(p.lastRequest(), "written by the other extension", "Send it again")
}
