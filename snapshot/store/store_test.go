package store

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/google/go-cmp/cmp"

	"task-delta/internal/gittest"
)

func TestMain(m *testing.M) { gittest.Main(m) }

func opened(t *testing.T, repo *gittest.Repo) *Repository {
	t.Helper()
	r, err := Open(t.Context(), repo.Dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r
}

// Wherever an object lies, and whatever the hash, it reads as Git reads it.
func TestObjectsReadAlikeEverywhere(t *testing.T) {
	for place, script := range map[string]string{
		"loose":     "",
		"packed":    "git gc -q",
		"alternate": "mv .git/objects ../elsewhere; mkdir -p .git/objects/info; echo ../../../elsewhere >.git/objects/info/alternates",
		"private":   "mkdir -p .git/task-delta; cp -r .git/objects .git/task-delta/objects",
	} {
		for _, format := range []string{"sha1", "sha256"} {
			t.Run(place+"/"+format, func(t *testing.T) {
				t.Parallel()
				repo := gittest.Build(t, "small", "--object-format="+format)
				repo.Sh(script)
				r, ctx := opened(t, repo), t.Context()
				tree, err := r.Resolve(ctx, "HEAD:src")
				entries, treeErr := r.ReadTree(ctx, tree)
				if err := errors.Join(err, treeErr); err != nil {
					t.Fatal(err)
				}
				var listing []string
				for _, entry := range entries {
					listing = append(listing, fmt.Sprintf("%o blob %s\t%s", uint32(entry.Mode), entry.ID, entry.Name))
					if content, err := r.ReadBlob(ctx, entry.ID); string(content) != repo.Read("src/"+entry.Name) {
						t.Errorf("%s reads as %q (%v)", entry.Name, content, err)
					}
				}
				if diff := cmp.Diff(repo.Git("ls-tree", "HEAD:src"), strings.Join(listing, "\n")); diff != "" {
					t.Error(diff)
				}
				if again := r.Hash(plumbing.TreeObject, AppendTree(nil, entries)); again != tree {
					t.Errorf("tree %s is encoded again as %s", tree, again)
				}
				if _, err := r.ReadBlob(ctx, r.Hash(plumbing.BlobObject, []byte("never stored"))); !errors.Is(err, ErrMissing) {
					t.Errorf("a missing object gives %v", err)
				}
				if _, err := r.ReadBlob(ctx, tree); err == nil {
					t.Error("a tree was read as a blob")
				}
			})
		}
	}
}

func TestGitReadsWhatIsWritten(t *testing.T) {
	repo := gittest.New(t)
	r := opened(t, repo)
	if _, err := r.Prepare(); err != nil {
		t.Fatal(err)
	}
	for _, size := range []int{0, 1, 5000, 1 << 20} {
		content := strings.Repeat("x", size)
		whole, err := r.WriteBlob([]byte(content))
		streamed, streamErr := r.WriteStream(strings.NewReader("y"+content), int64(size+1))
		if err := errors.Join(err, streamErr, r.Publish(whole, 0), r.Publish(streamed, math.MaxInt64)); err != nil {
			t.Fatal(err)
		}
		if repo.Git("show", whole.String()) != content || repo.Git("show", streamed.String()) != "y"+content {
			t.Errorf("Git reads %d bytes differently", size)
		}
	}
	repo.Git("fsck", "--strict")
}

func TestTheIndexDecodesAsGitListsIt(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		repo := gittest.Build(t, "small", "--object-format="+format)
		repo.Sh(`git checkout -qb other; echo other >README.md; git commit -qam other; git checkout -q main; echo main >README.md; git commit -qam main
			git merge -q other || true; touch later "$(printf 'odd\n\377')"; git add -N later; git add odd*; git update-index --skip-worktree src/main.go`)
		repo.Git("update-index", "--add", "--cacheinfo", "100755,"+repo.Git("rev-parse", "HEAD:README.md")+","+strings.Repeat("long/", 900)+"name")
		r := opened(t, repo)
		for _, version := range []string{"3", "4"} {
			repo.Git("update-index", "--index-version", version)
			decoded, ok := decodeIndex([]byte(repo.Read(".git/index")), r.IDSize())
			listed, err := r.listIndex(t.Context())
			if !ok || err != nil {
				t.Fatal(ok, err)
			}
			if diff := cmp.Diff(listed.Entries, decoded.Entries, cmp.AllowUnexported(ID{})); diff != "" || len(listed.Entries) != 8 {
				t.Errorf("%s, version %s, %d entries: %s", format, version, len(listed.Entries), diff)
			}
			if docs, _ := ParseID(repo.Git("rev-parse", "HEAD:docs")); len(decoded.Trees) != 1 || !decoded.Trees[docs] {
				t.Errorf("%s, version %s: the trees are %v", format, version, decoded.Trees)
			}
		}
	}
}

func FuzzDecodeIndex(f *testing.F) {
	repo := gittest.Build(f, "small")
	for _, version := range []string{"2", "4"} {
		repo.Git("update-index", "--index-version", version)
		f.Add([]byte(repo.Read(".git/index")))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		index, ok := decodeIndex(content, 20)
		if ok && !slices.IsSortedFunc(index.Entries, func(a, b IndexEntry) int { return strings.Compare(a.Path, b.Path) }) {
			t.Errorf("the entries are out of order: %v", index.Entries)
		}
	})
}

func FuzzParseTree(f *testing.F) {
	f.Add([]byte("100644 a\x00aaaaaaaaaaaaaaaaaaaa40000 b\x00bbbbbbbbbbbbbbbbbbbb"))
	f.Fuzz(func(t *testing.T, content []byte) {
		if entries, ok := parseTree(content, 20); ok {
			if again, ok := parseTree(AppendTree(nil, entries), 20); !ok || !slices.Equal(again, entries) {
				t.Errorf("%v is read back as %v", entries, again)
			}
		}
	})
}

// The store is prepared before its lock is taken, so a sweep must not take that work for a leftover.
func TestPreparingIsSafeBesideASweep(t *testing.T) {
	r := opened(t, gittest.New(t))
	gittest.Race(func() {
		for range 500 {
			if _, err := r.Prepare(); errors.Join(err, r.EndEpoch()) != nil {
				t.Fatal(err)
			}
		}
	}, func() {
		for _, path := range r.Inventory().Leftovers {
			_ = os.Remove(path)
		}
	})
}
