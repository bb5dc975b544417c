package main_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"task-delta/internal/gittest"
)

// kind is a sort of repository, made from the small project.
type kind struct {
	name string
	// init is for "git init", and needs is a command that fails if the tools on PATH cannot make the kind.
	init, needs string
	// setup runs in the project. The user then works in dir, relative to it.
	setup, dir string
	// edits are what the task does beyond the usual.
	edits string
}

const (
	needsLFS    = "git lfs version"
	commitAll   = "\ngit add --all; git commit --quiet --message=more\n"
	allowClones = "git config uploadpack.allowFilter true; echo second >>README.md" + commitAll
	diverge     = `git checkout -q -b other; echo theirs >>docs/guide.txt; echo theirs >added; git rm -q README.md` + commitAll +
		`git checkout -q main; echo ours >>docs/guide.txt; echo ours >>README.md` + commitAll
	addSubmodule = `git clone -q . ../library; git -c protocol.file.allow=always submodule add -q ../library lib` + commitAll
	lineEndings  = `printf 'a\r\nb\r\n' >crlf.txt; printf 'a\r\nb\nc\r\n' >mixed.txt; printf 'a\nb\n' >lf.txt`
	editEndings  = `printf 'c\r\n' >>crlf.txt; printf 'd\n' >>mixed.txt; touch lf.txt; printf 'new\r\n' >new.txt`
	lfsFiles     = `git lfs install --local --skip-repo; echo '*.dat filter=lfs diff=lfs merge=lfs -text' >.gitattributes
		seq 1 30000 >big.dat; seq 2 30000 >gone.dat; seq 3 30000 >same.dat; echo small >small.dat` + commitAll
	editLFS = `echo more >>big.dat; rm gone.dat; touch same.dat; echo more >>small.dat; seq 4 30000 >new.dat`
)

