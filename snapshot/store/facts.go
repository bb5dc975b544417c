package store

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"task-delta/snapshot/internal/disk"
)

// facts are Git's answers about a repository. Asking takes longer than a small snapshot does,
// so they are kept for as long as nothing that they rest on changes.
type facts struct {
	Layout
	Config  Config
	Sources []string
	Basis   uint64

	saved bool
}

const factsFile = "repository.json"

// Config returns Git's configuration as it is now.
func (r *Repository) Config(ctx context.Context) (Config, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.facts == nil || r.facts.Basis != basis(r.facts.Sources) {
		asked := time.Now()
		config, sources, err := r.readConfig(ctx)
		if err != nil {
			return Config{}, fmt.Errorf("reading Git's configuration: %w", err)
		}
		sources = append(sources, gitProgram())
		slices.Sort(sources)
		sources = slices.Compact(sources)
		current := &facts{Layout: r.Layout, Config: config, Sources: sources, Basis: basis(sources)}
		if changedSince(sources, asked) {
			return config, nil
		}
		r.facts = current
	}
	if !r.facts.saved {
		content, err := json.Marshal(r.facts)
		r.facts.saved = err == nil && ReplaceFile(filepath.Join(r.Dir, factsFile), content) == nil
	}
	return r.facts.Config, nil
}

// changedSince reports whether a file may have changed while Git was reading it.
func changedSince(paths []string, moment time.Time) bool {
	const clockTick = 10 * time.Millisecond
	return slices.ContainsFunc(paths, func(path string) bool {
		return disk.StampOf(path).Ctime >= moment.Add(-clockTick).UnixNano()
	})
}

// basis sums up the files and variables that Git's answers rest on.
func basis(sources []string) uint64 {
	sum := fnv.New64a()
	for _, path := range sources {
		if stamp := disk.StampOf(path); stamp.Mode.IsRegular() || stamp.Mode.IsDir() {
			fmt.Fprintln(sum, stamp.Ctime, stamp.Size, stamp.Inode)
		}
	}
	variables := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return !slices.ContainsFunc([]string{"HOME=", "XDG_CONFIG_HOME=", "GIT_CONFIG_", "GIT_ATTR_"},
			func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
	})
	slices.Sort(variables)
	fmt.Fprintln(sum, variables, gitProgram())
	return sum.Sum64()
}

func gitProgram() string {
	path, _ := exec.LookPath("git")
	return path
}

// recallFacts returns the kept facts of the worktree that holds dir, if Git is sure to give them again.
func recallFacts(dir string) *facts {
	if os.Getenv("GIT_CEILING_DIRECTORIES") != "" {
		return nil
	}
	gitDir, found := gitDirOf(dir)
	for !found {
		// A folder with a HEAD may be a bare repository, at which Git would stop.
		if _, err := os.Lstat(filepath.Join(dir, "HEAD")); err == nil || dir == filepath.Dir(dir) {
			return nil
		}
		dir = filepath.Dir(dir)
		gitDir, found = gitDirOf(dir)
	}
	// Whether to trust somebody else's repository is for Git to say.
	if !disk.Owned(dir) || !disk.Owned(gitDir) || !disk.Owned(filepath.Join(dir, ".git")) {
		return nil
	}
	kept := &facts{saved: true}
	content, err := os.ReadFile(filepath.Join(privateDir(gitDir), factsFile))
	if err != nil || json.NewDecoder(bytes.NewReader(content)).Decode(kept) != nil {
		return nil
	}
	if kept.Root != dir || kept.GitDir != gitDir || kept.Basis != basis(kept.Sources) {
		return nil
	}
	return kept
}
