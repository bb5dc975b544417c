package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Head returns the commit that HEAD names, and the zero ID before the first commit.
func (r *Repository) Head(ctx context.Context) (ID, error) { return head(ctx, r.GitDir, r.CommonDir) }

// NestedHead reports whether dir is the top of a repository, and returns the commit checked out there.
func NestedHead(ctx context.Context, dir string) (commit ID, isRepository bool, err error) {
	gitDir, found := gitDirOf(dir)
	if !found {
		return ID{}, false, nil
	}
	commonDir, linked := pathIn(filepath.Join(gitDir, "commondir"), "")
	if !linked {
		commonDir = gitDir
	}
	for _, required := range []string{filepath.Join(gitDir, "HEAD"), filepath.Join(commonDir, "objects"), filepath.Join(commonDir, "refs")} {
		if _, missing := os.Stat(required); missing != nil {
			return ID{}, false, nil //nolint:nilerr // Git takes it for a plain folder
		}
	}
	commit, err = head(ctx, gitDir, commonDir)
	return commit, true, err
}

func head(ctx context.Context, gitDir, commonDir string) (ID, error) {
	// Most of the time HEAD is a commit or names a loose ref, and no process is needed.
	content, _ := os.ReadFile(filepath.Join(gitDir, "HEAD"))
	if branch, ok := strings.CutPrefix(strings.TrimSpace(string(content)), "ref: refs/heads/"); ok {
		content, _ = os.ReadFile(filepath.Join(commonDir, "refs", "heads", branch))
	}
	if commit, err := ParseID(strings.TrimSpace(string(content))); err == nil {
		return commit, nil
	}
	output, err := invocation{dir: gitDir, env: []string{"GIT_DIR=" + gitDir}}.run(ctx, "rev-parse", "--verify", "--quiet", "HEAD")
	if errors.As(err, new(*GitError)) {
		return ID{}, nil
	}
	if err != nil {
		return ID{}, err
	}
	return ParseID(strings.TrimSpace(string(output)))
}

// HeadVisit is one commit that HEAD has been at.
type HeadVisit struct {
	Commit ID `json:"commit"`
	Tree   ID `json:"tree"`
	// Authored is set when HEAD got there by an ordinary commit.
	Authored bool `json:"authored,omitempty"`
}

// HeadVisits returns where HEAD has been, oldest first, since it was at the given commit and time.
func (r *Repository) HeadVisits(ctx context.Context, commit ID, since time.Time) ([]HeadVisit, error) {
	const mostVisits = "--max-count=2000"
	git := r.git()
	git.config = []string{"log.showSignature=false"}
	output, err := git.run(ctx, "log", "--walk-reflogs", mostVisits, "-z", "--date=unix", "--format=%H %T %gd %gs", "HEAD", "--")
	if err != nil {
		return nil, err
	}
	var visits []HeadVisit
	for _, record := range records(output) {
		visit, rest := parseVisit(record)
		selector, action, _ := strings.Cut(rest, " ")
		seconds, _ := strconv.ParseInt(strings.Trim(selector, "HEAD@{}"), 10, 64)
		// Times are whole seconds, and can be set by hand, so the commit marks the start.
		if visit.Commit == commit && (seconds <= since.Unix() || len(visits) > 0 && isCommit(action)) {
			return visits, nil
		}
		visit.Authored = isCommit(action)
		visits = append([]HeadVisit{visit}, visits...)
	}
	if commit.IsZero() && len(visits) > 0 {
		return visits, nil
	}

	// The reflog is off or has expired. A plain commit made since then was made here.
	output, err = git.run(ctx, "log", "--max-count=1", "--format=%H %T %ct %P", "HEAD", "--")
	if err != nil {
		return nil, err
	}
	visit, rest := parseVisit(string(output))
	committed, parents, _ := strings.Cut(rest, " ")
	seconds, _ := strconv.ParseInt(committed, 10, 64)
	visit.Authored = seconds >= since.Unix() && len(strings.Fields(parents)) < 2
	return []HeadVisit{visit}, nil
}

func parseVisit(record string) (visit HeadVisit, rest string) {
	commit, rest, _ := strings.Cut(record, " ")
	tree, rest, _ := strings.Cut(rest, " ")
	visit.Commit, _ = ParseID(commit)
	visit.Tree, _ = ParseID(tree)
	return visit, rest
}

func isCommit(action string) bool {
	return strings.HasPrefix(action, "commit") && !strings.HasPrefix(action, "commit (merge)")
}
