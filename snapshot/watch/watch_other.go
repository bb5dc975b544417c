//go:build !linux

package watch

import (
	"errors"
	"runtime"
)

// Supported says why a working tree cannot be watched.
func Supported(string) error { return errors.New(runtime.GOOS + " has no watcher that is exact") }

// Watcher never knows what changed on this system.
type Watcher struct{}

// New returns a watcher that watches nothing.
func New(string) *Watcher { return &Watcher{} }

// Changed says that nothing is known.
func (*Watcher) Changed() (paths []string, known bool) { return nil, false }

// WatchFolder does nothing.
func (*Watcher) WatchFolder(string) {}

// WatchFile does nothing.
func (*Watcher) WatchFile(string) (beingWritten bool) { return false }

// Status says why nothing is watched.
func (*Watcher) Status() (watches int, failure error) { return 0, Supported("") }

// Close does nothing.
func (*Watcher) Close() {}

// Touched returns a channel that never receives.
func Touched(...string) (touched <-chan struct{}, stop func()) { return nil, func() {} }
