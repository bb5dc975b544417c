package snapshot_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"task-delta/internal/gittest"
	"task-delta/snapshot"
	"task-delta/snapshot/store"
)

func TestMain(m *testing.M) { gittest.Main(m) }

func open(t gittest.T, repo *gittest.Repo) *store.Repository {
	t.Helper()
	opened, err := store.Open(context.Background(), repo.Dir)
	if err != nil {
		t.Fatalf("%v", err)
	}
	t.Cleanup(opened.Close)
	return opened
}

// take takes a snapshot as a new process would, through the saved private index.
func take(t gittest.T, repo *gittest.Repo, request snapshot.Request) snapshot.Snapshot {
	t.Helper()
	taken, err := snapshot.New(open(t, repo), nil).Take(context.Background(), request)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return taken
}

func wantGitsTree(t gittest.T, repo *gittest.Repo, got snapshot.Snapshot) {
	t.Helper()
	if want := repo.Tree(); got.Tree.String() != want {
		state := repo.Sh(`git ls-files -s; find . -name .git -print -prune -o -ls; find . -name .gitignore -exec tail -v {} +`)
		again := take(t, repo, snapshot.Request{Publish: true}).Tree.String()
		repo.Git("add", "--all")
		t.Fatalf("tree is %s (then %s), Git's is %s\n%s\nfrom ours to Git's:\n%s", got.Tree, again, want, state, repo.Git("diff", "--cached", "--raw", again))
	}
}

func TestEqualsGit(t *testing.T) {
	// Each case is a list of scripts, with a snapshot after each.
	for name, scripts := range map[string][]string{
		"staged and unstaged": {`echo a >>README.md; git add README.md; echo b >>README.md; echo new >src/new.go`, `git rm -q --cached src/main.go`},
		"modes and links":     {`chmod +x src/main.go; ln -s nowhere link; ln -s src folder-link`, `rm link; mkdir link; echo x >link/x; chmod -x src/main.go`},
		"folder to file":      {`rm -r src; echo file >src`, `rm src; git checkout -q src`},
		"same size and time":  {`cp -p README.md ../was`, `echo '# Tcejorp' >README.md; touch -r ../was README.md`},
		"tracked but ignored": {`git add -f build/out.bin; echo more >build/more`, `echo changed >build/out.bin`, `rm -r build`, `mkdir build; echo back >build/out.bin`, `git rm -qf --cached build/out.bin`},
		"ignore sources": {
			`touch a.1 a.2 a.3 a.4; mkdir -p .git/info; echo '*.1' >.git/info/exclude`,
			`echo '*.2' >../global; git config core.excludesFile "$PWD/../global"`,
			`printf '\357\273\277*.3\r\n!a.1\r\n' >.gitignore`, `echo '*.4' >../global`,
		},
		"negation stays in its folder": {`mkdir -p a/b; touch a/b/c a/d; printf 'a/**/*\n!a/b\n' >.gitignore`},
		"linked ignore file":           {`echo '*.go' >rules; ln -s ../rules src/.gitignore; touch src/new.go`},
		"odd names":                    {`touch -- -dash 'a b' '*' "$(printf 'new\nline')" "$(printf 'bad\377')" 日本語 src.go src-x`},
		"assume unchanged":             {`git update-index --assume-unchanged README.md; echo edit >>README.md`},
		"intent to add":                {`echo new >new.log; git add -fN new.log`},
		"no file mode":                 {`git update-index --chmod=+x README.md; git config core.fileMode false; chmod +x src/main.go; echo x >>README.md`},
		"no symlinks":                  {`ln -s a link; git add link; git config core.symlinks false; rm link; printf b >link`},
		"ignore case":                  {`git config core.ignoreCase true; touch A.LOG; mkdir BUILD; touch BUILD/x`},
		"autocrlf":                     {`git config core.autocrlf true; printf 'a\r\nb\r\n' >crlf; printf 'a\r\nb\n' >mixed; printf 'a\r\n\0' >binary`, `git add -A; touch crlf`},
		"committed CRLF is kept":       {`printf 'a\r\n' >crlf; git add crlf`, `echo '* text=auto' >.gitattributes; printf 'b\r\n' >>crlf`, `git rm -qf --cached crlf`},
		"filters": {
			`git config filter.up.clean 'tr a-z A-Z'; echo '*.up filter=up' >src/.gitattributes; echo quiet | tee src/a.up >b.up`,
			`git config filter.up.clean 'tr a-z b-za'`, `echo '[attr]mine ident' >.gitattributes; echo '*.up mine' >>.gitattributes; echo '$Id: x $' >b.up`,
		},
		"nested repository": {
			`git init -q --object-format=$(git rev-parse --show-object-format) sub; cd sub; touch a; git add a; git commit -qm one`, `cd sub; git commit -q --allow-empty -m two; git pack-refs --all`,
			`git add sub 2>/dev/null`, `rm -rf sub/.git`, `git rm -qf --cached sub`, `mkdir sub/.git`,
		},
		"repository in a tracked folder": {`git init -q src; echo new >src/new.go`},
		"conflict": {
			`git checkout -qb other; echo other >README.md; git commit -qam other; git checkout -q main; echo main >README.md; git commit -qam main; git merge -q other || true`,
			`echo solved >README.md`,
		},
		"split index":     {`git update-index --split-index; echo a >>README.md; git add README.md`, `echo b >>src/main.go`},
		"index version 4": {`git update-index --index-version 4; echo a >>README.md`},
		"large file":      {`seq 1000000 >numbers`, `echo 1 >>numbers`},
	} {
		for _, format := range []string{"sha1", "sha256"} {
			t.Run(name+"/"+format, func(t *testing.T) {
				t.Parallel()
				repo := gittest.Build(t, "small", "--object-format="+format)
				for _, script := range append([]string{""}, scripts...) {
					repo.Sh(script)
					wantGitsTree(t, repo, take(t, repo, snapshot.Request{Restorable: format == "sha1"}))
				}
			})
		}
	}
}

