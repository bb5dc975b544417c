package service

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"runtime/debug"
	"sync"
	"time"

	"task-delta/snapshot"
	"task-delta/snapshot/store"
	"task-delta/snapshot/watch"
)

const (
	// IdleTimeout is how long a service waits for a request before it exits.
	IdleTimeout = 30 * time.Minute
	// quietAfter is when the memory that a burst of requests took is handed back.
	quietAfter = 5 * time.Second
)

type server struct {
	repo     *store.Repository
	resident *resident
	build    string
	stop     context.CancelFunc
}

// Serve is the service. It returns when it is stopped or has been idle, or when its worktree or
// its binary goes, and at once if another is running.
func Serve(ctx context.Context, repo *store.Repository, limits snapshot.Limits, idleTimeout time.Duration) error {
	if err := limits.AllowRoot(repo.Root); err != nil {
		return err
	}
	if _, err := repo.Prepare(); err != nil {
		return err
	}
	lock := serviceLock(repo)
	if locked, err := lock.TryLock(); !locked {
		return err
	}
	defer lock.Close()
	lockFile, err := os.Stat(lock.Path())
	if err != nil {
		return err
	}
	binary, _ := os.Executable()
	touched, stopWatching := watch.Touched(lock.Path(), repo.Dir, repo.GitDir, repo.Root, repo.Root+"/.git", binary)
	defer stopWatching()

	s := &server{repo: repo, build: build()}
	ctx, s.stop = context.WithCancel(ctx)
	s.resident = newResident(ctx, repo, limits)
	// A store that is being removed is left alone, or its removal would fail.
	storeIsThere := func() bool {
		now, err := os.Stat(lock.Path())
		_, rootErr := os.Stat(repo.Root + "/.git")
		return err == nil && rootErr == nil && os.SameFile(now, lockFile)
	}
	defer func() {
		if s.resident.close(); storeIsThere() {
			s.resident.Save()
			_ = os.Remove(filepath.Join(repo.Dir, socketName))
		}
	}()
	var handlers sync.WaitGroup
	defer handlers.Wait()
	defer s.stop()
	listener, err := listen(repo)
	if err != nil {
		return err
	}
	defer listener.Close()
	active := make(chan struct{}, 1)
	handlers.Go(func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			handlers.Go(func() { s.handle(ctx, connection, active) })
		}
	})

	idle, quiet := time.NewTimer(idleTimeout), time.NewTimer(idleTimeout)
	for {
		select {
		case <-active:
			idle.Reset(idleTimeout)
			quiet.Reset(quietAfter)
		case <-quiet.C:
			repo.Close()
			debug.FreeOSMemory()
		case <-touched:
			if !storeIsThere() || build() != s.build {
				return nil
			}
		case <-idle.C:
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}

func (s *server) handle(ctx context.Context, connection net.Conn, active chan<- struct{}) {
	const largestRequest = 1 << 20
	defer connection.Close()
	var question request
	if json.NewDecoder(io.LimitReader(impatient{connection}, largestRequest)).Decode(&question) != nil {
		return
	}
	select {
	case active <- struct{}{}:
	default:
	}
	answered := make(chan reply)
	go func() { answered <- s.answer(ctx, question) }()
	for beat := time.Tick(heartbeat); ; {
		select {
		case <-beat:
			_, _ = connection.Write([]byte("\n"))
		case answer := <-answered:
			_ = connection.SetWriteDeadline(time.Now().Add(patience))
			_ = json.NewEncoder(connection).Encode(answer)
			return
		}
	}
}

func (s *server) answer(ctx context.Context, question request) (answer reply) {
	switch {
	case question.Operation == stopServing || question.Build != s.build:
		s.stop()
		return reply{Leaving: true}
	case question.Operation == takeSnapshot:
		// A scan is quicker than waiting for the watches. After a failure, the caller's own try says why.
		if config, err := s.repo.Config(ctx); err == nil && reflect.DeepEqual(config, question.Config) && s.resident.isWarm() {
			answer.Snapshot, _ = s.resident.Take(ctx, question.Snapshot)
		}
		return answer
	case question.Operation == awaitWarmth:
		<-s.resident.warm
	}
	watches, failure := s.resident.watcher.Status()
	answer.Status = Status{PID: os.Getpid(), Warm: s.resident.isWarm(), Watches: watches}
	if failure != nil {
		answer.Status.Reason = failure.Error()
	}
	return answer
}
