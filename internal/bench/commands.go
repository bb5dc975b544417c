//go:build linux

package main

import (
	"fmt"
	"os"
	"strings"
)

// Every command that a user waits for, with the default settings, beside the nearest that Git and jj can do.
func timeCommands(b *Bench) {
	for _, name := range []string{"small", "vite", "git", "linux"} {
		runGroup(b.options, func(b *Bench) {
			repo := b.Repo(name)
			rounds := 20
			if name == "linux" {
				rounds = 8
			}
			race := func(work string, ours Work, peer string, theirs Work) {
				times := Race(rounds, ours, theirs)
				Report(name+": "+work, times[0], peer, times[1], 1)
			}
			repo.timeCommands(race)
			if name != "small" && name != "linux" {
				repo.timeHistory(race)
			}
		})
	}
}

type raceFunc func(work string, ours Work, peer string, theirs Work)

func (r *Repo) timeCommands(race raceFunc) {
	git, jj := r.peer("scan", "feature.manyFiles=true"), r.jj()
	delta := func(args ...string) func() { return func() { r.Delta(args...) } }
	// Each side first catches up with the other's edits.
	var base string
	freshEdits := func() {
		r.Git("checkout", "--quiet", ".")
		base = git.scan()
		r.Snapshot()
		r.Edit(5)
	}
	gitSummary := func() { git.git("", "diff-tree", "-r", "--stat", base, git.scan()) }

	race("`snapshot`, no service", Work{freshEdits, delta("snapshot")}, "`jj util snapshot`",
		Work{func() { jj("util", "snapshot"); r.Edit(5) }, func() { jj("util", "snapshot") }})
	race("`summarize`, no service", Work{freshEdits, delta("summarize")}, "`add -A`, `diff --cached --stat`",
		Work{freshEdits, func() { git.git("", "add", "--all"); git.git("", "diff", "--cached", "--stat") }})
	race("`run`, no service", Work{freshEdits, delta("run", "--", "sh", "-c", "echo $$ >>notes.txt")}, "two snapshots by Git, `diff-tree --stat`",
		Work{freshEdits, func() { base = git.scan(); r.Sh("echo $$ >>notes.txt"); gitSummary() }})

	// From here on, a large worktree has the service that "start" leaves.
	if strings.Count(r.Git("ls-files"), "\n") > 5000 {
		r.StartService()
	}
	race("`start`", Work{freshEdits, delta("start")}, "a snapshot by Git",
		Work{func() { r.Delta("settle"); freshEdits() }, func() { git.scan() }})
	begin := func() { freshEdits(); r.Delta("start"); r.Edit(5) }
	record := func() { begin(); r.Delta("settle") }
	race("`settle`", Work{begin, delta("settle")}, "a snapshot by Git, `diff-tree --stat`", Work{freshEdits, gitSummary})
	jjEdits := func() { jj("util", "snapshot"); r.Edit(5); jj("util", "snapshot") }
	race("`undo`", Work{record, delta("undo")}, "`jj undo`", Work{jjEdits, func() { jj("undo") }})
	race("`redo`", Work{func() { record(); r.Delta("undo") }, delta("redo")}, "`jj redo`", Work{func() { jjEdits(); jj("undo") }, func() { jj("redo") }})

	freshEdits()
	from := git.scan()
	r.Delta("start")
	r.Edit(5)
	r.Delta("settle")
	to := git.scan()
	run := func(args ...string) Work { return Work{Run: func() { r.b.run(r.Dir, args[0], args[1:]...) }} }
	race("`show`", Work{Run: delta("show")}, "`git diff --stat`", run("git", "diff", "--stat", from, to))
	race("`show --format patch`", Work{Run: delta("show", "--format", "patch")}, "`git diff --binary`", run("git", "diff", "--binary", from, to))
	race("`log --limit 20`", Work{Run: delta("log", "--limit", "20")}, "`jj op log`", Work{Run: func() { jj("op", "log", "--limit", "20") }})
	for _, command := range []string{"prune --dry-run", "doctor", "settings list", "service status", "comments"} {
		args := append([]string{"sh", "-c", `"$0" "$@" || true`, r.b.Binary}, strings.Fields(command)...)
		ReportFigure(fmt.Sprintf("the same: `%s`", command), Milliseconds(Race(10, run(args...))[0]))
	}
}

func (r *Repo) timeHistory(race raceFunc) {
	for _, from := range []string{"HEAD~1", "HEAD~500"} {
		for _, format := range [][2]string{{"text", "--stat"}, {"patch", "--binary"}} {
			race(fmt.Sprintf("`summarize --from %s --to HEAD --format %s`", from, format[0]),
				Work{Run: func() { r.Delta("summarize", "--from", from, "--to", "HEAD", "--format", format[0]) }},
				"`git diff --no-renames "+format[1]+"`", Work{Run: func() { r.Git("diff", "--no-renames", format[1], from, "HEAD") }})
		}
	}
}

// jj gives the working tree a jj repository that shares nothing with Git's, and returns a way to run jj there.
func (r *Repo) jj() func(args ...string) {
	elsewhere := r.b.TempDir()
	r.b.run(elsewhere, "jj", "git", "init", "--no-colocate")
	r.b.run(elsewhere, "mv", ".jj", r.Dir)
	r.Write(".jj/.gitignore", "*\n")
	r.b.Cleanup(func() { r.b.Check(os.RemoveAll(r.Path(".jj"))) })
	return func(args ...string) {
		r.b.run(r.Dir, "jj", append([]string{"--config=user.name=Test", "--config=user.email=test@example.com"}, args...)...)
	}
}
