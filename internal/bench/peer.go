//go:build linux

package main

import (
	"os"
	"os/exec"
	"strings"
)

// The names of the peers, for reports.
const (
	GitScanName    = "kept index: `add -A`, `write-tree`"
	GitMonitorName = "kept index with `core.fsmonitor`: `status`, `update-index`, `write-tree`"
)

// peer is Git with a private index, in the quickest set-up that is known for it.
type peer struct {
	repo   *Repo
	index  string
	config []string
}

func (r *Repo) peer(name string, config ...string) peer {
	p := peer{repo: r, index: r.Path(".git/peer-index-" + name)}
	for _, setting := range config {
		p.config = append(p.config, "-c", setting)
	}
	r.b.run(r.Dir, "cp", "--preserve=timestamps", ".git/index", p.index)
	return p
}

func (p peer) git(stdin string, args ...string) string {
	command := exec.Command("git", append(p.config, args...)...)
	command.Dir, command.Env = p.repo.Dir, append(os.Environ(), "GIT_INDEX_FILE="+p.index)
	if stdin != "" {
		command.Stdin = strings.NewReader(stdin)
	}
	return strings.TrimSuffix(p.repo.b.Output(command), "\n")
}

func (p peer) scan() string {
	p.git("", "add", "--all")
	return p.git("", "write-tree")
}

// GitScan returns Git's quickest way to take snapshots without a watcher.
func (r *Repo) GitScan() func() (tree string) { return r.peer("scan", "feature.manyFiles=true").scan }

// GitMonitor returns Git's quickest way to take snapshots. It needs a Git whose fsmonitor daemon runs on Linux.
func (r *Repo) GitMonitor() func() (tree string) {
	p := r.peer("monitor", "feature.manyFiles=true", "core.fsmonitor=true", "status.showUntrackedFiles=all")
	p.git("", "fsmonitor--daemon", "start")
	r.b.Cleanup(func() { p.git("", "fsmonitor--daemon", "stop") })
	return func() string {
		var changed strings.Builder
		for record := range strings.SplitSeq(p.git("", "status", "--porcelain", "-z", "--no-renames"), "\x00") {
			// The second letter is the working tree against the index.
			if len(record) > 3 && record[1] != ' ' {
				changed.WriteString(record[3:] + "\x00")
			}
		}
		if changed.Len() > 0 {
			p.git(changed.String(), "update-index", "--add", "--remove", "-z", "--stdin")
		}
		return p.git("", "write-tree")
	}
}
