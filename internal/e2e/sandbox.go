// Package e2e drives real coding agents against a scripted model. Run its tests with "make e2e",
// which installs the agents that the agents folder pins and cuts the tests off from the network.
package e2e

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"task-delta/internal/gittest"
)

// patience bounds every wait. It only runs out when a test fails.
const patience = 60 * time.Second

// Sandbox is a repository and a fresh home. Programs run in it see Env and nothing else.
type Sandbox struct {
	*gittest.Repo
	Home string
	Env  []string
	t    gittest.T
}

// CheckOffline returns an error unless loopback is the only network.
func CheckOffline() error {
	interfaces, err := net.Interfaces()
	for _, found := range interfaces {
		if found.Flags&net.FlagUp != 0 && found.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("the agents could reach the network through %s: run this with make", found.Name)
		}
	}
	return err
}

// Binary returns the path of the task-delta under test.
func Binary() string { return os.Getenv("E2E_BINARY") }

// Modules returns the node_modules folder in which a pinned agent is installed.
func Modules(agent string) string {
	return filepath.Join(os.Getenv("E2E_AGENTS"), agent, "node_modules")
}

// NewSandbox returns a sandbox around repo, with task-delta and the pinned agent first on its PATH.
func NewSandbox(t gittest.T, repo *gittest.Repo, agent string) *Sandbox {
	t.Helper()
	home, err := os.MkdirTemp("", "e2e")
	check(t, err)
	t.Cleanup(func() { os.RemoveAll(home) })
	check(t, os.Mkdir(filepath.Join(home, "tmp"), 0o700))

	path := []string{filepath.Dir(Binary()), filepath.Join(Modules(agent), ".bin")}
	for _, tool := range []string{"node", "git"} {
		found, err := exec.LookPath(tool)
		check(t, err)
		path = append(path, filepath.Dir(found))
	}
	env := append(gittest.Env(home),
		"PATH="+strings.Join(append(path, "/usr/bin", "/bin"), ":"),
		"TMPDIR="+filepath.Join(home, "tmp"),
		"LANG=C.UTF-8",
		"SHELL=/bin/sh",
		"NODE_COMPILE_CACHE="+filepath.Join(Modules(agent), ".compiled"),
	)
	return &Sandbox{Repo: repo, Home: home, Env: env, t: t}
}

// WriteHome writes a file under the home folder, and makes the folders above it.
func (s *Sandbox) WriteHome(path, content string) {
	s.t.Helper()
	gittest.At(s.t, s.Home).Write(path, content)
}

// ReadHome returns the content of a file under the home folder.
func (s *Sandbox) ReadHome(path string) string {
	s.t.Helper()
	return gittest.At(s.t, s.Home).Read(path)
}

// Result is what a program printed and how it ended.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Try runs a program in the repository with no input, whatever its exit status.
func (s *Sandbox) Try(program string, args ...string) Result {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	command := s.Command(ctx, program, args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil || ctx.Err() != nil {
		s.t.Fatalf("%s %q did not finish: %v\n%s%s", program, args, err, &stdout, &stderr)
	}
	return Result{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// Run runs a program that must succeed, and returns its standard output.
func (s *Sandbox) Run(program string, args ...string) string {
	s.t.Helper()
	result := s.Try(program, args...)
	if result.Status != 0 {
		s.t.Fatalf("%s %q: status %d\n%s%s", program, args, result.Status, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// Command prepares a program, which is looked up on the sandbox's PATH.
func (s *Sandbox) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "env", append([]string{program}, args...)...)
	command.Dir, command.Env, command.WaitDelay = s.Dir, s.Env, time.Second
	return command
}

// Eventually waits until done reports true, and otherwise fails with what describe returns.
func Eventually(t gittest.T, done func() bool, describe func() string) {
	t.Helper()
	poll := time.NewTicker(30 * time.Millisecond)
	defer poll.Stop()
	for deadline := time.Now().Add(patience); !done(); <-poll.C {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", describe())
		}
	}
}

func check(t gittest.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}
