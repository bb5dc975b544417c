package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"task-delta/internal/gittest"
)

// ciExample is a GitHub workflow or a GitLab pipeline.
type ciExample struct {
	Jobs    map[string]struct{ Steps []struct{ Run string } }
	Summary struct{ Script []string }
}

// script returns the example's commands, but for those that install task-delta.
func (e ciExample) script() string {
	steps := e.Summary.Script
	for _, job := range e.Jobs {
		for _, step := range job.Steps {
			steps = append(steps, step.Run, `. "$GITHUB_ENV"`)
		}
	}
	return strings.Join(slices.DeleteFunc(steps, regexp.MustCompile(`git clone|go install`).MatchString), "\n")
}

func TestCIExamplesReportAndTripTheirLimits(t *testing.T) {
	page, err := os.ReadFile("../../docs/ci.md")
	blocks := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(page, -1)
	if err != nil || len(blocks) != 3 {
		t.Fatalf("found %d examples (%v)", len(blocks), err)
	}
	const change = "mkdir -p .github; echo x >.github/key.pem; git add --all; git commit --quiet --message=change"
	for i, block := range blocks {
		var example ciExample
		if err := yaml.Unmarshal(block[1], &example); err != nil {
			t.Fatal(err)
		}
		repo := gittest.Build(t, "small")
		repo.Write("run-agent", "#!/bin/sh\n"+change)
		repo.Sh("chmod +x run-agent; printf 'run-agent\nsummary.md\n' >>.gitignore; git commit --quiet --all --amend --no-edit; : >.git/env")
		base := repo.Git("rev-parse", "HEAD")
		if !strings.Contains(example.script(), "run-agent") {
			repo.Sh(change)
		}
		job := exec.Command("sh", "-ec", example.script())
		job.Dir = repo.Dir
		job.Env = append(os.Environ(), "TASK_DELTA_SERVICE=off", "CI_MERGE_REQUEST_DIFF_BASE_SHA="+base,
			"GITHUB_STEP_SUMMARY=summary.md", "GITHUB_ENV="+filepath.Join(".git", "env"))
		output, err := job.CombinedOutput()
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != statusLimit {
			t.Fatalf("example %d: %v\n%s", i+1, err, output)
		}
		if summary := repo.Read("summary.md"); !strings.Contains(summary, "1 file changed +1 -0") || !strings.Contains(summary, "matches --deny") {
			t.Errorf("example %d reports:\n%s", i+1, summary)
		}
	}
}
