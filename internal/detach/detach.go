// Package detach starts this program again, as a process that outlives its caller.
package detach

import (
	"os"
	"os/exec"
	"path/filepath"
)

// Start runs the program with args. The process holds nothing of its caller's: no terminal, pipe or
// working directory. An agent waits for the pipes of its hooks to close.
func Start(args ...string) (exited <-chan error, err error) {
	binary, err := os.Executable()
	if err != nil {
		return nil, err
	}
	closeInherited()
	command := exec.Command(binary, args...)
	command.Dir, command.SysProcAttr = filepath.VolumeName(binary)+string(filepath.Separator), ownSession()
	if err := command.Start(); err != nil {
		return nil, err
	}
	done := make(chan error, 1)
	go func() { done <- command.Wait() }()
	return done, nil
}
