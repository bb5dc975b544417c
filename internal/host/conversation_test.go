package host

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"task-delta/internal/gittest"
	"task-delta/internal/history"
	"task-delta/internal/service"
	"task-delta/internal/task"
	"task-delta/settings"
)

// conversation is one session of an agent in a real repository.
type conversation struct {
	speaker
	moment
	t    *testing.T
	repo *gittest.Repo
	hook Hook
}

func (s speaker) in(t *testing.T, repo *gittest.Repo) *conversation {
	return &conversation{
		speaker: s, t: t, repo: repo, moment: moment{session: rand.Text(), dir: repo.Dir},
		hook: Hook{Agent: s.agent.Name, Options: task.Options{Settings: settings.Default(), Service: service.Off}},
	}
}

// send returns the message for the user. A reply may hold nothing else, since agents give the rest to the model.
func (c *conversation) send(payload []byte) string {
	c.t.Helper()
	var stdout bytes.Buffer
	if c.hook.Answer(c.t.Context(), bytes.NewReader(payload), &stdout); stdout.Len() == 0 {
		return ""
	}
	var reply map[string]string
	if err := json.Unmarshal(stdout.Bytes(), &reply); err != nil || len(reply) != 1 || reply[c.userOnly] == "" {
		c.t.Fatalf("the reply is %q", &stdout)
	}
	return reply[c.userOnly]
}

// expect sends an event, and wants a one-line message that holds want, or none if that is empty.
func (c *conversation) expect(meaning kind, want string) {
	c.t.Helper()
	if got := c.send(c.say(meaning, c.moment)); !strings.Contains(got, want) || (got == "") != (want == "") || strings.Contains(got, "\n") {
		c.t.Fatalf("%s gave %q, want %q", c.names[meaning], got, want)
	}
}

// ask begins a new turn.
func (c *conversation) ask(prompt, want string) {
	c.t.Helper()
	c.turn, c.prompt, c.tool = rand.Text(), prompt, ""
	c.expect(prompted, want)
}

// run makes a shell call that really runs.
func (c *conversation) run(command string) {
	c.t.Helper()
	c.tool, c.command, c.callID = c.shell, command, rand.Text()
	c.expect(callBegan, "")
	c.repo.Sh(command)
	c.expect(callEnded, "")
}

// wantTasks checks the session's tasks, newest first, as "prompt: paths marks".
func (c *conversation) wantTasks(want ...string) (newest history.Detail) {
	c.t.Helper()
	worktree := must(task.Open(c.t.Context(), c.repo.Dir, c.hook.Options))
	defer worktree.Close()
	var got []string
	for _, recorded := range slices.Backward(must(worktree.Tasks(history.Query{Session: c.session}))) {
		newest = must(worktree.Detail(recorded.ID))
		line := recorded.Prompt + ":"
		for _, file := range newest.Files {
			line += " " + file.Path
		}
		line += map[bool]string{true: " interrupted"}[recorded.Interrupted] + map[bool]string{true: " overlapping"}[recorded.Overlapping]
		if got = slices.Insert(got, 0, line); recorded.Agent != c.agent.Name {
			c.t.Errorf("the task's agent is %q", recorded.Agent)
		}
	}
	if !slices.Equal(got, want) {
		c.t.Fatalf("the tasks are %q, want %q", got, want)
	}
	return newest
}

func describeSteps(detail history.Detail) string {
	var steps []string
	for _, step := range detail.Steps {
		steps = append(steps, fmt.Sprintf("[%s%s] %s", step.Call.Label, step.Call.Path, step.Files[0].Path))
	}
	return strings.Join(steps, ", ")
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
