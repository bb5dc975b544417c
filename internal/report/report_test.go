package report_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"task-delta/internal/gittest"
	"task-delta/internal/history"
	"task-delta/internal/report"
	"task-delta/overlay/text"
	"task-delta/patch"
	"task-delta/snapshot"
	"task-delta/snapshot/store"
)

func TestMain(m *testing.M) { gittest.Main(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fixture is the change of a repository's last commit.
type fixture struct {
	report.Delta
	t       *testing.T
	objects *store.Repository
}

func lastCommit(t *testing.T, repo *gittest.Repo) *fixture {
	t.Helper()
	objects, err := store.Open(t.Context(), repo.Dir)
	check(t, err)
	t.Cleanup(objects.Close)
	f := &fixture{t: t, objects: objects}
	f.From, err = objects.Resolve(t.Context(), "HEAD~")
	check(t, err)
	f.To, err = objects.Resolve(t.Context(), "HEAD")
	check(t, err)
	f.Files, err = patch.Compare(t.Context(), objects, f.From, f.To)
	check(t, err)
	patch.MarkMoves(f.Files)
	check(t, patch.Count(t.Context(), objects, f.Files))
	return f
}

func change(t *testing.T, before, after string) *fixture {
	t.Helper()
	repo := gittest.New(t)
	for _, script := range []string{before, after} {
		repo.Sh(script)
		repo.Commit()
	}
	return lastCommit(t, repo)
}

func (f *fixture) print(options report.Options) string {
	f.t.Helper()
	var out bytes.Buffer
	check(f.t, report.Write(f.t.Context(), &out, f.objects, f.Delta, options))
	return out.String()
}

func someTask() *history.Task {
	started := time.Date(2027, 1, 2, 9, 30, 0, 0, time.Local)
	return &history.Task{ID: "1a2b3c4d", Session: "s", Prompt: "Tidy\nup", Started: started, Settled: started.Add(time.Minute)}
}

func TestText(t *testing.T) {
	f := change(t, "seq 200 >big; echo a >edit; echo m >from; : >run", `rm big; echo b >edit; mv from to; chmod +x run; printf '\0' >image`)
	f.Task = someTask()
	f.Task.HeadMoved = true
	f.Upstream, f.Unreviewed = []string{"image"}, []string{"edit"}
	f.Uncovered = []snapshot.Uncovered{{Path: "data.bin", Reason: "untracked and over 32 MiB"}}
	f.Explanations = map[string]*report.Explanation{"edit": {Sections: []report.Section{{Title: "What changed", Text: "A letter."}}, Model: "m", Effort: "low"}}
	want := `6 files changed +2 -202
 D big   | +0 -200 ----------------------------------------
 M edit  | +1 -1   +- (unreviewed)
 D from  | +0 -1   - (moved to to)
 A image | binary  (came with HEAD)
 M run   | +0 -0   (mode 644 -> 755)
 A to    | +1 -0   + (moved from from)
not covered: data.bin (untracked and over 32 MiB)
HEAD moved: a switch, pull, rebase or reset brought in changes that the agent did not write
task 1a2b3c4d  2027-01-02 09:30  Tidy up

edit
  What changed
    A letter.
  Produced by m, effort low
`
	if diff := cmp.Diff(want, f.print(report.Options{})); diff != "" {
		t.Error(diff)
	}
}

func TestChartFitsTheTerminal(t *testing.T) {
	name := strings.Repeat("長", 40)
	f := change(t, "echo a >"+name, "seq 5000 >"+name)
	for columns := 40; columns < 140; columns++ {
		for line := range strings.Lines(f.print(report.Options{Columns: columns, Color: true})) {
			if text.Width(strings.TrimSuffix(line, "\n")) > columns {
				t.Fatalf("%d columns: %q", columns, line)
			}
		}
	}
	if !strings.Contains(f.print(report.Options{}), name) {
		t.Error("a path was cut off a terminal")
	}
}

func TestSteps(t *testing.T) {
	f := change(t, "echo a >a", "echo b >a")
	f.Steps = []history.Step{{Call: history.Call{ID: "1", Tool: "bash", Label: "make"}, Shared: true, Files: f.Files}, {Files: f.Files}}
	for format, wants := range map[report.Format][]string{
		report.Text:     {"1. bash make (shared", "2. outside any tool call  +1 -1\n M a |"},
		report.JSON:     {`"shared": true`, `"outside": true`, `"tool": "bash"`},
		report.Markdown: {"2. outside any tool call: 1 file changed +1 -1"},
		report.Patch:    {"# 2. outside any tool call\ndiff --git a/a b/a"},
	} {
		for _, want := range wants {
			if got := f.print(report.Options{Format: format, Steps: true}); !strings.Contains(got, want) {
				t.Errorf("no %q in\n%s", want, got)
			}
		}
	}
}

func TestJSON(t *testing.T) {
	f := change(t, `echo a >"$(printf 'caf\351')"`, "mv caf* new")
	var got map[string]any
	check(t, json.Unmarshal([]byte(f.print(report.Options{Format: report.JSON})), &got))
	want := map[string]any{
		"version": 1.0, "from": f.From.String(), "to": f.To.String(), "file_count": 2.0, "insertions": 1.0, "deletions": 1.0, "uncovered": []any{},
		"files": []any{
			map[string]any{"path": "caf\ufffd", "path_base64": "Y2Fm6Q==", "status": "deleted", "insertions": 0.0, "deletions": 1.0, "binary": false, "old_mode": "100644"},
			map[string]any{"path": "new", "moved_from": "caf\ufffd", "moved_from_base64": "Y2Fm6Q==", "status": "added", "insertions": 1.0, "deletions": 0.0, "binary": false, "new_mode": "100644"},
		},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTaskThatChangedNothing(t *testing.T) {
	f := change(t, "", "")
	f.Task = someTask()
	if got := f.print(report.Options{}); got != "" {
		t.Errorf("got %q", got)
	}
	if got := f.print(report.Options{Format: report.JSON}); !strings.Contains(got, `"files": []`) {
		t.Errorf("got %s", got)
	}
}

func TestLog(t *testing.T) {
	undone, expired := *someTask(), *someTask()
	undone.FileCount, undone.Insertions, undone.Undone = 1, 4, true
	expired.FileCount, expired.Deletions, expired.Expired, expired.Approximate = 12, 30, true, true
	load := func(task history.Task) (report.Delta, error) {
		return report.OfTask(task, history.Detail{Files: []patch.Change{{Path: "a", Insertions: 4}}}), nil
	}
	var out bytes.Buffer
	check(t, report.Log(&out, []history.Task{undone, expired}, nil, report.Options{}))
	want := "1a2b3c4d  2027-01-02 09:30  1 file +4 -0                   [undone] Tidy up\n" +
		"1a2b3c4d  2027-01-02 09:30  12 files +0 -30 (approximate)  [expired] Tidy up\n"
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Error(diff)
	}
	for want, tasks := range map[string][]history.Task{"[]": nil, "[{Tidy\nup 0 [{a}]} {Tidy\nup 30 []}]": {undone, expired}} {
		var got []struct {
			Prompt    string
			Deletions int
			Files     []struct{ Path string }
		}
		out.Reset()
		check(t, report.Log(&out, tasks, load, report.Options{Format: report.JSON}))
		if check(t, json.Unmarshal(out.Bytes(), &got)); fmt.Sprint(got) != want || got == nil {
			t.Errorf("got %s", &out)
		}
	}
}

func hostile(t *testing.T) *fixture {
	t.Helper()
	const attack = "\x1b]0;x\a\u009b\u202e\r```\n````\n~~~\n\n</details></code><img src=x> [a](http://example.com) @name\n# title"
	name := strings.ReplaceAll(attack, "/", "")
	repo := gittest.New(t)
	repo.Write("file", attack+"\n")
	repo.Write(name+"1", "moves")
	repo.Commit()
	repo.Write("file", strings.ReplaceAll(attack, "~~~", "new")+"\n")
	repo.Remove(name + "1")
	repo.Write(name+"2", "moves")
	repo.Commit()
	f := lastCommit(t, repo)
	f.Task = someTask()
	f.Task.Prompt = attack
	f.Uncovered = []snapshot.Uncovered{{Path: attack, Reason: attack}}
	f.Steps = []history.Step{{Call: history.Call{Tool: attack, Label: attack}, Files: f.Files}}
	f.Overview = &report.Explanation{Sections: []report.Section{{Title: attack, Text: attack}}, Model: attack, Notes: []string{attack}}
	f.Explanations = map[string]*report.Explanation{"file": f.Overview}
	f.Exceeded = report.Limits{Deny: report.Globs{"*"}}.Check(f.Delta)
	return f
}

func TestNoControlCharacterReachesATerminal(t *testing.T) {
	f := hostile(t)
	for _, format := range []report.Format{report.Text, report.JSON, report.Markdown, report.Patch} {
		for _, steps := range []bool{false, true} {
			got := f.print(report.Options{Format: format, Columns: 200, Steps: steps})
			if strings.ContainsFunc(got, func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Cf) }) {
				t.Errorf("%s: %q", format, got)
			}
		}
	}
	if !strings.Contains(f.print(report.Options{Format: report.Patch}), "\x1b]0;x\a") {
		t.Error("off a terminal, a patch must be exact")
	}
}

func TestMarkdownCannotBeBrokenOutOf(t *testing.T) {
	var page bytes.Buffer
	markdown := hostile(t).print(report.Options{Format: report.Markdown, Steps: true})
	check(t, goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe())).Convert([]byte(markdown), &page))
	for tag, want := range map[string]int{"<img": 0, "<a": 0, "<h1": 0, "<details>": 1, "</details>": 1, "<pre>": 7} {
		if got := strings.Count(page.String(), tag); got != want {
			t.Errorf("%d of %s in\n%s", got, tag, &page)
		}
	}
	for _, part := range strings.Split(page.String(), "</code>") {
		if outside, _, _ := strings.Cut(part, "<code"); strings.Contains(outside, "@name") {
			t.Errorf("a mention stands outside code: %s", outside)
		}
	}
}

