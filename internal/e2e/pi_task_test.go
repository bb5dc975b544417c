//go:build e2e && linux

package e2e

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

func mixedTask() []Reply {
	return []Reply{
		Use(PiWrite("new.txt", "fresh\n"), PiEdit("a.txt", "two", "2")),
		{Status: 503},
		Use(PiBash("rm b.txt")),
		Use(piScript(`text(await tools.write({path: "new.txt", content: "fresh\nagain\n"}))`)),
		Say("done"),
	}
}

func TestPiPrintModeIsInvisible(t *testing.T) {
	p := newPiTest(t)
	run := func() (Result, []Request) {
		earlier := len(p.Model.Requests())
		p.Model.Script(mixedTask()...)
		return p.Try("pi", "--tools", "+codemode", "-p", "change things", "and then?"), p.Model.Requests()[earlier:]
	}
	with, withRequests := run()
	if tasks := p.log(); len(tasks) != 1 || tasks[0] != (loggedTask{tasks[0].ID, "change things", 3, 2}) {
		t.Fatalf("the log holds %v", tasks)
	}
	steps := p.Sandbox.Run("task-delta", "show", "--steps")
	p.has(steps, "rm b.txt", "edit", "write")
	p.lacks(steps, "shared", "outside")

	p.Sh("git checkout -q . && git clean -fq")
	p.Sandbox.Run("task-delta", "uninstall", "pi")
	without, withoutRequests := run()
	if with != without || with.Status != 0 || len(withRequests) != 6 || len(withoutRequests) != 6 || len(p.log()) != 1 {
		t.Fatalf("with task-delta: %v, %d requests; without: %v, %d", with, len(withRequests), without, len(withoutRequests))
	}
	varying := regexp.MustCompile(`call_\d+|Wall time [0-9.]+`)
	for i := range withRequests {
		if a, b := varying.ReplaceAllString(withRequests[i].Body, ""), varying.ReplaceAllString(withoutRequests[i].Body, ""); a != b {
			t.Errorf("request %d differs:\n%s\n%s", i, a, b)
		}
	}
}

func TestPiJSONAndRPCModesRecordQuietly(t *testing.T) {
	p := newPiTest(t)
	p.Model.Script(Use(PiWrite("json.txt", "x\n")), Say("done"), Use(PiWrite("rpc.txt", "x\ny\n")), Say("done"))
	p.lacks(p.Sandbox.Run("pi", "--mode", "json", "by json"), "task-delta\"", "task-delta-start", "entry_appended")

	rpc := p.Command(t.Context(), "pi", "--mode", "rpc", "-c")
	in, err := rpc.StdinPipe()
	check(t, err)
	out, err := rpc.StdoutPipe()
	check(t, err)
	check(t, rpc.Start())
	fmt.Fprintln(in, `{"type":"prompt","message":"by rpc"}`)
	lines := bufio.NewScanner(out)
	for lines.Buffer(nil, 1<<20); lines.Scan(); {
		p.lacks(lines.Text(), "extension_ui_request", "entry_appended", "extension_error")
		if strings.Contains(lines.Text(), `"agent_settled"`) {
			in.Close()
		}
	}
	check(t, rpc.Wait())
	if tasks := p.log(); len(tasks) != 2 || tasks[0].Prompt != "by rpc" || tasks[1].Prompt != "by json" {
		t.Fatalf("the log holds %v", tasks)
	}
	p.open("-c")
	p.Wait("1 file changed +1 -0", "1 file changed +2 -0")
}

func TestPiCompactLineLasts(t *testing.T) {
	p := newPiTest(t)
	p.open("--tools", "+codemode")
	const line = "3 files changed +3 -2"
	p.task(line, mixedTask()[:4]...)
	p.Wait(p.ask(Use(PiBash("true"))))

	p.Submit("/reload")
	p.Wait("Reloaded", line)
	p.quit()
	p.open("-c", "--tui-mode", "regular")
	if screen := p.Wait(line, "answer 2"); strings.Count(screen, "F6 for details") != 1 {
		t.Errorf("a task that changed nothing has a line:\n%s", screen)
	}
	p.Resize(20, 50)
	p.Resize(140, 50)
	p.Press("F6")
	p.Wait("[ DIFF ]", "a.txt", "b.txt", "new.txt")
}

