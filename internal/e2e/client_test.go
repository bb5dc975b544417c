//go:build e2e

package e2e

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"task-delta/internal/gittest"
)

// client is a real agent that task-delta joins through hooks, set up against a scripted model.
type client struct {
	*Sandbox
	t     *testing.T
	name  string
	model *Model
	// answer, when set, replaces the model's script, which cannot tell two agents apart.
	answer func(Request) Reply

	flags []string
	// batch and resume give the arguments that run one prompt, in a new session and in the last.
	batch, resume func(prompt string) []string
	// open starts the terminal interface, and returns once it takes a prompt.
	open      func() *Terminal
	interrupt func(*Terminal)

	write    func(path, content string) Call
	shell    func(command string) Call
	delegate func(prompt string) Call
}

func newClient(t *testing.T, name string, dialect Dialect) *client {
	t.Parallel()
	repo := gittest.New(t)
	repo.Write("notes.txt", "one\n")
	repo.Commit()
	c := &client{Sandbox: NewSandbox(t, repo, name), t: t, name: name}
	c.model = NewModel(t, func(w http.ResponseWriter, request Request, reply Reply, hold func()) {
		if c.answer != nil && !request.Side {
			reply = c.answer(request)
		}
		dialect(w, request, reply, hold)
	})
	return c
}

func (c *client) install() { c.Run("task-delta", "install", c.name) }

func (c *client) run(args []string) {
	c.t.Helper()
	c.Run(c.name, slices.Concat(c.flags, args)...)
}

func (c *client) terminal(ready string) *Terminal {
	terminal := c.Terminal(c.name, c.flags...)
	terminal.Wait(ready)
	return terminal
}

func escape(shows string) func(*Terminal) {
	return func(terminal *Terminal) {
		terminal.Press("Escape")
		terminal.Wait(shows)
	}
}

// wantTasks checks the history, newest first, as "prompt: paths", with a "!" after an interrupted prompt.
func (c *client) wantTasks(want ...string) {
	c.t.Helper()
	var tasks []struct {
		ID, Agent, Prompt string
		Interrupted       bool
		Files             []struct{ Path string }
	}
	check(c.t, json.Unmarshal([]byte(c.Run("task-delta", "log", "--format", "json")), &tasks))
	var got []string
	for _, task := range tasks {
		check(c.t, json.Unmarshal([]byte(c.Run("task-delta", "show", task.ID, "--format", "json")), &task))
		line := task.Prompt + map[bool]string{true: "!"}[task.Interrupted] + ":"
		for _, file := range task.Files {
			line += " " + file.Path
		}
		if got = append(got, line); task.Agent != c.name {
			c.t.Errorf("the task's agent is %q", task.Agent)
		}
	}
	if !slices.Equal(got, want) {
		c.t.Fatalf("the tasks are %q, want %q\n%s", got, want, c.Try("task-delta", "doctor").Stdout)
	}
}

// wantNoLeak checks every request, the last of which must have carried the earlier conversation.
func (c *client) wantNoLeak(earlier string) {
	c.t.Helper()
	requests := slices.DeleteFunc(c.model.Requests(), func(r Request) bool { return r.Side })
	if !strings.Contains(requests[len(requests)-1].Body, earlier) {
		c.t.Errorf("the last request lacks %q, so it could not have shown a leak", earlier)
	}
	for _, request := range c.model.Requests() {
		// The name of the repository's folder may be spelled in several ways.
		body := strings.ReplaceAll(request.Body, "task-delta-repo", "")
		for _, ours := range []string{"task-delta", " changed +"} {
			if at := strings.Index(body, ours); at >= 0 {
				c.t.Errorf("the model was sent %q", body[max(at-100, 0):min(at+100, len(body))])
			}
		}
	}
}