var kinds = []kind{
	{name: "plain", edits: "chmod +x docs/guide.txt; ln -s src link"},
	{name: "SHA-256", init: "--object-format=sha256", setup: "git gc -q"},
	{name: "SHA-256 with line endings", init: "--object-format=sha256", setup: "git config core.autocrlf true;" + lineEndings + commitAll, edits: editEndings},
	{name: "reftable", init: "--ref-format=reftable", needs: "git init --ref-format=reftable"},
	{name: "reftable worktree", init: "--ref-format=reftable", needs: "git init --ref-format=reftable", setup: "git worktree add -q ../linked", dir: "../linked"},
	{name: "packed refs", setup: "git pack-refs --all"},
	{name: "detached HEAD", setup: "git checkout -q --detach"},
	{name: "separate Git directory", setup: "git init -q --separate-git-dir=../elsewhere"},
	{name: "odd path", setup: `git clone -q . "../it: is #1 [é] "`, dir: "../it: is #1 [é] "},
	{name: "linked worktree", setup: "git worktree add -q ../linked", dir: "../linked"},
	{name: "worktree of a bare clone", setup: "git clone -q --bare . ../bare; git -C ../bare worktree add -q ../linked", dir: "../linked"},
	{name: "worktree inside the worktree", setup: "git worktree add -q .trees/one", edits: "echo elsewhere >.trees/one/debug.log; rm .trees/one/debug.log"},
	{name: "worktreeConfig left behind", setup: "git config extensions.worktreeConfig true"},
	{name: "around a submodule", setup: addSubmodule},
	{name: "around an absent submodule", setup: addSubmodule + "git submodule deinit -q lib"},
	{name: "inside a submodule", setup: addSubmodule, dir: "lib"},
	{name: "sparse checkout", setup: "git sparse-checkout set src", edits: "mkdir docs; echo outside >docs/new.txt"},
	{name: "sparse index", setup: "git sparse-checkout set --sparse-index src", edits: "mkdir other; echo outside >other/new.txt"},
	{name: "sparse patterns", setup: "git sparse-checkout set --no-cone /src /README.md"},
	{name: "split index", setup: "git update-index --split-index; echo staged >staged; git add staged"},
	{name: "version 4 index", setup: "git update-index --index-version 4"},
	{name: "manyFiles", setup: "git config feature.manyFiles true; rm .git/index; git reset -q; git status"},
	{name: "intent to add", setup: "echo soon >soon; git add -N soon", edits: "echo now >>soon"},
	{name: "shallow clone", setup: allowClones + `git clone -q --depth=1 "file://$PWD" ../clone`, dir: "../clone"},
	{name: "blobless clone", setup: allowClones + `git clone -q --filter=blob:none "file://$PWD" ../clone`, dir: "../clone"},
	{name: "treeless clone", setup: allowClones + `git clone -q --filter=tree:0 "file://$PWD" ../clone`, dir: "../clone"},
	{name: "sparse blobless clone", setup: allowClones + `git clone -q --sparse --filter=blob:none "file://$PWD" ../clone
		git -C ../clone sparse-checkout set --sparse-index src`, dir: "../clone"},
	{name: "shared clone", setup: "git clone -q --shared . ../clone", dir: "../clone"},
	{name: "multi-pack index", setup: "git repack -dq; echo second >>docs/guide.txt" + commitAll + "git repack -dq; git multi-pack-index write"},
	{name: "loose-objects maintenance", setup: "git maintenance run --task=loose-objects; git maintenance run --task=loose-objects"},
	{name: "LFS", needs: needsLFS, setup: lfsFiles, edits: editLFS},
	{name: "LFS with SHA-256", init: "--object-format=sha256", needs: needsLFS, setup: lfsFiles, edits: editLFS},
	{name: "LFS pointers only", needs: needsLFS, setup: lfsFiles + "rm *.dat; GIT_LFS_SKIP_SMUDGE=1 git checkout -q .; rm -r .git/lfs", edits: "rm gone.dat; seq 9 30000 >big.dat"},
	{name: "lossy filter", setup: `git config filter.strip.clean 'grep -v secret'; echo '*.conf filter=strip' >.gitattributes
		printf 'a\nsecret\n' | tee one.conf >two.conf` + commitAll, edits: "echo b >one.conf; rm two.conf"},
	{name: "ident and encoding", setup: `printf '*.c ident\n*.u16 working-tree-encoding=UTF-16LE\n' >.gitattributes
		echo '$Id$' >a.c; printf 'a\000\n\000' >a.u16` + commitAll + "rm a.c; git checkout -q a.c", edits: `echo x >>a.c; printf 'b\000\n\000' >>a.u16`},
	{name: "autocrlf", setup: "git config core.autocrlf true;" + lineEndings + commitAll + "rm -r src; git checkout -q src", edits: editEndings},
	{name: "autocrlf over committed CRLF", setup: lineEndings + commitAll + "git config core.autocrlf input; git config core.safecrlf true", edits: editEndings},
	{name: "attributes", setup: `printf '* text=auto\ncrlf.txt text eol=crlf\n' >.gitattributes;` + lineEndings + commitAll, edits: editEndings},
	{name: "no fileMode", setup: "git config core.fileMode false; chmod +x src/greet.go", edits: "echo run >script; chmod +x script"},
	{name: "no symlinks", setup: "ln -s src link" + commitAll + "git config core.symlinks false; rm link; git checkout -q link", edits: "printf docs/guide.txt >link"},
	{name: "ignoreCase", setup: "git config core.ignoreCase true; echo hidden >OTHER.LOG"},
	{name: "unfinished merge", setup: diverge + "! git merge -q other", edits: "echo resolved >docs/guide.txt"},
	{name: "unfinished rebase", setup: diverge + "! git rebase -q other", edits: "echo resolved >docs/guide.txt"},
	{name: "stale index.lock", setup: "touch .git/index.lock"},
}

func TestEveryKindOfRepository(t *testing.T) {
	t.Parallel()
	for _, kind := range kinds {
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			kind.build(t).journey(kind.edits)
		})
	}
}

func (k kind) build(t *testing.T) *user {
	probe := exec.Command("sh", "-c", k.needs)
	if probe.Dir = t.TempDir(); probe.Run() != nil {
		t.Skipf("%q fails with the tools on PATH", k.needs)
	}
	repo := gittest.Build(t, "small", strings.Fields(k.init)...)
	repo.Sh(k.setup)
	return userOf(t, gittest.At(t, filepath.Join(repo.Dir, k.dir)))
}
