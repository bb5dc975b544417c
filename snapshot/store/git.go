package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// ErrNoGit says that Git is not installed.
var ErrNoGit = errors.New("git is not on PATH; install Git 2.39 or later")

// GitError is a Git command that failed.
type GitError struct {
	Command string
	Status  int
	// Message is what Git printed, on one line.
	Message string
}

func (e *GitError) Error() string {
	if e.Message == "" {
		return fmt.Sprintf("git %s ended with status %d", e.Command, e.Status)
	}
	return fmt.Sprintf("git %s: %s", e.Command, e.Message)
}

// pointsAtRepository reports whether a variable, such as a Git hook inherits, would lead Git away
// from the repository that holds the folder.
func pointsAtRepository(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	switch name {
	case "GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_PREFIX",
		"GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH",
		"GIT_NAMESPACE", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_CONFIG":
		return true
	}
	return false
}

// invocation is one run of Git.
type invocation struct {
	dir    string
	config []string
	env    []string
	stdin  []byte
	// waitDelay is as in [exec.Cmd].
	waitDelay time.Duration
}

func (i invocation) command(ctx context.Context, args ...string) *exec.Cmd {
	var options []string
	// Both settings name programs of the user's, which a capture must not run.
	for _, setting := range append([]string{"core.fsmonitor=false", "core.hooksPath=" + os.DevNull}, i.config...) {
		options = append(options, "-c", setting)
	}
	command := exec.CommandContext(ctx, "git", append(options, args...)...)
	command.Dir, command.WaitDelay = i.dir, i.waitDelay
	command.Env = slices.Concat(slices.DeleteFunc(os.Environ(), pointsAtRepository), i.env, []string{
		"GIT_OPTIONAL_LOCKS=0",
		"LANGUAGE=en", // some messages are matched
		// A partial clone must not fetch. Git before 2.39.4 knows only the second switch.
		"GIT_NO_LAZY_FETCH=1",
		"GIT_ALLOW_PROTOCOL=none",
	})
	return command
}

func (i invocation) run(ctx context.Context, args ...string) ([]byte, error) {
	command := i.command(ctx, args...)
	if i.stdin != nil {
		command.Stdin = bytes.NewReader(i.stdin)
	}
	output, err := command.Output()
	var exit *exec.ExitError
	switch {
	case err == nil:
		return output, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.As(err, &exit):
		return output, &GitError{Command: args[0], Status: exit.ExitCode(), Message: oneLine(exit.Stderr)}
	}
	return nil, startError(err)
}

func startError(err error) error {
	if errors.Is(err, exec.ErrNotFound) {
		return ErrNoGit
	}
	return fmt.Errorf("starting git: %w", err)
}

func oneLine(stderr []byte) string {
	return strings.TrimPrefix(strings.Join(strings.Fields(string(stderr)), " "), "fatal: ")
}

// git prepares a run of Git in the repository, with the private objects readable.
func (r *Repository) git() invocation {
	dir := r.Root
	if dir == "" {
		dir = r.GitDir
	}
	return invocation{dir: dir, env: []string{alternates(r.privateObjects(), r.pinnedObjects())}}
}

func alternates(dirs ...string) string {
	var quoted []string
	for _, dir := range dirs {
		if _, err := os.Stat(dir); err == nil {
			quoted = append(quoted, `"`+strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(dir)+`"`)
		}
	}
	return "GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strings.Join(quoted, string(os.PathListSeparator))
}

// GitVersion returns the version of the Git on PATH, such as "2.39.5".
func GitVersion(ctx context.Context) (string, error) {
	output, err := invocation{}.run(ctx, "version")
	return strings.TrimPrefix(strings.TrimSpace(string(output)), "git version "), err
}

// records splits output in which each record ends with a NUL.
func records(output []byte) []string {
	fields := strings.Split(string(output), "\x00")
	return fields[:len(fields)-1]
}
