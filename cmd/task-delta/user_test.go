package main_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"task-delta/internal/gittest"
)

// user runs the real program, one process a command, in a real repository.
type user struct {
	*gittest.Repo
	t      *testing.T
	gitDir string
	env    []string
}

// newUser works in the small project, and runs beside other tests.
func newUser(t *testing.T) *user {
	t.Parallel()
	return userOf(t, gittest.Build(t, "small"))
}

func userOf(t *testing.T, repo *gittest.Repo) *user {
	return &user{Repo: repo, t: t, gitDir: repo.Git("rev-parse", "--absolute-git-dir"), env: []string{"TASK_DELTA_SERVICE=off"}}
}

// set gives the user a settings file of their own.
func (u *user) set(settings string) {
	home := gittest.At(u.t, u.t.TempDir())
	u.env = append(u.env, "HOME="+home.Dir, "XDG_CONFIG_HOME="+home.Dir)
	home.Write("task-delta/settings.json", settings)
	home.Write("Library/Application Support/task-delta/settings.json", settings)
}

func (u *user) command(args ...string) *exec.Cmd {
	command := exec.Command("task-delta", args...)
	command.Dir, command.Env = u.Dir, append(os.Environ(), u.env...)
	return command
}

// try may be called from any goroutine. Its error holds what went to stderr.
func (u *user) try(args ...string) (string, error) {
	var stderr bytes.Buffer
	command := u.command(args...)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		err = fmt.Errorf("task-delta %s: %w: %s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(output)), err
}

func (u *user) run(args ...string) string {
	u.t.Helper()
	output, err := u.try(args...)
	u.check(err)
	return output
}

// refused wants status 1, and a message with each of the phrases that "|" separates.
func (u *user) refused(phrases string, args ...string) {
	u.t.Helper()
	var exit *exec.ExitError
	output, err := u.try(args...)
	if !errors.As(err, &exit) || exit.ExitCode() != 1 {
		u.t.Fatalf("%q was not refused: %v\n%s", args, err, output)
	}
	u.mentions(err.Error()+output, phrases)
}

func (u *user) mentions(text, phrases string) {
	u.t.Helper()
	for phrase := range strings.SplitSeq(phrases, "|") {
		if !strings.Contains(text, phrase) {
			u.t.Errorf("%q is not in:\n%s", phrase, text)
		}
	}
}

func (u *user) check(err error) {
	u.t.Helper()
	if err != nil {
		u.t.Fatal(err)
	}
}

func (u *user) same(what string, got, want any) {
	u.t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		u.t.Fatalf("%s (-want +got):\n%s", what, difference)
	}
}

// delta is what the JSON reports hold.
type delta struct {
	ID, Session, Prompt, From, To string
	Files                         []struct {
		Path, Status          string
		Insertions, Deletions int
		Binary, Upstream      bool
	}
	Uncovered                                 []struct{ Path, Reason string }
	Expired, Undone, Interrupted, Overlapping bool
	HeadMoved                                 bool `json:"head_moved"`
}

func (d delta) paths() string {
	var paths []string
	for _, file := range d.Files {
		paths = append(paths, file.Path)
	}
	return strings.Join(paths, " ")
}

func (u *user) report(args ...string) (d delta) {
	u.t.Helper()
	u.check(json.Unmarshal([]byte(u.run(append(args, "--format=json")...)), &d))
	return d
}

func (u *user) log() (tasks []delta) {
	u.t.Helper()
	u.check(json.Unmarshal([]byte(u.run("log", "--format=json", "--limit=0")), &tasks))
	return tasks
}

// task records what a script changes, with the script as its prompt.
func (u *user) task(script string, flags ...string) delta {
	u.t.Helper()
	u.run(append([]string{"start", "--prompt", script}, flags...)...)
	u.Sh(script)
	return u.report(append([]string{"settle"}, flags...)...)
}

// stored returns a path in the private store.
func (u *user) stored(path ...string) string {
	return filepath.Join(u.gitDir, "task-delta", filepath.Join(path...))
}

// object returns where the private store keeps an object.
func (u *user) object(id string) string { return u.stored("objects", id[:2], id[2:]) }

func (u *user) blobOf(path string) string { return u.Git("hash-object", "--no-filters", path) }

// files describes every file of the working tree: its mode and its exact bytes.
func (u *user) files() map[string]string { return u.filesIn(u.Dir, ".git") }

func (u *user) filesIn(dir string, except ...string) map[string]string {
	u.t.Helper()
	files := map[string]string{}
	u.check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains(except, entry.Name()):
			return filepath.SkipDir
		case entry.IsDir():
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			bytes, readErr := os.ReadFile(path)
			content, err = string(bytes), readErr
		}
		if len(content) > 60 {
			content = fmt.Sprintf("%d bytes, %x", len(content), sha256.Sum256([]byte(content)))
		}
		files[filepath.ToSlash(path[len(dir)+1:])] = fmt.Sprint(info.Mode(), " ", content)
		return err
	}))
	return files
}

// undoes wants an undo to bring the working tree back to what it was.
func (u *user) undoes(before map[string]string, args ...string) {
	u.t.Helper()
	u.run(append([]string{"undo", "--yes"}, args...)...)
	u.same("the files after undo", u.files(), before)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
