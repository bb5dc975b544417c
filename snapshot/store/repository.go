// Package store reads and writes Git objects, and is the only package that runs Git.
//
// Objects are written loose into a private folder under the worktree's Git directory, and no ref
// names them. Reading looks there first and then in the repository. Git itself answers what only it
// knows: where the repository is, its configuration, revisions, large objects and content conversion.
package store

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"hash"
	"os"
	"path/filepath"
	"sync"

	"task-delta/snapshot/internal/disk"
)

// Layout says where a repository keeps things. All paths are absolute.
type Layout struct {
	// Root is the top of the working tree, and empty in a bare repository.
	Root string
	// GitDir is the worktree's own Git directory, and CommonDir the one that all worktrees share.
	GitDir, CommonDir string
	SHA256            bool
}

// Repository is a Git repository together with our private store in it. It is safe for concurrent use.
type Repository struct {
	Layout
	// Dir is the private folder. It exists once [Repository.Prepare] has been called.
	Dir string

	startDir string
	scratch  bool

	mu    sync.Mutex
	facts *facts
	idle  []*batch

	// standIns maps those that have been stored to their blobs.
	standIns sync.Map
	checking sync.Mutex
}

// Open finds the repository that holds dir. It writes nothing.
func Open(ctx context.Context, dir string) (*Repository, error) {
	dir, err := realFolder(dir)
	if err != nil {
		return nil, err
	}
	repo := &Repository{startDir: dir, facts: recallFacts(dir)}
	if repo.facts != nil {
		repo.Layout = repo.facts.Layout
	} else if repo.Layout, err = discover(ctx, dir); err != nil {
		return nil, err
	}
	repo.Dir = privateDir(repo.GitDir)
	return repo, nil
}

// StartDir returns the folder from which the repository was opened, with its links resolved.
func (r *Repository) StartDir() string { return r.startDir }

func realFolder(dir string) (string, error) {
	resolved, err := filepath.Abs(dir)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if err != nil {
		return "", fmt.Errorf("cannot enter the folder (%w); check the path", err)
	}
	return resolved, nil
}

func privateDir(gitDir string) string { return filepath.Join(gitDir, "task-delta") }

// Writable reports whether the private store can be made and written to.
func (r *Repository) Writable() bool {
	_, err := r.Prepare()
	if err == nil {
		_, err = disk.Now(r.EpochFile())
	}
	return err == nil
}

// UseScratch moves the private store to a temporary folder that Close removes, for a repository
// that cannot be written to. Nothing else may be using the repository.
func (r *Repository) UseScratch() (err error) {
	r.Dir, err = os.MkdirTemp("", "task-delta")
	r.scratch = err == nil
	return err
}

// Close ends the Git processes that read objects. They start again if the repository is used again.
func (r *Repository) Close() {
	r.mu.Lock()
	idle := r.idle
	r.idle = nil
	r.mu.Unlock()
	for _, process := range idle {
		process.stop()
	}
	if r.scratch {
		_ = os.RemoveAll(r.Dir)
	}
}

func (r *Repository) newHash() hash.Hash {
	if r.SHA256 {
		return sha256.New()
	}
	return sha1.New()
}

// IDSize returns the length of the repository's object IDs, in bytes.
func (r *Repository) IDSize() int {
	if r.SHA256 {
		return sha256.Size
	}
	return sha1.Size
}

func (r *Repository) sharedObjects() string  { return filepath.Join(r.CommonDir, "objects") }
func (r *Repository) privateObjects() string { return filepath.Join(r.Dir, "objects") }
