package service

import (
	"fmt"
	"os"
	"time"

	"task-delta/snapshot"
	"task-delta/snapshot/store"
)

// A connection carries one JSON request and one JSON reply. Until the reply is ready, the service
// sends a line break every heartbeat, so that a caller can tell long work from none.
const (
	heartbeat = 100 * time.Millisecond
	patience  = 5 * heartbeat
)

const socketName = "service.sock"

type operation string

const (
	takeSnapshot operation = "snapshot"
	tellStatus   operation = "status"
	awaitWarmth  operation = "warm"
	stopServing  operation = "stop"
)

type request struct {
	Operation operation
	// Build tells the caller's binary from any other.
	Build string
	// Config is Git's configuration as the caller sees it, which its environment may change.
	Config   store.Config     `json:",omitzero"`
	Snapshot snapshot.Request `json:",omitzero"`
}

type reply struct {
	// Snapshot is zero if the caller had better take it itself.
	Snapshot snapshot.Snapshot `json:",omitzero"`
	Status   Status            `json:",omitzero"`
	// Leaving is set if the service is on its way out.
	Leaving bool `json:",omitempty"`
}

// build identifies the file that now stands where this program was started from.
func build() string {
	path, _ := os.Executable()
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
}
