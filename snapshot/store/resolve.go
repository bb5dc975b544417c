package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// EmptyTree returns the ID of the tree with no entries, which Git knows without storing it.
func (r *Repository) EmptyTree() ID { return r.Hash(plumbing.TreeObject, nil) }

// Resolve returns the tree that a revision names. An unborn HEAD names the empty tree.
func (r *Repository) Resolve(ctx context.Context, revision string) (ID, error) {
	name := strings.TrimSpace(revision)
	// Whatever follows a colon is a path or a search, which would swallow the suffix below.
	if strings.ContainsAny(name, ":\n") {
		git := r.git()
		git.dir = r.startDir
		output, err := git.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name)
		if err != nil {
			return ID{}, r.unknownRevision(revision, err)
		}
		name = strings.TrimSpace(string(output))
	}
	request, err := r.send(ctx, "info "+name, "info "+name+"^{tree}")
	if err != nil {
		return ID{}, err
	}
	defer request.finish()
	object, err := request.describe()
	if err != nil {
		return ID{}, r.unknownRevision(revision, err)
	}
	tree, err := request.describe()
	switch {
	case err != nil:
		return ID{}, r.unknownRevision(revision, err)
	case !tree.id.IsZero():
		return tree.id, nil
	case object.kind == "ambiguous":
		return ID{}, fmt.Errorf("%q begins the ID of several objects; give more digits", revision)
	case object.kind == "commit":
		return ID{}, fmt.Errorf("the tree of %q is %w from the repository; in a partial clone, fetch it with \"git cat-file -e '%s^{tree}'\"", revision, ErrMissing, object.id)
	case !object.id.IsZero():
		return ID{}, fmt.Errorf("%q is a %s, not a tree; name a commit, tag, branch or tree", revision, object.kind)
	case name == "HEAD":
		if commit, err := r.Head(ctx); err == nil && commit.IsZero() {
			return r.EmptyTree(), nil
		}
	}
	return ID{}, r.unknownRevision(revision, nil)
}

func (r *Repository) unknownRevision(revision string, cause error) error {
	var refusal *GitError
	if cause != nil && !errors.As(cause, &refusal) {
		return cause
	}
	if _, err := os.Stat(filepath.Join(r.CommonDir, "shallow")); err == nil {
		return fmt.Errorf("%q is not in this shallow clone; fetch it with \"git fetch --unshallow\" (in GitHub Actions, set fetch-depth: 0)", revision)
	}
	if refusal != nil && refusal.Message != "" {
		return fmt.Errorf("unknown revision %q (%s); check its spelling, or fetch it", revision, refusal.Message)
	}
	return fmt.Errorf("unknown revision %q; check its spelling, or fetch it", revision)
}
