//go:build unix

package main

import (
	"os"

	"golang.org/x/sys/unix"
)

var relayedSignals = []os.Signal{unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGQUIT, unix.SIGUSR1, unix.SIGUSR2}

// sentByTerminal reports whether a signal came from a key, in which case the command has had it too.
func sentByTerminal(received os.Signal) bool {
	if received != unix.SIGINT && received != unix.SIGQUIT {
		return false
	}
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	foreground, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && foreground == unix.Getpgrp()
}