func TestUnbornAndLinkedWorktrees(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	wantGitsTree(t, repo, take(t, repo, snapshot.Request{}))
	repo.Write("a", "a\n")
	wantGitsTree(t, repo, take(t, repo, snapshot.Request{}))
	repo.Commit()
	repo.Git("worktree", "add", "--quiet", "../linked")
	linked := gittest.At(t, repo.Path("../linked"))
	linked.Write("b", "b\n")
	wantGitsTree(t, linked, take(t, linked, snapshot.Request{}))
	wantGitsTree(t, repo, take(t, repo, snapshot.Request{}))
}

func TestSparseCheckout(t *testing.T) {
	for _, index := range []string{"--sparse-index", "--no-sparse-index"} {
		t.Run(index, func(t *testing.T) {
			t.Parallel()
			repo := gittest.Build(t, "small")
			repo.Git("sparse-checkout", "set", index, "src")
			if got, want := take(t, repo, snapshot.Request{}).Tree.String(), repo.Git("rev-parse", "HEAD^{tree}"); got != want {
				t.Fatalf("tree is %s, want HEAD's %s", got, want)
			}
			repo.Write("docs/new.txt", "outside the cone\n")
			tree := take(t, repo, snapshot.Request{Publish: true}).Tree.String()
			if got := repo.Git("diff-tree", "-r", "--name-status", "HEAD", tree); got != "A\tdocs/new.txt" {
				t.Errorf("changes are %q", got)
			}
		})
	}
}

func TestUncoveredPaths(t *testing.T) {
	t.Parallel()
	repo := gittest.Build(t, "small")
	repo.Write("a", "a\n")
	want := repo.Tree()
	repo.Sh(`git init -q empty; mkfifo src/pipe; seq 1000 >big; mkdir .GIT; touch .GIT/x; rm README.md; mkfifo README.md`)
	for range 2 {
		got := take(t, repo, snapshot.Request{Limits: snapshot.Limits{UntrackedFileSize: 1024}})
		if got.Tree.String() != want {
			t.Errorf("tree is %s, want %s", got.Tree, want)
		}
		if diff := cmp.Diff([]snapshot.Uncovered{
			{Path: ".GIT", Reason: "a name that Git refuses"},
			{Path: "README.md", Reason: "a special file"},
			{Path: "big", Reason: "untracked and over 1 KiB"},
			{Path: "empty", Reason: "a nested repository without a commit"},
			{Path: "src/pipe", Reason: "a special file"},
		}, got.Uncovered); diff != "" {
			t.Error(diff)
		}
	}
}

func TestChangesNothingOfTheUsers(t *testing.T) {
	t.Parallel()
	repo := gittest.Build(t, "small")
	repo.Sh(`git config core.autocrlf true; printf 'a\r\n' >crlf; touch README.md .git/index.lock
		mkdir .git/hooks; printf '#!/bin/sh\ntouch hooked' >.git/hooks/post-index-change; chmod +x .git/hooks/*`)
	const fingerprint = `find . -path ./.git/task-delta -prune -o -type f -exec cksum {} + | sort`
	before := repo.Sh(fingerprint)
	take(t, repo, snapshot.Request{Restorable: true})
	if diff := cmp.Diff(before, repo.Sh(fingerprint)); diff != "" {
		t.Error(diff)
	}
	if open := repo.Sh(`find .git/task-delta ! -perm 600 ! -perm 700`); open != "" {
		t.Errorf("others can read:\n%s", open)
	}
}

func TestPublishedTreeIsReadableAfterGC(t *testing.T) {
	t.Parallel()
	repo := gittest.Build(t, "small")
	repo.Sh(`echo staged >src/staged; git add src/staged; echo new >docs/new`)
	for _, script := range []string{"", "git gc -q --prune=now", "git rm -q --cached src/staged; git gc -q --prune=now"} {
		repo.Sh(script)
		tree := take(t, repo, snapshot.Request{Publish: true}).Tree.String()
		if got := repo.Git("diff", "--shortstat", "HEAD", tree); got != " 2 files changed, 2 insertions(+)" {
			t.Errorf("after %q, Git says %q", script, got)
		}
	}
	repo.Git("fsck", "--strict")
}

