//go:build e2e

package e2e

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
)

// These stories are the same for every agent that is joined through hooks.

func (c *client) recordsAndUndoesATask() {
	before := c.Tree()
	c.install()
	c.model.Script(
		Use(c.write("new.txt", "new\n")),
		Use(c.shell("echo two >> notes.txt; exit 3")),
		Say("first answer"), Say("second answer"),
	)
	c.run(c.batch("edit"))
	c.run(c.resume("chat"))
	c.wantTasks("edit: new.txt notes.txt")
	c.wantNoLeak("first answer")

	steps := c.Run("task-delta", "show", "--steps")
	write, shell := strings.Index(steps, c.write("", "").Tool), strings.Index(steps, "echo two")
	if write < 0 || shell < write || strings.Contains(steps, "outside") || strings.Contains(steps, "shared") {
		c.t.Errorf("want a step for the write, then one for the command:\n%s", steps)
	}
	c.Run("task-delta", "undo", "--yes")
	if c.Tree() != before {
		c.t.Errorf("undo left changes:\n%s", c.Git("status", "--short"))
	}
}

func (c *client) keepsTheUsersEditsOutOfAnInterruptedTask() {
	c.install()
	terminal := c.open()
	c.Run("task-delta", "doctor")
	c.model.Script(Use(c.write("new.txt", "new\n")), Say("first answer"))
	terminal.Submit("make a file")
	terminal.Wait("first answer", "1 file changed +1 -0")

	c.model.Script(Use(c.shell("echo two >> notes.txt")), Reply{Hold: make(chan struct{})})
	terminal.Submit("add a line")
	c.waitForTurns(4)
	c.interrupt(terminal)
	c.Write("mine.txt", "typed by the user\n")

	c.model.Script(Say("third answer"))
	terminal.Submit("never mind")
	terminal.Wait("third answer", "1 file changed +1 -0, interrupted")
	c.wantTasks("add a line!: notes.txt", "make a file: new.txt")
	c.wantNoLeak("first answer")
	c.Run("task-delta", "undo", "--yes")
	if got, want := c.Git("status", "--short"), "?? mine.txt\n?? new.txt"; got != want {
		c.t.Errorf("after undo the status is %q, want %q", got, want)
	}
}

func (c *client) waitForTurns(count int) {
	Eventually(c.t, func() bool {
		turns := 0
		for _, request := range c.model.Requests() {
			if !request.Side {
				turns++
			}
		}
		return turns >= count
	}, func() string { return "the model's turns" })
}

func (c *client) countsASubagentsWork() {
	c.install()
	c.scriptDelegation(func() {})
	c.run(c.batch("hand-it-over"))
	c.wantTasks("hand-it-over: child.txt")
}

// scriptDelegation has a sub-agent write a file, once wait has returned.
func (c *client) scriptDelegation(wait func()) {
	var delegated, wrote atomic.Bool
	c.answer = func(request Request) Reply {
		var reply Reply
		switch parent := strings.Contains(request.Body, "hand-it-over"); {
		case parent && !delegated.Swap(true):
			reply = Use(c.delegate("write the file"))
		case !parent && !wrote.Swap(true):
			wait()
			reply = Use(c.write("child.txt", "new\n"))
		default:
			return Say("all done")
		}
		reply.Calls[0].ID = "call_" + rand.Text()
		return reply
	}
}

func (c *client) worksOnceTheBinaryHasGone() {
	program := filepath.Join(c.Home, "copy")
	c.Run("cp", Binary(), program)
	c.Run(program, "install", c.name)
	check(c.t, os.Remove(program))
	c.model.Script(Use(c.write("new.txt", "new\n")), Say("done"))
	c.run(c.batch("edit"))
	if got := c.Read("new.txt"); got != "new\n" {
		c.t.Errorf("the agent wrote %q", got)
	}
	for _, request := range c.model.Requests() {
		if strings.Contains(request.Body, program) {
			c.t.Errorf("the model was told of %s", program)
		}
	}
	c.wantTasks()
}
