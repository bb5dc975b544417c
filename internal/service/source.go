// Package service speeds snapshots up with a resident snapshotter that the kernel tells what changed.
//
// The service is one process per worktree, behind a socket in the private store. It is only ever a
// short cut: whatever goes wrong with it, the caller takes the snapshot itself.
package service

import (
	"context"
	"os"
	"strings"
	"sync"

	"task-delta/snapshot"
	"task-delta/snapshot/store"
	"task-delta/snapshot/watch"
)

// Use says what a process does about the service.
type Use int

const (
	// IfRunning uses a service that is running, and never leaves one behind.
	IfRunning Use = iota
	// StartIfSlow also starts one where a scan is slow enough to be felt.
	StartIfSlow
	// InProcess is for a process that stays. Where a scan is slow, it watches the worktree itself.
	InProcess
	// Off always scans.
	Off
)

// worthWatching is the number of paths from which a scan, at about a microsecond each, is felt.
const worthWatching = 5000

// TurnedOff reports whether the user has turned the service off.
func TurnedOff() bool {
	return strings.EqualFold(strings.TrimSpace(os.Getenv("TASK_DELTA_SERVICE")), "off")
}

// Source takes snapshots by the quickest way that is open to it. It is safe for concurrent use.
type Source struct {
	repo *store.Repository
	use  Use

	mu       sync.Mutex
	scanner  *snapshot.Snapshotter
	resident *resident
}

// NewSource returns a source of snapshots for a worktree.
func NewSource(repo *store.Repository, use Use) *Source {
	if TurnedOff() {
		use = Off
	}
	return &Source{repo: repo, use: use, scanner: snapshot.New(repo, nil)}
}

// Take takes a snapshot.
func (s *Source) Take(ctx context.Context, request snapshot.Request) (snapshot.Snapshot, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.resident != nil {
		return s.resident.Take(ctx, request)
	}
	running := false
	if s.use != Off {
		reply, err := askForSnapshot(ctx, s.repo, request)
		if running = err == nil && !reply.Leaving; running && !reply.Snapshot.Tree.IsZero() {
			return reply.Snapshot, nil
		}
	}
	taken, err := s.scanner.Take(ctx, request)
	if err != nil || running || s.scanner.Paths() < worthWatching || watch.Supported(s.repo.Root) != nil {
		return taken, err
	}
	switch s.use {
	case StartIfSlow:
		s.use = IfRunning
		_, _ = spawn(s.repo)
	case InProcess:
		s.scanner, s.resident = nil, newResident(context.WithoutCancel(ctx), s.repo, request.Limits)
	default:
	}
	return taken, nil
}

// Close releases what the source holds.
func (s *Source) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.resident != nil {
		s.resident.close()
		s.resident.Save()
		s.scanner, s.resident = snapshot.New(s.repo, nil), nil
	}
}