func TestADamagedObjectIsNeverPublished(t *testing.T) {
	t.Parallel()
	repo := gittest.Build(t, "small")
	repo.Write("new", "new content\n")
	take(t, repo, snapshot.Request{})
	repo.Sh(`object=.git/task-delta/objects/$(git hash-object new | sed 's,..,&/,'); head -c 16 $object >../cut; cat ../cut >$object
		until [ -n "$(touch ../later; find ../later -newer $object)" ]; do :; done`)
	published := take(t, repo, snapshot.Request{Publish: true})
	wantEveryObject(repo, published)
	repo.Git("fsck", "--strict")
}

func TestFilterRunsOncePerChange(t *testing.T) {
	t.Parallel()
	repo := gittest.Build(t, "small")
	repo.Sh(`git config filter.count.clean 'echo run >>../runs; cat'; echo '*.big filter=count' >.gitattributes; echo one >a.big`)
	for range 3 {
		take(t, repo, snapshot.Request{Restorable: true})
		repo.Sh("touch a.big")
	}
	if runs := repo.Read("../runs"); runs != "run\n" {
		t.Errorf("the filter's log is %q, want one run", runs)
	}
}

func TestDamagedPrivateStoreIsRepaired(t *testing.T) {
	for name, damage := range map[string]string{
		"empty index":   `: >index`,
		"torn index":    `head -c 300 index >torn; mv torn index`,
		"altered index": `printf XXXX | dd of=index bs=1 seek=200 conv=notrunc 2>/dev/null`,
		"trailing junk": `echo junk junk junk >>index`,
		"empty objects": `for object in objects/??/*; do : >$object; done`,
		"no objects":    `rm -r objects`,
		"bad facts":     `echo '{' >repository.json`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := gittest.Build(t, "small")
			repo.Write("src/new.go", "new\n")
			take(t, repo, snapshot.Request{})
			take(t, repo, snapshot.Request{})
			repo.Sh("cd .git/task-delta; " + damage)
			got := take(t, repo, snapshot.Request{Publish: true})
			wantGitsTree(t, repo, got)
			if content := repo.Git("show", got.Tree.String()+":src/new.go"); content != "new" {
				t.Errorf("content is %q", content)
			}
		})
	}
}

func TestLimitsRefuseBeforeHashing(t *testing.T) {
	for want, limits := range map[snapshot.Limit]snapshot.Limits{
		snapshot.UntrackedFilesLimit: {UntrackedFiles: 10},
		snapshot.NewContentLimit:     {NewContent: 1024},
	} {
		repo := gittest.Build(t, "small")
		repo.Sh(`mkdir -p data/deep; for i in $(seq 20); do seq 100 >data/deep/$i; done`)
		_, err := snapshot.New(open(t, repo), nil).Take(t.Context(), snapshot.Request{Limits: limits})
		var refusal *snapshot.LimitError
		if !errors.As(err, &refusal) || refusal.Limit != want || !strings.Contains(err.Error(), `"data/"`) {
			t.Errorf("limit %d: error is %v", want, err)
		}
		if objects, _ := filepath.Glob(repo.Path(".git/task-delta/objects/??/*")); len(objects) > 0 {
			t.Errorf("limit %d: %d objects were written", want, len(objects))
		}
	}
}

func TestHomeFolderIsRefused(t *testing.T) {
	repo := gittest.Build(t, "small")
	t.Setenv("HOME", repo.Dir)
	_, err := snapshot.New(open(t, repo), nil).Take(t.Context(), snapshot.Request{})
	var refusal *snapshot.LimitError
	if !errors.As(err, &refusal) || refusal.Limit != snapshot.RootLimit {
		t.Fatalf("error is %v", err)
	}
	if _, err := os.Stat(repo.Path(".git/task-delta")); err == nil {
		t.Error("the store was made")
	}
	wantGitsTree(t, repo, take(t, repo, snapshot.Request{Limits: snapshot.Limits{AnyRoot: true}}))
}

type panickingWatcher struct{}

func (panickingWatcher) Changed() ([]string, bool) { return nil, false }
func (panickingWatcher) WatchFile(string) bool     { return false }
func (panickingWatcher) WatchFolder(path string) {
	if path != "" {
		panic("below the root")
	}
}

// A hook must be able to recover from whatever goes wrong.
func TestAWorkersPanicReachesTheCaller(t *testing.T) {
	snapshotter := snapshot.New(open(t, gittest.Build(t, "small")), panickingWatcher{})
	defer func() {
		if recover() == nil {
			t.Error("there was no panic")
		}
	}()
	_, _ = snapshotter.Take(t.Context(), snapshot.Request{})
}

// Git does not write a blob that the repository has, though nothing there may keep it.
func TestAConvertedBlobIsKeptThoughTheRepositoryHadIt(t *testing.T) {
	t.Parallel()
	repo := gittest.Build(t, "small")
	repo.Sh(`git config core.autocrlf input; echo text | git hash-object -w --stdin; printf 'text\r\n' >crlf`)
	take(t, repo, snapshot.Request{Restorable: true})
	repo.Git("gc", "--quiet", "--prune=now")
	wantEveryObject(repo, take(t, repo, snapshot.Request{Publish: true}))
}
