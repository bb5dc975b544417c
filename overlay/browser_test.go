package overlay_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"task-delta/overlay"
	"task-delta/patch"
	"task-delta/snapshot"
)

func browse(t *testing.T, p *project) *driver {
	return open(t, overlay.NewBrowser(p.options()), 140, 24)
}

func (p *project) wasCalled(t *testing.T, want string) {
	t.Helper()
	if got := p.called(); got != want {
		t.Errorf("calls:\n got %s\nwant %s", got, want)
	}
}

func TestMovingAbout(t *testing.T) {
	story(t, "it opens on the newest task's first file", func(t *testing.T) {
		browse(t, sample()).sees("[ DIFF ]", "[ History ]", " Files ", " Detail ", time.Now().Format("▌15:04")+" Raise the retry limit",
			"2 files +4 -4", "claude", "codex", "1 1  package app", "2   -const tries = 1", "  2 +const tries = 5", "new-model · high")
	})
	story(t, "the focus cycles both ways", func(t *testing.T) {
		d := browse(t, sample())
		for _, step := range [][2]string{{"right", "Files"}, {"tab", "Detail"}, {"right", "History"}, {"left", "Detail"}, {"shift+tab", "Files"}} {
			d.press(step[0]).sees("[ " + step[1] + " ]")
		}
		c := colours()
		for _, want := range []string{string(c.Selected+c.Text) + "app.go", string(c.SelectedIdle+c.Text) + "Raise", c.Focus.Paint("│")} {
			if !strings.Contains(d.styled(), want) {
				t.Errorf("%q is not in\n%q", want, d.styled())
			}
		}
	})
	story(t, "another task starts at its first file", func(t *testing.T) {
		browse(t, sample()).press("right", "down").sees("+ten").press("left", "j").sees("+first note").press("k").sees("const tries")
	})
	story(t, "pages and ends, in the newest 200", func(t *testing.T) {
		p := newProject()
		for i := range 230 {
			p.add(overlay.Task{ID: fmt.Sprint(i), Prompt: fmt.Sprint("job ", i)}, p.change("a", "", "a\n"))
		}
		browse(t, p).press("pageDown").sees("10/200").press("end").sees("200/200", "job 30").press("pageUp").sees("191/200").press("home").sees(" 1/200")
	})
	story(t, "the detail scrolls by a row", func(t *testing.T) {
		d := browse(t, sample()).press("right", "down", "right").sees("@@ -7,7").press("down").lacks("@@ -7,7").sees("line 7")
		d.press("end").sees("line 83", "100%").press("home").sees("@@ -7,7").press("wheelDown").lacks("line 8 ")
	})
	for _, key := range []string{"enter", "escape", "ctrl+c", "f6"} {
		story(t, key+" closes and cancels", func(t *testing.T) {
			p := sample()
			browse(t, p).press("e").isClosed(false).press(key).isClosed(true)
			p.wasCalled(t, "ask app.go why=false again=false; cancelled")
		})
	}
	story(t, "narrow terminals lose panes", func(t *testing.T) {
		d := browse(t, sample()).resize(80, 24).sees("History", "const tries").lacks(" Files ").press("right").sees("Files", "const tries").lacks("History")
		d.resize(40, 24).lacks("const tries").press("right").sees("const tries").resize(20, 24).sees("Widen").resize(140, 24).sees("History", "Files")
	})
	story(t, "help", func(t *testing.T) {
		browse(t, sample()).press("?").sees("[ HELP ]", "side by side").press("escape").sees("[ DIFF ]").isClosed(false)
	})
}

