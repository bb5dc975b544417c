//go:build e2e && linux

package e2e

import (
	"regexp"
	"strings"
	"testing"
)

func TestPiCodemodeChanges(t *testing.T) {
	p := newPiTest(t)
	p.Write(".gitignore", "*.log\n")
	p.open("--tools", "+codemode")
	p.Resize(140, 120)
	p.task("3 files changed +13 -2", Use(piScript(`
		await tools.write({path: "long.txt", content: Array.from({length: 12}, (_, i) => "row" + (i + 1) + "\n").join("")});
		await Promise.all(["two words", "two things"].map((newText, i) => tools.edit({path: "a.txt", edits: [{oldText: ["two", "two words"][i], newText}]})));
		await tools.bash({command: "rm b.txt"});
		await tools.write({path: "big.log", content: "x\n".repeat(2001)});
		throw new Error("late failure")`)))
	preview := []string{"File changes (5)", "long.txt [write · new] +12 -0", "row8", "… (4 more lines, ctrl+o to expand)", "a.txt [edit] +1 -1", "… (2 more changes, ctrl+o to expand)"}
	p.lacks(p.Wait(append(preview, "late failure")...), " row9", "b.txt [bash")
	if styled := p.StyledScreen(); !regexp.MustCompile("\x1b\\[7m(\x1b[^m]*m)*things").MatchString(styled) {
		t.Errorf("the changed word is not highlighted:\n%q", styled)
	}
	p.lacks(p.lastRequest(), "File changes", "taskDelta", "row9")

	p.quit()
	p.open("--tools", "+codemode", "-c")
	p.Resize(140, 120)
	p.Wait(preview...)
	p.Press("C-o")
	p.Wait("row12", "b.txt [bash · deleted] +0 -1", "Diff omitted: file too large (previous 0 bytes, new 4,002 bytes)")
	p.Press("C-o")
	p.Wait(preview...)
}

func TestPiCodemodeKeepsParallelScriptsApart(t *testing.T) {
	p := newPiTest(t)
	p.open("--tools", "+codemode")
	p.Resize(140, 100)
	answer := p.ask(Use(
		piScript(`await tools.write({path: "left.txt", content: "l\n"}); await tools.bash({command: "until rm .git/go 2>/dev/null; do sleep 0.05; done"})`),
		piScript(`await tools.write({path: "right.txt", content: "r\n"})`),
	), Use(PiWrite("direct.txt", "d\n")))
	p.Wait("left.txt [write · new]", "right.txt [write · new]")
	p.Write(".git/go", "")
	p.finish(answer, "3 files changed +3 -0")
	if screen := p.Screen(); strings.Count(screen, "File changes (1)") != 2 || strings.Contains(screen, "direct.txt [") {
		t.Errorf("want one change under each script and none for the direct call:\n%s", screen)
	}
}

// Pi stands in for PiG, with the shim's detection forced.
func TestPiCodemodeEntryForPiG(t *testing.T) {
	p := newPiTest(t)
	const shim = ".pi/agent/extensions/task-delta.ts"
	p.WriteHome(shim, strings.Replace(p.ReadHome(shim), "const pig = ", "const pig = true || ", 1))
	p.open("--tools", "+codemode")
	p.task("1 file changed +10 -0", Use(piScript(`await tools.write({path: "c.txt", content: "c\n".repeat(9) + "last\n"})`)))
	if screen := p.Wait("File changes (1) in codemode call call_1", "c.txt [write · new] +10 -0"); strings.Count(screen, "File changes") != 1 {
		t.Errorf("the changes show twice:\n%s", screen)
	}
	p.lacks(p.lastRequest(), "File changes")
	p.Submit("/reload")
	p.Wait("Reloaded", "2 more lines")
	p.Press("C-o")
	p.Wait("+10 last")
}
