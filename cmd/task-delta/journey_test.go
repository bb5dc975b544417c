package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// oracle asks Git what a snapshot should be, on a copy of the index and with objects of its own.
type oracle struct {
	*user
	prelude string
}

func (u *user) oracle() oracle {
	return oracle{u, fmt.Sprintf(`scratch='%s'
export GIT_ALTERNATE_OBJECT_DIRECTORIES="\"$(git rev-parse --path-format=absolute --git-path objects)\""
export GIT_OBJECT_DIRECTORY="$scratch" GIT_INDEX_FILE="$scratch/index"
cd "$(git rev-parse --show-toplevel)"
git() {
	command git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c core.splitIndex=false \
		-c core.safecrlf=false -c core.quotePath=false -c lfs.storage="$scratch/lfs" "$@"
}
`, u.t.TempDir())}
}

func (o oracle) tree() string {
	return o.Sh(o.prelude + `cp -p '` + o.gitDir + `/index' "$GIT_INDEX_FILE" || :
git add --all --sparse
git write-tree --missing-ok`)
}

// agrees wants a report's trees, files and counts to be Git's.
func (o oracle) agrees(got delta, from, to string) {
	o.t.Helper()
	o.same("the trees", []string{got.From, got.To}, []string{from, to})
	var lines []string
	for _, file := range got.Files {
		counts := fmt.Sprintf("%d\t%d", file.Insertions, file.Deletions)
		if file.Binary {
			counts = "-\t-"
		}
		lines = append(lines, counts+"\t"+file.Path)
	}
	o.same("the files", strings.Join(lines, "\n"), o.Sh(o.prelude+"git diff-tree -r --no-renames --numstat "+from+" "+to))
}

// usualEdits is a task that any copy of the small project allows.
const usualEdits = `
echo '// more' >>src/main.go
rm src/greet.go
mkdir -p src/new/deep && echo fresh >src/new/deep/file.txt
echo again >>src/untracked.txt
echo hidden >>debug.log
`

// journey takes a task through every command, and wants Git's answer from each and nothing of Git's changed.
func (u *user) journey(edits string) {
	u.t.Helper()
	git, commonDir := u.oracle(), u.Git("rev-parse", "--path-format=absolute", "--git-common-dir")
	u.plantHooks(commonDir)
	unseen := func(do func(), except ...string) {
		u.t.Helper()
		except = append(except, "task-delta")
		before := u.filesIn(commonDir, except...)
		do()
		u.same("the Git directory", u.filesIn(commonDir, except...), before)
	}

	u.Sh(`echo mine >src/untracked.txt; echo hidden >debug.log; echo mine >>README.md`)
	before := u.files()
	unseen(func() { u.run("start", "--prompt", "the journey") })
	from := git.tree()
	u.Sh(usualEdits + edits)
	after := u.files()
	var task, summary delta
	var patch, snapshot string
	unseen(func() {
		task, summary, patch = u.report("settle"), u.report("summarize"), u.run("show", "--format=patch")
	})
	to := git.tree()
	git.agrees(task, from, to)
	git.agrees(summary, u.Git("rev-parse", "HEAD^{tree}"), to)
	unseen(func() { snapshot = u.run("snapshot") }, "objects")
	u.same("the snapshot", snapshot, to)
	u.mentions(u.Git("cat-file", "blob", snapshot+":src/new/deep/file.txt"), "fresh")

	u.Git("-c", "core.hooksPath="+os.DevNull, "-c", "core.fsmonitor=false", "gc", "--quiet", "--prune=now")
	unseen(func() {
		u.run("prune")
		u.same("the log", u.log(), []delta{task})
		u.same("the patch after gc", u.run("show", "--format=patch"), patch)
		before["debug.log"] = after["debug.log"]
		u.undoes(before)
		u.run("redo", "--yes")
		u.same("the files after redo", u.files(), after)
	})
}

// plantHooks adds hooks and helpers that leave a trace in the Git directory when they run.
func (u *user) plantHooks(commonDir string) {
	hooks := filepath.Join(commonDir, "hooks")
	u.check(os.MkdirAll(hooks, 0o755))
	script := "#!/bin/sh\necho \"$0\" >>" + strconv.Quote(filepath.Join(commonDir, "trace")) + "\nexit 1\n"
	for name := range strings.FieldsSeq("post-index-change reference-transaction post-checkout pre-auto-gc monitor differ") {
		u.check(os.WriteFile(filepath.Join(hooks, name), []byte(script), 0o755))
	}
	u.Git("config", "core.fsmonitor", filepath.Join(hooks, "monitor"))
	u.Git("config", "diff.external", filepath.Join(hooks, "differ"))
}