func TestReadingADiff(t *testing.T) {
	story(t, "hunks, context and the editor", func(t *testing.T) {
		p := sample()
		d := browse(t, p).press("]", "]").sees("hunk 2/3").lacks("line 33").press("+").sees("context 10", "hunk 2/3")
		d.press("+", "+").sees("whole file", "line 45").press("-", "-", "-", "home", "]", "o", "[", "[").sees("const tries")
		p.wasCalled(t, "edit docs/guide.txt:40")
	})
	story(t, "side by side and sideways", func(t *testing.T) {
		p := newProject()
		p.add(overlay.Task{ID: "a"}, p.change("a.txt", "old\n", "start"+strings.Repeat(".", 80)+"finish\n"))
		browse(t, p).sees("+start", "…").lacks("finish").write("llll").sees("finish").lacks("start").write("hhhhs").sees("│1 +start")
		browse(t, p).write("/finish").press("enter").sees("..finish").write("/start").press("enter").sees("+start")
	})
	story(t, "search goes through the files and round", func(t *testing.T) {
		d := browse(t, sample()).write("/eighty").press("enter").sees("▌   80 +eighty")
		d.write("/TRIES").press("enter").sees("No diff in this list has “TRIES”")
		d.write("/tries").press("enter").sees("▌2   -const").write("n").sees("▌  2 +const").write("n").sees("▌2   -const").write("N").sees("▌  2 +const")
	})
	story(t, "a file's name comes before as much of its folder as fits", func(t *testing.T) {
		p := newProject()
		p.add(overlay.Task{ID: "a"}, p.change("a/b.go", "", "1\n"), p.change("internal/platform/storage/local/disk.go", "", "1\n"),
			p.change("pkg/a_folder_with_a_long_name/main.go", "", "1\n"))
		browse(t, p).sees("A b.go a/ ", "A disk.go …/storage/local/ ", "A main.go a_folder_with_a_lo…/ +1")
	})
	story(t, "the file filter", func(t *testing.T) {
		d := browse(t, sample()).write("fGUI").lacks("app.go").sees("+ten").press("escape").sees("app.go").isClosed(false)
		d.write("fzz").press("enter").sees("No file matches")
	})
	story(t, "files without lines say why", func(t *testing.T) {
		p := newProject()
		mode, moved := p.change("run.sh", "x\n", "x\n"), p.change("to.txt", "", "same\n")
		mode.New.Mode, moved.MovedFrom = filemode.Executable, "from.txt"
		p.add(overlay.Task{ID: "a"}, p.change("Cargo.lock", "", "v\n"), p.change("big.txt", "", numbered(40000, nil)), p.change("from.txt", "same\n", ""),
			p.change("logo.png", "", "\x00"), p.change("lost.txt", "", "l\n"), mode, moved,
		).Uncovered = []snapshot.Uncovered{{Path: "dump.bin", Reason: "over 32 MiB"}}
		d := browse(t, p).press("right").lacks("from.txt").sees("Patch omitted: the patch is", "+40000")
		for _, want := range []string{"Binary file", "blob is missing", "No textual hunks", "Moved from from.txt", "▌A Cargo.lock", "▌Uncovered", "over 32 MiB"} {
			d.press("down").sees(want)
		}
	})
	story(t, "the next file and task are read ahead", func(t *testing.T) {
		p := sample()
		p.slow["docs/guide.txt"], p.slow["notes.txt"] = time.Second, time.Second
		browse(t, p).wait(2*time.Second).press("right", "down").sees("+ten").press("left", "down").sees("+first note")
	})
	story(t, "a late reply fills no pane", func(t *testing.T) {
		p := sample()
		p.slow["older"], p.slow["docs/guide.txt"] = time.Second, time.Second
		d := browse(t, p).press("down").lacks("app.go").press("up").wait(2 * time.Second).lacks("notes.txt")
		d.press("right", "down").lacks("const tries").press("up").wait(2 * time.Second).sees("const tries").lacks("+ten")
	})
}

