package main

import "os"

var relayedSignals = []os.Signal{os.Interrupt}

// sentByTerminal is always true: the console sends Ctrl+C to every process attached to it.
func sentByTerminal(os.Signal) bool { return true }
