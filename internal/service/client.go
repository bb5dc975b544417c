package service

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/gofrs/flock"

	"task-delta/internal/history"
	"task-delta/snapshot"
	"task-delta/snapshot/store"
	"task-delta/snapshot/watch"
)

// Status says how snapshots of a worktree are taken.
type Status struct {
	// PID is zero if no service answers.
	PID     int
	Warm    bool
	Watches int
	// Stuck is set if a service is there but does not answer.
	Stuck bool
	// Reason says why snapshots scan, and is empty if the service is watching.
	Reason string
}

func (s Status) String() string {
	switch {
	case s.PID == 0:
		return "scanning: " + s.Reason
	case s.Reason != "":
		return fmt.Sprintf("scanning in the service (process %d): %s", s.PID, s.Reason)
	case !s.Warm:
		return fmt.Sprintf("scanning: the service (process %d) is still setting its watches", s.PID)
	}
	return fmt.Sprintf("watching: the service (process %d) follows %d folders and files", s.PID, s.Watches)
}

var errNotRunning = errors.New("no service is running")

// Query returns the status of a worktree's service.
func Query(ctx context.Context, repo *store.Repository) Status {
	if err := unavailable(repo); err != nil {
		return Status{Reason: err.Error()}
	}
	reply, err := ask(ctx, repo, request{Operation: tellStatus})
	switch {
	case errors.Is(err, errNotRunning) || reply.Leaving:
		return Status{Reason: `no service is running; one starts by itself in a large worktree, or with "task-delta service start"`}
	case err != nil:
		return Status{Stuck: true, Reason: "the service does not answer"}
	}
	return reply.Status
}

func unavailable(repo *store.Repository) error {
	if TurnedOff() {
		return errors.New("TASK_DELTA_SERVICE is off")
	}
	if repo.Root == "" {
		return snapshot.ErrBare
	}
	return watch.Supported(repo.Root)
}

// Start starts a worktree's service unless one is running, and returns once it is warm.
// Where there can be none, the status says why.
func Start(ctx context.Context, repo *store.Repository) (Status, error) {
	if err := unavailable(repo); err != nil {
		return Status{Reason: err.Error()}, nil //nolint:nilerr // scanning is a mode, not a failure
	}
	var exited <-chan error
	for {
		reply, err := ask(ctx, repo, request{Operation: awaitWarmth})
		switch {
		case err == nil && !reply.Leaving:
			return reply.Status, nil
		case err != nil && !errors.Is(err, errNotRunning):
			return Status{}, fmt.Errorf("the service does not answer: %w", err)
		case exited == nil:
			if exited, err = spawn(repo); err != nil {
				return Status{}, fmt.Errorf("starting the service: %w", err)
			}
		}
		select {
		case <-time.After(history.LockRetry):
		case err := <-exited:
			if err != nil {
				return Status{}, fmt.Errorf(`the service ended (%w); "task-delta service run" shows why`, err)
			}
			exited = nil // it gave way to another, which may itself have been leaving
		case <-ctx.Done():
			return Status{}, ctx.Err()
		}
	}
}

// Stop ends a worktree's service, and reports whether one was running.
func Stop(ctx context.Context, repo *store.Repository) (wasRunning bool, err error) {
	if _, err = ask(ctx, repo, request{Operation: stopServing}); errors.Is(err, errNotRunning) {
		return false, nil
	} else if err != nil {
		return true, fmt.Errorf(`the service does not answer (%w); it is safe to kill its "task-delta service run" process`, err)
	}
	lock := serviceLock(repo)
	defer lock.Close()
	_, err = lock.TryLockContext(ctx, history.LockRetry)
	return true, err
}

func serviceLock(repo *store.Repository) *flock.Flock {
	return flock.New(repo.Dir+"/service.lock", flock.SetPermissions(store.FilePerm))
}

func askForSnapshot(ctx context.Context, repo *store.Repository, wanted snapshot.Request) (reply, error) {
	// No snapshot is worth waiting this long for, even from a service whose heart beats.
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	config, err := repo.Config(ctx)
	if err != nil {
		return reply{}, err
	}
	return ask(ctx, repo, request{Operation: takeSnapshot, Config: config, Snapshot: wanted})
}

func ask(ctx context.Context, repo *store.Repository, question request) (answer reply, err error) {
	connection, err := dial(repo)
	if err != nil {
		return reply{}, errNotRunning
	}
	defer connection.Close()
	defer context.AfterFunc(ctx, func() { _ = connection.Close() })()
	question.Build = build()
	if err := json.NewEncoder(connection).Encode(question); err != nil {
		return reply{}, err
	}
	err = json.NewDecoder(impatient{connection}).Decode(&answer)
	return answer, err
}

// impatient gives up on a service that misses several heartbeats.
type impatient struct{ net.Conn }

func (i impatient) Read(buffer []byte) (int, error) {
	_ = i.SetReadDeadline(time.Now().Add(patience))
	return i.Conn.Read(buffer)
}