func TestMarkdownKeepsWithinGitHubsLimit(t *testing.T) {
	for script, wants := range map[string][]string{
		"seq 30000 >big; echo shown >small":            {"+shown", "<code>big</code>", "Left out for size: 1 diff."},
		"for i in $(seq 3000); do echo $i >f$i; done":  {"3000 files changed", " files and "},
		"for i in $(seq 90); do seq $i 400 >f$i; done": {"<code>f1</code>", " diffs."},
	} {
		f := change(t, "", script)
		f.Task = someTask()
		f.Task.Prompt = strings.Repeat("\x01 ", 8<<10)
		got := f.print(report.Options{Format: report.Markdown})
		for _, want := range wants {
			if len(got) > 65536 || !strings.Contains(got, want) {
				t.Errorf("%s: %d bytes, want %q", script, len(got), want)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	delta := report.Delta{Detail: history.Detail{Files: []patch.Change{{Path: "a/keys/id.pem", Insertions: 2, Deletions: 1}}}}
	for glob, denied := range map[string]bool{
		"*.pem": true, "\t*.pem\t": true, "keys": true, "keys/": true, "a/**": true, "./a": true, "/a/keys/": true, "**/keys/*": true, "*.{pem,key}": true,
		"/keys": false, "./keys": false, "keys/*": false, "*.go": false, "id": false,
	} {
		var limits report.Limits
		check(t, limits.Deny.Set(glob))
		if got := limits.Check(delta); (got != nil) != denied {
			t.Errorf("%q: got %q", glob, got)
		}
	}
	var limits report.Limits
	for _, err := range []error{limits.Deny.Set("[a"), limits.Deny.Set(""), limits.Deny.Set("../a"), limits.Deny.Set("!a"), limits.MaxFiles.Set("-1")} {
		if err == nil {
			t.Error("a bad limit was accepted")
		}
	}
	for _, c := range []struct{ files, lines, want string }{
		{"1", "3", ""},
		{"0", "2", "1 file changed, over --max-files 0; 3 lines changed, over --max-lines 2"},
	} {
		check(t, limits.MaxFiles.Set(c.files))
		check(t, limits.MaxLines.Set(c.lines))
		if got := strings.Join(limits.Check(delta), "; "); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
	delta.Files = []patch.Change{{Approximate: true}}
	if len(report.Limits{MaxLines: limits.MaxLines}.Check(delta)) != 1 {
		t.Error("an approximate count passed a limit")
	}
}
