//go:build e2e

package e2e

import (
	"slices"
	"testing"

	"task-delta/internal/gittest"
)

// client is a real agent that task-delta joins through hooks, set up against a scripted model.
type client struct {
	*Sandbox
	t     *testing.T
	name  string
	model *Model

	flags []string
	// batch and resume give the arguments that run one prompt, in a new session and in the last.
	batch, resume func(prompt string) []string
	write         func(path, content string) Call
	shell         func(command string) Call
}

func newClient(t *testing.T, name string, dialect Dialect) *client {
	t.Parallel()
	repo := gittest.New(t)
	repo.Write("notes.txt", "one\n")
	repo.Commit()
	return &client{Sandbox: NewSandbox(t, repo, name), t: t, name: name, model: NewModel(t, dialect)}
}

func (c *client) run(args []string) Result {
	c.t.Helper()
	return c.Try(c.name, slices.Concat(c.flags, args)...)
}
