// Package host joins task-delta to coding agents: it installs their hooks and answers them.
//
// A hook call goes one way. The agent's adapter turns the payload into an event, the lifecycle
// turns the event into actions on a task, and the adapter turns what there is to say into a reply.
// Pi is installed from here too, but talks to a child process of its own: see package pi.
package host

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Agent is a coding agent that task-delta can be installed into.
type Agent struct {
	// Name is both the agent's command and its name on our command line.
	Name, Title string
	// NextStep is what is left for the user to do after installing.
	NextStep string

	decode func(payload []byte) (event, error)
	// reply wraps a message so that the user sees it and the model does not.
	reply func(message string) any

	// The file that we install into is in one of these folders.
	userFolder          func() (string, error)
	projectFolder, file string
	format              format
}

// Agents lists the agents that are supported.
func Agents() []Agent { return []Agent{piAgent(), claude(), codex(), gemini(), opencode()} }

// Names lists the names of the agents that are supported.
func Names() []string {
	var names []string
	for _, agent := range Agents() {
		names = append(names, agent.Name)
	}
	return names
}

// Find returns the agent with the given name.
func Find(name string) (Agent, error) {
	for _, agent := range Agents() {
		if strings.EqualFold(agent.Name, strings.TrimSpace(name)) {
			return agent, nil
		}
	}
	return Agent{}, fmt.Errorf("unknown agent %q; choose one of %s", name, strings.Join(Names(), ", "))
}

// Present reports whether the user seems to have the agent.
func (a Agent) Present() bool {
	if _, err := exec.LookPath(a.Name); err == nil {
		return true
	}
	folder, err := a.userFolder()
	if err == nil {
		_, err = os.Stat(folder)
	}
	return err == nil
}

// inHome returns the folder that a variable names, or else a folder in the user's home.
func inHome(variable, folder string) (string, error) {
	if value := os.Getenv(variable); value != "" {
		return value, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, folder), err
}
