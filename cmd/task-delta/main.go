// Command task-delta says exactly what a coding agent's task changed, explains it, and takes it back.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"task-delta/internal/hush"
	"task-delta/overlay/text"
)

// Exit statuses.
const (
	statusFailure = 1
	statusUsage   = 2
	statusLimit   = 3
)

// exitStatus ends the program with a status, once its cause has been shown.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// usageError is a mistake in the command line that only the command itself can see.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() {
	hush.End()
	// Most commands are over before collecting garbage would repay its cost.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(256 << 20)
	os.Exit(run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	root := newRootCommand(a)
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)

	var status exitStatus
	switch {
	case err == nil:
		return 0
	case errors.As(err, &status):
		return int(status)
	case !a.running || errors.As(err, new(usageError)):
		a.say("%s; see \"%s --help\"", text.OneLine(err.Error()), command.CommandPath())
		return statusUsage
	}
	a.warn(err)
	return statusFailure
}
