package main_test

import (
	"encoding/base64"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"task-delta/analysis"
	"task-delta/internal/gittest"
	"task-delta/internal/history"
	"task-delta/internal/review"
	"task-delta/internal/task"
	"task-delta/snapshot/store"
)

var writeFixture = flag.Bool("write-fixture", false, "write the fixture of the store's present format")

func fixturePath(format int) string {
	return filepath.Join("testdata", "format", fmt.Sprint(format, ".txtar"))
}

const encodedSuffix = ".base64"

func TestEveryFormatStillOpens(t *testing.T) {
	t.Parallel()
	for format := 1; format <= store.Format; format++ {
		u := userOf(t, gittest.New(t))
		archive, err := txtar.ParseFile(fixturePath(format))
		u.check(err)
		for _, file := range archive.Files {
			name, encoded := strings.CutSuffix(file.Name, encodedSuffix)
			if encoded {
				file.Data, err = base64.StdEncoding.DecodeString(string(file.Data))
				u.check(err)
			}
			u.Write(name, string(file.Data))
			u.check(os.Chmod(u.Path(name), 0o644))
		}
		u.checkFixture()
	}
}

func (u *user) checkFixture() {
	u.run("prune", "--max-size=1GiB")
	tasks := u.log()
	var lines []string
	for _, t := range tasks {
		lines = append(lines, fmt.Sprintf("%s|%s|%s|undone %t|expired %t", t.Session, t.Prompt, t.paths(), t.Undone, t.Expired))
	}
	u.same("the log", lines, []string{
		"default|echo three >>notes.txt|notes.txt|undone true|expired false",
		"agent|Tidy up|crlf.txt notes.txt private/key|undone false|expired false",
		"default|||undone false|expired true",
	})
	tidy := tasks[1].ID
	u.same("the expired task's files", u.report("show", tasks[2].ID).paths(), "latin\ufffd")
	u.mentions(u.run("show", tidy, "--steps"), "shell ./tidy.sh|outside any tool call|unreviewed|unborn")
	u.mentions(u.run("show", tidy, "--format=patch"), " one\n+two")
	u.mentions(u.run("explain", tidy, "--file=notes.txt"), "A line is added.|fixture-model")
	u.mentions(u.run("comments", tidy), "Why two?")
	worktree, err := task.Open(u.t.Context(), u.Dir, task.Options{})
	u.check(err)
	defer worktree.Close()
	notes, err := worktree.Review(tidy)
	u.check(err)
	u.same("the reviewed files", notes.Reviewed, []history.StoredPath{{Text: "crlf.txt"}})

	u.same("the task that was running", u.report("settle", "--session=unfinished").paths(), "late.txt")
	u.run("redo")
	u.same("the redone file", u.Read("notes.txt"), "one\ntwo\nthree\n")
	u.run("undo", tasks[0].ID)
	u.run("undo", tidy)
	files := u.files()
	u.same("the undone files", []string{files["crlf.txt"], files["private/key"]}, []string{"-rw-r--r-- a\r\nb\n", "-rw------- key\n"})
}

func TestWriteFixture(t *testing.T) {
	if !*writeFixture {
		t.Skip("-write-fixture is for a new format")
	}
	u, ctx := userOf(t, gittest.New(t)), t.Context()
	u.Sh(`echo '* text=auto' >.gitattributes; echo one >notes.txt; printf 'a\r\nb\n' >crlf.txt
		mkdir -m 700 private; echo key >private/key; chmod 600 private/key; echo old >"$(printf 'latin\351')"; git init -q unborn`)
	u.run("prune", u.task("rm latin*").ID)
	u.check(history.At(u.stored()).AddMissed(ctx))

	worktree, err := task.Open(ctx, u.Dir, task.Options{})
	u.check(err)
	defer worktree.Close()
	tidy, err := worktree.Start(ctx, task.Start{Session: "agent", Agent: "pi", Prompt: "Tidy up", ReportsCalls: true})
	u.check(err)
	u.check(worktree.BeginCall(ctx, "agent", history.Call{ID: "1", Tool: "shell", Label: "./tidy.sh"}))
	u.Sh(`printf 'c\r\n' >>crlf.txt; rm -r private`)
	u.check(worktree.EndCall(ctx, "agent", "1"))
	u.Sh("echo two >>notes.txt; rm -rf unborn")
	u.run("settle", "--session=agent")
	u.check(worktree.SaveGateRecord(tidy.ID, review.Record{Plan: &review.Plan{Goal: "Tidy"}, Unreviewed: []string{"crlf.txt"}}))
	u.check(worktree.ChangeReview(ctx, tidy.ID, func(notes *review.Notes) {
		notes.Mark([]string{"crlf.txt"}, true)
		notes.Put(review.Comment{StoredPath: history.StorePath("notes.txt"), Lines: []review.Quoted{{New: 2, Text: "two"}}, Text: "Why two?"})
	}))
	answer := analysis.Answer{Model: "fixture-model", Sections: []analysis.Section{{Title: "What changed", Text: "A line is added."}}}
	u.check(history.At(u.stored()).Answers(tidy.ID).Add(analysis.Explanation, "notes.txt", answer))
	u.task("echo three >>notes.txt")
	u.run("undo")
	u.run("start", "--session=unfinished")
	u.Write("late.txt", "late\n")
	u.run("prune")

	archive := &txtar.Archive{Comment: []byte("A working tree and its store, less the caches. Every later release must open it as it is.\n")}
	u.check(fs.WalkDir(os.DirFS(u.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		inStore, isStored := strings.CutPrefix(name, ".git/task-delta/")
		isCache := !strings.Contains(inStore, "/") && inStore != "format" && inStore != "log.jsonl" || inStore == "objects/growth"
		if err != nil || entry.IsDir() || strings.HasPrefix(name, ".git/") && (!isStored || isCache) {
			return err
		}
		content := u.Read(name)
		// The archive holds only whole lines of text, and ends JSON's.
		if !strings.HasSuffix(content, "\n") && !strings.HasSuffix(name, ".json") || strings.Contains(content, "\r") || strings.HasPrefix(inStore, "objects/") {
			name, content = name+encodedSuffix, base64.StdEncoding.EncodeToString([]byte(content))+"\n"
		}
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(content)})
		return nil
	}))
	file, err := os.OpenFile(fixturePath(store.Format), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	u.check(err)
	defer file.Close()
	_, err = file.Write(txtar.Format(archive))
	u.check(err)
}
