package main

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"task-delta/internal/report"
	"task-delta/internal/service"
	"task-delta/internal/task"
)

func newRunCommand(a *app) *cobra.Command {
	var prompt string
	command := &cobra.Command{
		Use:   "run [--prompt TEXT] -- COMMAND...",
		Short: "Run a command and record what it changes",
		Long: `Run a command and record what it changes as one task, even if it fails or is interrupted.
The terminal, signals and exit status pass through. The summary goes to stderr.`,
		Example: `  task-delta run -- npm run format
  task-delta run --prompt "Fix the flaky test" -- claude -p "Fix the flaky test"`,
		DisableFlagsInUseLine: true,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usagef("name a command to run")
			}
			return a.runAsTask(command.Context(), cmp.Or(prompt, shellquote.Join(args...)), args)
		},
	}
	command.Flags().SetInterspersed(false)
	addPromptFlag(command, &prompt)
	return command
}

func (a *app) runAsTask(ctx context.Context, prompt string, args []string) error {
	worktree, err := a.open(ctx, service.IfRunning)
	if err != nil {
		return err
	}
	defer worktree.Close()

	// Signals stay caught until the task is recorded, so that a second Ctrl+C cannot lose it.
	signals := make(chan os.Signal, len(relayedSignals))
	defer signal.Stop(signals)
	status, ran := 0, false
	done := a.progress("Taking the baseline")
	settled, err := worktree.Run(ctx, task.Start{Prompt: prompt}, func() (interrupted bool) {
		done()
		status, interrupted = a.runCommand(args, signals)
		ran, done = true, a.progress("Settling")
		return interrupted
	})
	if done(); err == nil {
		err = printTask(ctx, a.stderr, worktree, settled, reportOptions(a.stderr, report.Text))
	}
	if err != nil {
		a.warn(err)
	}
	if !ran {
		a.say("running the command without recording it")
		status, _ = a.runCommand(args, signals)
	}
	return exitStatus(status)
}

// runCommand returns the status that a shell would give.
func (a *app) runCommand(args []string, signals chan os.Signal) (status int, interrupted bool) {
	const cannotRun, notFound, signalled = 126, 127, 128
	command := exec.Command(args[0], args[1:]...)
	command.Dir, command.Stdin, command.Stdout, command.Stderr = a.dir, a.stdin, a.stdout, a.stderr
	// A signal that is ignored, as under nohup, must stay so for the command.
	signal.Notify(signals, slices.DeleteFunc(slices.Clone(relayedSignals), signal.Ignored)...)
	if err := command.Start(); err != nil {
		if a.warn(err); errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			return notFound, false
		}
		return cannotRun, false
	}
	exited := make(chan error, 1)
	go func() { exited <- command.Wait() }()
	for {
		select {
		case received := <-signals:
			interrupted = interrupted || endsWork(received)
			if !sentByTerminal(received) {
				_ = command.Process.Signal(received)
			}
		case <-exited:
			if wait, ok := command.ProcessState.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
				return signalled + int(wait.Signal()), true
			}
			status = command.ProcessState.ExitCode()
			return status, status != 0 && (interrupted || len(signals) > 0)
		}
	}
}

func endsWork(received os.Signal) bool {
	return slices.Contains([]os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}, received)
}
