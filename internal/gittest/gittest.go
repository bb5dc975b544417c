// Package gittest builds real repositories for tests, and asks Git for the right answers.
package gittest

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Main runs a package's tests cut off from the user's Git configuration, settings and keys.
func Main(m *testing.M) { Run(m) }

// Run is [Main] for a caller that needs the exit status.
func Run(m *testing.M) int { return Isolated(m.Run) }

// Isolated calls run with a fresh home folder, and none of the user's variables for Git or task-delta.
func Isolated(run func() int) int {
	home, err := os.MkdirTemp("", "task-delta-home")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		for _, prefix := range []string{"GIT_", "TASK_DELTA_", "OPENAI_", "XDG_", "PI_"} {
			if strings.HasPrefix(name, prefix) {
				os.Unsetenv(name)
			}
		}
	}
	for _, variable := range Env(home) {
		name, value, _ := strings.Cut(variable, "=")
		os.Setenv(name, value)
	}
	return run()
}

// Env returns the variables that give Git a fresh home and an identity.
func Env(home string) []string {
	return []string{
		"HOME=" + home,
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
}

// T is the part of [testing.TB] that property tests have too.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// Repo is a real repository in a temporary folder.
type Repo struct {
	Dir string
	t   T
}

// New returns a repository with no commits. The arguments go to "git init".
func New(t T, initArgs ...string) *Repo {
	t.Helper()
	parent, err := os.MkdirTemp("", "task-delta-repo")
	if err != nil {
		t.Fatalf("%v", err)
	}
	t.Cleanup(func() { os.RemoveAll(parent) })
	repo := At(t, filepath.Join(parent, "repo"))
	repo.check(os.Mkdir(repo.Dir, 0o755))
	repo.Git(append([]string{"init", "--quiet", "--initial-branch=main", "--template="}, initArgs...)...)
	return repo
}

// At returns the repository or worktree that is already in dir.
func At(t T, dir string) *Repo { return &Repo{Dir: dir, t: t} }

// Build returns the repository that a recipe in testdata/repos describes.
func Build(t T, recipe string, initArgs ...string) *Repo {
	t.Helper()
	repo := New(t, initArgs...)
	repo.run(nil, nil, "sh", "-eu", Recipe(recipe))
	return repo
}

// Recipe returns the path of a script in testdata/repos, to be run in a new repository.
func Recipe(name string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(here), "..", "..", "testdata", "repos", name+".sh")
}

// Git runs Git and returns what it printed, without the last line ending.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	return r.run(nil, nil, "git", args...)
}

// Sh runs a shell script in the working tree, and returns what it printed.
func (r *Repo) Sh(script string) string {
	r.t.Helper()
	return r.run(nil, nil, "sh", "-euc", script)
}

// Path returns the absolute form of a path in the working tree.
func (r *Repo) Path(path string) string { return filepath.Join(r.Dir, path) }

// Write writes a file, and makes the folders above it.
func (r *Repo) Write(path, content string) {
	r.t.Helper()
	r.check(os.MkdirAll(filepath.Dir(r.Path(path)), 0o755))
	r.check(os.WriteFile(r.Path(path), []byte(content), 0o644))
}

// Read returns a file's content.
func (r *Repo) Read(path string) string {
	r.t.Helper()
	content, err := os.ReadFile(r.Path(path))
	r.check(err)
	return string(content)
}

// Remove removes a file or a whole folder.
func (r *Repo) Remove(path string) {
	r.t.Helper()
	r.check(os.RemoveAll(r.Path(path)))
}

// Commit commits the whole working tree and returns the ID of its tree.
func (r *Repo) Commit() string {
	r.t.Helper()
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message=change")
	return r.Git("rev-parse", "HEAD^{tree}")
}

// Tree returns the tree that Git makes of the working tree when it rereads every file.
// The repository's index and objects stay as they are.
func (r *Repo) Tree() string {
	r.t.Helper()
	scratch, err := os.MkdirTemp("", "task-delta-oracle")
	r.check(err)
	defer os.RemoveAll(scratch)
	env := []string{
		"GIT_INDEX_FILE=" + filepath.Join(scratch, "index"),
		"GIT_OBJECT_DIRECTORY=" + scratch,
		"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + r.Git("rev-parse", "--path-format=absolute", "--git-path", "objects"),
	}
	r.run(env, []byte(r.Git("ls-files", "--stage", "-z")), "git", "update-index", "-z", "--index-info")
	r.run(env, nil, "git", "-c", "core.safecrlf=false", "add", "--all")
	return r.run(env, nil, "git", "write-tree")
}

func (r *Repo) run(env []string, stdin []byte, program string, args ...string) string {
	r.t.Helper()
	var stderr bytes.Buffer
	command := exec.Command(program, args...)
	command.Dir, command.Env = r.Dir, append(os.Environ(), env...)
	command.Stdin, command.Stderr = bytes.NewReader(stdin), &stderr
	output, err := command.Output()
	if err != nil {
		r.check(fmt.Errorf("%s %q: %w\n%s", program, args, err, &stderr))
	}
	return strings.TrimSuffix(string(output), "\n")
}

func (r *Repo) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatalf("%v", err)
	}
}
