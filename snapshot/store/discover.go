package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// ErrNotRepository says that a folder is in no Git repository.
var ErrNotRepository = errors.New("not in a Git repository")

func discover(ctx context.Context, dir string) (Layout, error) {
	git := invocation{dir: dir}
	// Without a working tree, Git prints the other answers and then fails on the last.
	output, err := git.run(ctx, "rev-parse", "--show-object-format", "--is-inside-work-tree",
		"--path-format=absolute", "--git-dir", "--git-common-dir", "--show-toplevel")
	lines := strings.Split(strings.TrimSuffix(string(output), "\n"), "\n")
	var refusal *GitError
	switch {
	case len(lines) == 4 && lines[1] == "false":
		lines = append(lines, "")
	case errors.As(err, &refusal) && strings.HasPrefix(refusal.Message, "not a git repository (or any"):
		return Layout{}, fmt.Errorf("%s is %w; run \"git init\" there, or name one with -C", dir, ErrNotRepository)
	case err != nil:
		return Layout{}, err
	case len(lines) != 5:
		return Layout{}, fmt.Errorf("cannot tell where the repository of %q is; it needs Git 2.39 or later and a path without line breaks", dir)
	}
	return Layout{
		SHA256:    lines[0] == "sha256",
		GitDir:    filepath.FromSlash(lines[2]),
		CommonDir: filepath.FromSlash(lines[3]),
		Root:      filepath.FromSlash(lines[4]),
	}, nil
}

// gitDirOf returns the Git directory that the ".git" in dir is, or points to.
func gitDirOf(dir string) (string, bool) {
	dotGit := filepath.Join(dir, ".git")
	info, err := os.Stat(dotGit)
	if err != nil {
		return "", false
	}
	if !info.Mode().IsRegular() {
		return dotGit, info.IsDir()
	}
	return pathIn(dotGit, "gitdir: ")
}

// pathIn reads a file in which Git has noted a path, after a prefix.
func pathIn(file, prefix string) (string, bool) {
	content, err := os.ReadFile(file)
	path, ok := strings.CutPrefix(strings.TrimRight(string(content), "\r\n"), prefix)
	return absolute(filepath.Dir(file), path), ok && err == nil
}

func absolute(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}
