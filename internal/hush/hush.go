// Package hush stops Bubble Tea from querying the terminal while the program starts.
//
// Bubble Tea's init asks for the background colour before main runs, whatever
// the command, and waits five seconds if no answer comes. It does not ask when
// CI is set. This package imports only os, so Go initialises it first.
package hush

import "os"

var before, wasSet = os.LookupEnv("CI")

func init() { _ = os.Setenv("CI", "1") }

// End puts the environment back. The main package calls it from its init.
func End() {
	if wasSet {
		_ = os.Setenv("CI", before)
	} else {
		_ = os.Unsetenv("CI")
	}
}
