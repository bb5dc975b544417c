//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

var fourRepos = []string{"small", "vite", "git", "linux"}

// timeEveryCommand puts all that a user waits for, with the default settings, beside the nearest that Git or jj does.
func timeEveryCommand(b *Bench) {
	for _, name := range fourRepos {
		runGroup(b.options, func(b *Bench) {
			repo := b.Repo(name)
			rounds := 15
			if name == "linux" {
				rounds = 5
			}
			race := func(work string, ours Work, peer string, theirs Work) {
				times := Race(rounds, ours, theirs)
				Report(name+": "+work, times[0], peer, times[1], 1)
			}
			repo.timeCommands(race)
			repo.timeUpkeep(name)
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
	turn := 0
	inCall := func() {
		freshEdits()
		turn++
		r.hook("UserPromptSubmit", turn, "")
		r.hook("PreToolUse", turn, "")
		r.Edit(5)
	}
	race("hook after a tool call", Work{inCall, func() { r.hook("PostToolUse", turn, "") }}, "a snapshot by Git",
		Work{func() { r.hook("Stop", turn, "5 files"); freshEdits() }, func() { git.scan() }})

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
}

func timeOpening(b *Bench) {
	config := filepath.Join(b.TempDir(), "config.yml")
	b.Check(os.WriteFile(config, []byte("{disableStartupPopups: true, update: {method: never}, git: {autoFetch: false}}"), 0o644))
	var open *overlayProcess
	closeLast := func() {
		if open != nil {
			open.close()
		}
	}
	defer closeLast()
	for _, name := range fourRepos {
		repo := b.Repo(name)
		repo.Edit(0)
		repo.Delta("run", "--", "sh", "-c", `echo "$0" >>"$1"`, firstDiffLine, repo.sources[0])
		times := Race(7, Work{closeLast, func() { open = b.openOverlay(repo) }},
			Work{closeLast, func() { open = b.openScreen(repo, "lazygit", "--use-config-file", config) }})
		Report(name+": the overlay, until a diff shows", times[0], "lazygit", times[1], 1)
	}
}

// timeUpkeep reports the commands that have no peer. Some of them end with status 1 here.
func (r *Repo) timeUpkeep(name string) {
	for _, command := range []string{"prune --dry-run", "doctor", "settings list", "service status", "comments"} {
		args := append([]string{"-C", r.Dir}, strings.Fields(command)...)
		ReportFigure(fmt.Sprintf("%s: `%s`", name, command), Milliseconds(Race(10, Work{Run: func() { _ = exec.Command(r.b.Binary, args...).Run() }})[0]))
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