func TestHistory(t *testing.T) {
	story(t, "an empty history fills while open", func(t *testing.T) {
		p := newProject()
		d := browse(t, p).sees("No tasks yet", "task-delta install").write("ewdrujx cvm]no/").press("escape")
		p.add(overlay.Task{ID: "a", Running: true})
		d.wait(time.Second).sees("running", "No changes so far")
		p.add(overlay.Task{ID: "a", Running: true}, p.change("a.txt", "", "one\n"))
		d.wait(time.Second).sees("+one", "1 file +1 -0").press("e").sees("once it has settled")
		p.add(overlay.Task{ID: "a"}, p.change("a.txt", "", "one\ntwo\n"))
		d.wait(time.Second).sees("+two").lacks("running")
	})
	story(t, "a new task does not move a reader", func(t *testing.T) {
		p := sample()
		d := browse(t, p)
		p.add(overlay.Task{ID: "b"}, p.change("b.txt", "", "followed\n"))
		d.wait(time.Second).sees("+followed").press("right")
		p.add(overlay.Task{ID: "c", Prompt: "later"}, p.change("c.txt", "", "c\n"))
		d.wait(time.Second).sees("+followed", "later")
	})
	story(t, "dates and marks", func(t *testing.T) {
		p, earlier := newProject(), time.Now().AddDate(-1, 0, 0)
		p.add(overlay.Task{ID: "a", Undone: true, Started: earlier}, p.change("a", "", "a\n"))
		p.add(overlay.Task{ID: "b", Interrupted: true, Overlapping: true, HeadMoved: true}, p.change("a", "", "a\n"))
		browse(t, p).sees("undone", "!‖↕", "interrupted, overlapping, HEAD moved", earlier.Format("2006-01-02 15:04"))
	})
	story(t, "a large task shows before all of it is read", func(t *testing.T) {
		p := newProject()
		var files []patch.Change
		for i := range 500 {
			files = append(files, p.change(fmt.Sprintf("f%03d", i), "", fmt.Sprintln("text", i)))
		}
		p.add(overlay.Task{ID: "large"}, files...).Reviewed = []string{"f001"}
		p.slow["large"] = 300 * time.Millisecond
		d := browse(t, p).sees("+text 0").press("right", "down").sees("+text 1").lacks("2/")
		d.wait(400*time.Millisecond).sees("+text 1", "2/500", "✓ +1").press("end").sees("+text 499")
	})
	story(t, "a damaged task spoils only itself", func(t *testing.T) {
		p := sample()
		p.add(overlay.Task{ID: "damaged"})
		browse(t, p).sees("record is damaged").press("down").sees("const tries").lacks("record is")
	})
	story(t, "a session's total, and its filter", func(t *testing.T) {
		p := sample()
		p.add(overlay.Task{ID: "third", Session: "newest"}, p.change("c.txt", "", "c\n"))
		d := browse(t, p).sees("Σ Session, 2 tasks", "3 files +5 -4", "+c").press("up").sees("c.txt", "app.go")
		d.press("a").lacks("Start the notes").press("a", "end", "a").sees("session 1/1", "+first note").lacks("Raise", "Σ")
	})
	story(t, "steps, and the plan", func(t *testing.T) {
		p := sample()
		detail := p.details["newest"]
		detail.Planned, detail.Ungated = []string{"app.go", "app_test.go"}, []string{"docs/guide.txt"}
		detail.Steps = []overlay.Step{
			{Tool: "edit", Label: "app.go", Files: append(detail.Files[:0:0], p.change("app.go", "1\n", "halfway\n"))},
			{Tool: "bash", Label: "make fmt", Shared: true, Files: detail.Files[:1]},
			{Outside: true, Files: detail.Files[1:]},
		}
		d := browse(t, p).sees("$ +3 -3").press("t").sees("1 edit app.go", "2 bash make fmt", "shared", "outside", "+halfway")
		d.press("right", "down").sees("other calls ran").press("down").sees("const tries").press("u").sees("press t")
		d.press("p").sees("Planned and changed", "Changed, not planned", "Planned, not changed", "app_test.go")
		d.press("p", "end").sees("unreviewed", "outside tool calls").press("space").lacks("unreviewed", "$")
	})
}

