package history

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"task-delta/snapshot/store"
)

// Expire marks a task as expired, which needs no free space. [Store.Strip] must follow.
func (s *Store) Expire(id string) error {
	// The new name shows a later run that this one was cut short.
	return os.Rename(s.PromptFile(id), filepath.Join(s.TaskDir(id), "expiring"))
}

// Remains lists what an expired task's folder still holds besides its list of files.
func (s *Store) Remains(id string) (paths []string) {
	entries, _ := os.ReadDir(s.TaskDir(id))
	for _, entry := range entries {
		if path := filepath.Join(s.TaskDir(id), entry.Name()); path != s.DetailFile(id) {
			paths = append(paths, path)
		}
	}
	return paths
}

// Strip leaves of an expired task only its list of files. Its steps go too, as they quote commands.
func (s *Store) Strip(id string) error {
	remains := s.Remains(id)
	if len(remains) == 0 {
		return nil
	}
	detail, err := s.Detail(id)
	if err == nil && len(detail.Steps) > 0 {
		detail.Steps = nil
		err = s.writeDetail(id, detail)
	}
	if err != nil {
		remains = append([]string{s.DetailFile(id)}, remains...)
	}
	return RemoveAll(remains)
}

// RemoveAll removes files and folders, and stops at the first that it cannot.
func RemoveAll(paths []string) error {
	for _, path := range paths {
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	return nil
}

// Journals returns the tasks that are running or have yet to be recorded, and the journal files that
// are too damaged to say whose they are. Unlike [Store.RunningJournals], it fails rather than miss one.
func (s *Store) Journals() (journals []*Journal, damaged []string, err error) {
	entries, err := os.ReadDir(s.runningDir())
	for _, entry := range entries {
		path := filepath.Join(s.runningDir(), entry.Name())
		if suffix := filepath.Ext(path); suffix != runningSuffix && suffix != endedSuffix {
			continue
		}
		if journal := s.readJournal(path); journal != nil {
			journals = append(journals, journal)
		} else if _, readErr := os.ReadFile(path); readErr == nil {
			damaged = append(damaged, path)
		} else {
			err = errors.Join(err, unlessGone(readErr))
		}
	}
	return journals, damaged, unlessGone(err)
}

func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Leftovers lists what killed processes left: half-written files, and the folders of tasks that
// are not known. It is sure only while no task can start.
func (s *Store) Leftovers(known func(id string) bool) []string {
	paths := store.OldLeftovers(s.dir)
	folders, _ := os.ReadDir(s.dir)
	for _, folder := range folders {
		if folder.IsDir() {
			paths = append(paths, store.OldLeftovers(filepath.Join(s.dir, folder.Name()))...)
		}
	}
	folders, _ = os.ReadDir(s.TaskDir(""))
	for _, folder := range folders {
		if validID(folder.Name()) && !known(folder.Name()) {
			paths = append(paths, s.TaskDir(folder.Name()))
		}
	}
	return paths
}

// SweepClaims removes the claims whose holders were killed.
func (s *Store) SweepClaims() {
	for _, path := range s.journalFiles(claimSuffix) {
		// A new one may be about to be locked.
		if !store.Stale(path) {
			continue
		}
		if release, ok := s.Claim(strings.TrimSuffix(filepath.Base(path), claimSuffix)); ok {
			release()
		}
	}
}

// LockPruning waits until no other process is pruning.
func (s *Store) LockPruning(ctx context.Context) (unlock func(), err error) {
	return acquire(ctx, filepath.Join(s.dir, "prune.lock"))
}
