package main

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"task-delta/internal/gittest"
)

// isolated runs the tests as gittest.Main does, for testscript.Main.
type isolated struct{ *testing.M }

func (m isolated) Run() int { return gittest.Run(m.M) }

func TestMain(m *testing.M) {
	testscript.Main(isolated{m}, map[string]func(){"task-delta": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, scriptParams(filepath.Join("testdata", "script")))
}

// scriptParams gives each script a fresh home, no service, and two commands:
//
//	repo RECIPE [ARG...]   builds testdata/repos/RECIPE.sh in $WORK/repo and goes there; ARGs are for "git init"
//	status N COMMAND...    runs a command, and wants that exit status
func scriptParams(dir string) testscript.Params {
	return testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, gittest.Env(filepath.Join(env.WorkDir, "home"))...)
			env.Setenv("TASK_DELTA_SERVICE", "off")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"repo": buildRepo, "status": wantStatus},
	}
}

func buildRepo(ts *testscript.TestScript, _ bool, args []string) {
	dir := filepath.Join(ts.Getenv("WORK"), "repo")
	ts.Check(ts.Exec("git", append([]string{"init", "--quiet", "--initial-branch=main", dir}, args[1:]...)...))
	ts.Check(ts.Chdir(dir))
	ts.Check(ts.Exec("sh", "-eu", gittest.Recipe(args[0])))
}

func wantStatus(ts *testscript.TestScript, _ bool, args []string) {
	got := "0"
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		got = strings.TrimPrefix(err.Error(), "exit status ")
	}
	if _, err := strconv.Atoi(args[0]); err != nil || got != args[0] {
		ts.Fatalf("status is %s, want %s", got, args[0])
	}
}
