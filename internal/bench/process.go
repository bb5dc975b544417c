//go:build linux

package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// Output runs a command to its end, which must be a success, and returns what it printed.
func (o options) Output(command *exec.Cmd) string {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		o.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return string(output)
}

func (o options) run(dir, program string, args ...string) string {
	command := exec.Command(program, args...)
	command.Dir = dir
	return o.Output(command)
}

const memoryMode = "peak-memory"

// PeakMemory runs a command and returns the most memory that it, or any one child of it, held.
// A new process is charged with its parent's memory, so a fresh copy of this program starts it.
func (o options) PeakMemory(dir, program string, args ...string) int64 {
	self, err := os.Executable()
	o.Check(err)
	kibibytes, err := strconv.ParseInt(o.run(dir, self, append([]string{memoryMode, program}, args...)...), 10, 64)
	o.Check(err)
	return kibibytes << 10
}

func reportMemory(args []string) {
	command := exec.Command(args[0], args[1:]...)
	command.Stderr = os.Stderr
	if err := command.Run(); err != nil {
		log.Fatal(err)
	}
	fmt.Print(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
}
