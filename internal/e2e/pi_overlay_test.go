//go:build e2e && linux

package e2e

import (
	"regexp"
	"strings"
	"testing"
)

func (p *piTest) closeOverlay(key string) {
	p.Helper()
	p.Press(key)
	p.WaitGone("Task Delta")
}

// listed opens the overlay and checks which tasks it lists.
func (p *piTest) listed(prompts ...string) {
	p.Helper()
	p.Press("C-u", "F6")
	p.WaitUntil("the tasks "+strings.Join(prompts, ", "), func(screen string) bool {
		var found []string
		for _, row := range regexp.MustCompile(`\d\d:\d\d prompt (\d)`).FindAllStringSubmatch(screen, -1) {
			found = append(found, row[1])
		}
		return strings.Join(found, "") == strings.Join(prompts, "") && (len(found) > 0 || strings.Contains(screen, "No task"))
	})
	p.closeOverlay("F6")
}

func TestPiOverlayWhileTheAgentStreams(t *testing.T) {
	p := newPiTest(t)
	p.open()
	p.task("1 file changed +80 -0", Use(PiBash("seq -f row%g 80 >long.txt")))
	hold := make(chan struct{})
	answer := p.ask(Use(PiEdit("a.txt", "two", "2")), Reply{Text: "half way", Hold: hold, Calls: []Call{PiWrite("late.txt", "x\n")}})
	p.Wait("half way")
	p.Press("F6")
	p.Wait("[ DIFF ]", "running", "-two")
	close(hold)
	p.WaitUntil("the settled task", func(screen string) bool {
		return strings.Contains(screen, "late.txt") && !strings.Contains(screen, "running")
	})
	p.Press("End")
	p.Wait("+row1 ")
	p.Press("Tab", "Tab", "End")
	p.Wait("+row80")
	p.Press("Home")
	p.Wait("+row1 ")

	p.Resize(100, 30)
	p.WaitUntil("27 rows of 100 columns", func(screen string) bool {
		_, box, _ := strings.Cut(screen, "╭")
		box, _, closed := strings.Cut(box, "╯")
		top, _, _ := strings.Cut(box, "\n")
		return closed && strings.Count(box, "\n") == 26 && len([]rune(top)) == 99
	})
	p.closeOverlay("Escape")
	p.finish(answer, "2 files changed +2 -1")

	p.Submit("/git-summary")
	p.Wait("[ DIFF ]", "-two")
	p.Press("c")
	p.Wait("Comment")
	p.Type("\x1b[200~größer \x1b[201~\x1b[1;2Pplease")
	p.Wait("größer please")
	p.Press("Enter")
	p.WaitGone("Comment on")
	p.closeOverlay("m")
	p.Wait("I reviewed your changes", "a.txt", "größer please")
}

func TestPiExplains(t *testing.T) {
	const explanation = "## What changed\n- two became a digit\n## Behavioural impact\n- none\n## Notable risks\n- none evident\n"
	p := newPiTest(t)
	p.open()
	p.task("1 file changed +1 -1", Use(PiEdit("a.txt", "two", "2")))
	p.Model.ScriptSide(
		Reply{Text: "## What changed\n- still arriving", Hold: make(chan struct{})},
		Say(explanation),
		Say("## Stated intent\n- asked for\n## Objective evidence\n- a line\n## Likely rationale\n- brevity\n## Uncertainty\n- some\n"),
		Reply{Status: 401},
		Say(strings.Replace(explanation, "two became a digit", "a second opinion", 1)),
	)
	p.Press("F6")
	p.Wait("[ DIFF ]", "-two", "mock/m1")
	p.Press("e")
	p.Wait("[ EXPLANATION ]", "Working...", "still arriving")
	p.Press("d")
	Eventually(t, func() bool { return p.Model.Requests()[2].Dropped }, func() string { return "the request to be cancelled" })
	p.Press("e")
	p.Wait("two became a digit", "Produced by mock/m1")
	p.has(p.lastRequest(), "+2", `"reasoning_effort":"medium"`)
	p.lacks(p.lastRequest(), "prompt 1", "answer 1", `"tools"`)
	p.Press("w")
	p.Wait("[ RATIONAL ]", "brevity")
	p.has(p.lastRequest(), "prompt 1")
	p.lacks(p.lastRequest(), "answer 1")
	p.Press("r")
	p.Wait("scripted failure 401")
	p.closeOverlay("Enter")

	p.Submit("/task-delta-settings")
	p.Wait("[ SETTINGS ]", "Current Pi model", "Current Pi effort")
	p.Press("Left")
	p.Wait("mock/m2")
	p.closeOverlay("s")
	const saved = ".pi/agent/pi-task-delta.json"
	p.has(p.ReadHome(saved), `"mock/m2"`)

	p.quit()
	p.open("-c")
	p.Press("F6")
	p.Wait("[ DIFF ]", "-two")
	p.Press("e")
	p.Wait("two became a digit", "Produced by mock/m1", "mock/m2")
	p.Press("r")
	p.Wait("a second opinion", "Produced by mock/m2")
	p.has(p.lastRequest(), `"model":"m2"`, `"reasoning_effort":"high"`)

	p.WriteHome(saved, `{"model": "mock/gone"}`)
	p.Press("r")
	p.Wait("mock/gone is no longer available")
	p.closeOverlay("C-c")
	p.Wait(p.ask())
	p.lacks(p.lastRequest(), "digit", "opinion", "brevity", "F6")
}

func TestPiOverlayFollowsTheSession(t *testing.T) {
	p := newPiTest(t)
	p.open()
	p.task("1 file changed +1 -0", Use(PiWrite("x", "1\n")))
	p.task("1 file changed +2 -0", Use(PiWrite("y", "1\n2\n")))
	p.Submit("/clone")
	p.Wait("Cloned")
	p.listed("2", "1")

	p.Submit("/fork")
	p.Wait("Fork from")
	p.Press("Enter")
	p.Wait("Forked", "1 file changed +1 -0 (F6")
	p.listed("1")
	p.task("1 file changed +3 -0", Use(PiWrite("z", "1\n2\n3\n")))
	p.listed("3", "1")

	p.Submit("/new")
	p.Wait("New session")
	p.listed()
	if tasks := p.log(); len(tasks) != 3 {
		t.Errorf("the log holds %v", tasks)
	}
}