func TestPiAbortAndFollowUp(t *testing.T) {
	p := newPiTest(t)
	p.open()
	p.Model.Script(Use(PiWrite("c.txt", "c\n")), Reply{Text: "thinking aloud", Hold: make(chan struct{})})
	p.Submit("to be aborted")
	p.Wait("thinking aloud")
	p.Press("Escape")
	p.Wait("1 file changed +1 -0 (F6 for details)")

	hold := make(chan struct{})
	answer := p.ask(Use(PiWrite("d.txt", "d\n")), Reply{Text: "nearly there", Hold: hold}, Use(PiWrite("e.txt", "e\n")))
	p.Wait("nearly there")
	p.Type("one more thing")
	p.Press("M-Enter")
	p.Wait("Follow-up: one more thing")
	close(hold)
	p.finish(answer, "2 files changed +2 -0")
	if tasks := p.log(); len(tasks) != 2 {
		t.Errorf("the log holds %v", tasks)
	}
}

func TestPiSurvivesItsChild(t *testing.T) {
	p := newPiTest(t)
	p.open()
	hold := make(chan struct{})
	answer := p.ask(Use(PiWrite("c.txt", "c\n")), Reply{Text: "half way", Hold: hold, Calls: []Call{PiBash("echo d >d.txt")}})
	p.Wait("half way")
	p.signalChild(syscall.SIGKILL)
	close(hold)
	p.finish(answer, "2 files changed +2 -0")
	if screen := p.Screen(); strings.Count(screen, "task-delta process stopped") != 1 {
		t.Errorf("want one notice:\n%s", screen)
	}

	p.Press("F6")
	p.Wait("[ DIFF ]")
	p.signalChild(syscall.SIGKILL)
	p.WaitGone("[ DIFF ]")
	p.task("1 file changed +1 -0", Use(PiWrite("e.txt", "e\n")))

	p.signalChild(syscall.SIGSTOP)
	p.task("1 file changed +2 -0", Use(PiWrite("f.txt", "f\nf\n")))
	p.Wait("stopped answering")
	if tasks := p.log(); len(tasks) != 3 || tasks[0].Prompt != "prompt 3" {
		t.Errorf("the log holds %v", tasks)
	}
}

func TestPiCarriesOnWithOneNotice(t *testing.T) {
	const shim = ".pi/agent/extensions/task-delta.ts"
	for notice, spoil := range map[string]func(p *piTest){
		"not in a Git repository": func(p *piTest) { p.Remove(".git") },
		"cannot be run": func(p *piTest) {
			p.WriteHome(shim, strings.ReplaceAll(p.ReadHome(shim), Binary(), "/gone/task-delta"))
			for i, variable := range p.Env {
				p.Env[i] = strings.Replace(variable, filepath.Dir(Binary())+":", "", 1)
			}
		},
		"another version": func(p *piTest) {
			p.WriteHome(shim, strings.Replace(p.ReadHome(shim), `VERSION = "`, `VERSION = "old`, 1))
		},
		"needs Pi 1.11": func(p *piTest) {
			p.WriteHome(shim, strings.Replace(p.ReadHome(shim), "export default function taskDelta", `
				export default (pi) => taskDelta({ ...pi, registerToolRenderer: undefined });
				function taskDelta`, 1))
		},
	} {
		t.Run(notice, func(t *testing.T) {
			p := newPiTest(t)
			spoil(p)
			p.open()
			p.Wait(p.ask(Use(PiWrite("c.txt", "c\n"))))
			screen := p.Wait(p.ask(Use(PiBash("echo d >d.txt"))), notice)
			if strings.Count(screen, "Warning: task-delta") != 1 {
				t.Errorf("want one notice:\n%s", screen)
			}
			p.files("c.txt", "c\n", "d.txt", "d\n")
			p.quit()
		})
	}
}

func TestPiInstalledTwiceAndBesideAnotherWrite(t *testing.T) {
	p := newPiTest(t)
	p.Sandbox.Run("task-delta", "install", "pi", "--project")
	p.WriteHome(".pi/agent/extensions/other.ts", otherWrite)
	check(t, os.Mkdir(p.Path("sub"), 0o755))
	p.Model.Script(Use(PiWrite("sub/c.txt", "c\n")), Say("done"))
	p.Sandbox.Run("pi", "-a", "-p", "write")
	p.has(p.lastRequest(), "written by the other extension")
	if tasks := p.log(); len(tasks) != 1 || tasks[0].Insertions != 1 {
		t.Errorf("the log holds %v", tasks)
	}
	p.lacks(p.Sandbox.Run("task-delta", "show"), "interrupted")
}

const otherWrite = `
import { createWriteToolDefinition } from "@earendil-works/pi-coding-agent";
export default (pi) => {
  const write = createWriteToolDefinition(process.cwd());
  pi.registerTool({ ...write, async execute(...args) {
    await write.execute(...args);
    return { content: [{ type: "text", text: "written by the other extension" }] };
  } });
};`
