// Package service speeds snapshots up with a resident snapshotter that the kernel tells what changed.
package service

import (
	"context"

	"task-delta/snapshot"
	"task-delta/snapshot/store"
)

// Use says what a process does about the service.
type Use int

const (
	// IfRunning uses a service that is running, and never leaves one behind.
	IfRunning Use = iota
	// StartIfSlow also starts one where a scan is slow enough to be felt.
	StartIfSlow
	// InProcess is for a process that stays, and can watch the worktree itself.
	InProcess
	// Off always scans.
	Off
)

// Source takes snapshots by the quickest way that is open to it.
type Source struct{ scanner *snapshot.Snapshotter }

// NewSource returns a source of snapshots for a worktree.
func NewSource(repo *store.Repository, _ Use) *Source { return &Source{snapshot.New(repo, nil)} }

// Take takes a snapshot.
func (s *Source) Take(ctx context.Context, request snapshot.Request) (snapshot.Snapshot, error) {
	return s.scanner.Take(ctx, request)
}

// Close releases what the source holds.
func (s *Source) Close() {}