func TestExplaining(t *testing.T) {
	story(t, "it spins, streams and names the model", func(t *testing.T) {
		p := sample()
		d := browse(t, p).press("r").lacks("Working").press("shift+e").sees("[ EXPLANATION ]", "⠋ Working... 0s")
		d.wait(1100*time.Millisecond).sees("⠸ Working... 1s", "It beg").lacks("Produced by").press("e")
		d.wait(2*time.Second).sees("It begins with app.go", "Produced by old-model · low", "new-model · high").lacks("Working", "##")
		d.press("R").sees("Working").wait(3*time.Second).press("W").wait(3*time.Second).sees("[ RATIONAL ]", "cut off")
		d.press("D").sees("[ DIFF ]", "const tries").lacks("Produced by")
		p.wasCalled(t, "ask app.go why=false again=false; ask app.go why=false again=true; ask app.go why=true again=false")
	})
	for name, keys := range map[string][]string{"diff": {"d"}, "task": {"down"}, "file": {"right", "down"}} {
		story(t, "switching "+name+" cancels", func(t *testing.T) {
			p := sample()
			browse(t, p).press("e").press(keys...).wait(5*time.Second).sees("[ DIFF ]").lacks("It beg", "Produced by")
			p.wasCalled(t, "ask app.go why=false again=false; cancelled")
		})
	}
	story(t, "an explanation never shows as the rationale", func(t *testing.T) {
		browse(t, sample()).press("e").wait(2500*time.Millisecond).press("w").wait(900*time.Millisecond).sees("[ RATIONAL ]", "Working").lacks("It beg")
	})
	story(t, "a failure is shown", func(t *testing.T) {
		browse(t, sample()).press("right", "down", "e").wait(3 * time.Second).sees("the provider said 503").lacks("It beg").press("e").sees("Working")
	})
}

func TestUndoing(t *testing.T) {
	story(t, "the focus chooses task, file or hunk", func(t *testing.T) {
		p := sample()
		d := browse(t, p).press("u").sees("[ UNDO ]", "restore   a.txt", "-1 now", "+1 then").press("enter").isClosed(false)
		d.press("u", "y").sees("Done.").press("right", "down", "u", "y", "]", "u", "y", "U").sees("[ REDO ]").press("y")
		p.wasCalled(t, "undo newest [] force=false; undo newest [docs/guide.txt] force=false; undo newest [docs/guide.txt] at 37 force=false; redo force=false")
	})
	story(t, "an interrupted undo is told of on opening", func(t *testing.T) {
		p := sample()
		p.interrupted = errors.New("an undo stopped half-way")
		browse(t, p).sees("an undo stopped half-way")
	})
	story(t, "a conflict needs F", func(t *testing.T) {
		p := sample()
		p.conflict = true
		browse(t, p).press("u", "y").sees("a.txt conflicts", "F force").press("F")
		p.wasCalled(t, "undo newest [] force=true")
	})
}

func TestReviewing(t *testing.T) {
	story(t, "marks are stored in order before closing", func(t *testing.T) {
		p := sample()
		p.slow["save"] = 100 * time.Millisecond
		d := browse(t, p).press("space").sees("✓ +1 -1", "+ten").wait(time.Second).sees("✓1/2")
		d.press("space", "space", "escape").isClosed(false).wait(time.Second).isClosed(true)
		p.wasCalled(t, "mark [app.go] true; mark [docs/guide.txt] true; mark [docs/guide.txt] false")
	})
	story(t, "a comment can be edited as it is typed", func(t *testing.T) {
		p := sample()
		d := browse(t, p).write("cjunk").press("ctrl+u").write("çà two  ").press("ctrl+w", "backspace", "home", "right", "delete")
		d.screen.Key("", "a\r\nb")
		d.press("end", "delete").write("!").press("enter")
		p.wasCalled(t, `comment app.go [] "ça b!" rejected=false`)
	})
	story(t, "selecting lines does not scroll them away", func(t *testing.T) {
		d := browse(t, sample()).press("right", "down").write("JJvjj").sees("@@ -7,7", "▌ 8  8  line 8", "▌10    -line 10")
		d.write("c").sees("Comment on 3 lines")
	})
	story(t, "comments and a rejection are sent", func(t *testing.T) {
		p := sample()
		d := browse(t, p).press("m").sees("Nothing to send").press("left", "down", "v", "down", "c").write("Why? ").press("enter")
		d.sees("● Why?").press("down").sees("●2   -const").lacks("● Why?").press("x", "y", "m").sees("Copied.")
		p.wasCalled(t, `comment app.go [" package app" "-const tries = 1"] "Why?" rejected=false; undo newest [app.go] at 1 force=false; `+
			`comment app.go ["-const tries = 1" "+const tries = 5"] "" rejected=true; send newest`)
	})
}
