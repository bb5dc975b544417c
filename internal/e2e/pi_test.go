//go:build e2e && linux

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"task-delta/internal/gittest"
)

// piTest is Pi with task-delta installed, in a repository that holds a.txt and b.txt.
type piTest struct {
	*Pi
	*Terminal
	*testing.T
	tasks int
}

func newPiTest(t *testing.T) *piTest {
	t.Parallel()
	repo := gittest.New(t)
	repo.Write("a.txt", "one\ntwo\nthree\n")
	repo.Write("b.txt", "bee\n")
	repo.Commit()
	p := &piTest{Pi: NewPi(t, repo), T: t}
	p.Sandbox.Run("task-delta", "install", "pi")
	return p
}

func (p *piTest) open(args ...string) {
	p.Helper()
	p.Terminal = p.Sandbox.Terminal("pi", args...)
	p.Wait("m1 • ")
}

func (p *piTest) quit() {
	p.Helper()
	p.Submit("/quit")
	p.WaitExit()
}

// ask submits "prompt N", to which the model gives the replies and then "answer N".
func (p *piTest) ask(replies ...Reply) (answer string) {
	p.Helper()
	p.tasks++
	answer = fmt.Sprintf("answer %d", p.tasks)
	p.Model.Script(append(replies, Say(answer))...)
	p.Submit(fmt.Sprintf("prompt %d", p.tasks))
	return answer
}

// task runs a whole task, and waits for its compact line.
func (p *piTest) task(line string, replies ...Reply) {
	p.Helper()
	p.finish(p.ask(replies...), line)
}

func (p *piTest) finish(answer, line string) {
	p.Helper()
	p.WaitUntil(line+" after "+answer, func(screen string) bool {
		_, after, _ := strings.Cut(screen, answer)
		return strings.Contains(after, line+" (F6 for details)")
	})
}

type loggedTask struct {
	ID, Prompt            string
	Insertions, Deletions int
}

func (p *piTest) log() (tasks []loggedTask) {
	p.Helper()
	check(p, json.Unmarshal([]byte(p.Sandbox.Run("task-delta", "log", "--format", "json")), &tasks))
	return tasks
}

// files checks the content of files, given as pairs. Empty content stands for no file.
func (p *piTest) files(pairs ...string) {
	p.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if got, err := os.ReadFile(p.Path(pair[0])); string(got) != pair[1] || (err != nil) != (pair[1] == "") {
			p.Fatalf("%s holds %q (%v), want %q", pair[0], got, err, pair[1])
		}
	}
}

func (p *piTest) lastRequest() string {
	requests := p.Model.Requests()
	return requests[len(requests)-1].Body
}

func (p *piTest) has(text string, wanted ...string) {
	p.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			p.Fatalf("no %q in:\n%s", want, text)
		}
	}
}

func (p *piTest) lacks(text string, unwanted ...string) {
	p.Helper()
	for _, part := range unwanted {
		if strings.Contains(text, part) {
			p.Fatalf("%q is in:\n%s", part, text)
		}
	}
}

// signalChild signals the task-delta process that this test's Pi started.
func (p *piTest) signalChild(signal syscall.Signal) {
	p.Helper()
	children, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", p.PID()))
	check(p, err)
	for child := range strings.FieldsSeq(string(children)) {
		if program, _ := os.Readlink("/proc/" + child + "/exe"); program == Binary() {
			pid, _ := strconv.Atoi(child)
			process, err := os.FindProcess(pid)
			check(p, err)
			check(p, process.Signal(signal))
			return
		}
	}
	p.Fatal("Pi has no task-delta process")
}

func piScript(code string) Call { return Call{Tool: "codemode", Args: Object{"code": code}} }
