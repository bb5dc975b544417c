package history

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"task-delta/patch"
	"task-delta/snapshot"
	"task-delta/snapshot/store"
)

var someTree = store.IDFromBytes(bytes.Repeat([]byte{7}, 20))

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func addTask(t testing.TB, s *Store, id, session string) {
	check(t, s.AddPrompt(id, "a prompt"))
	task := Task{ID: id, Session: SessionID(session), From: someTree, To: someTree, Started: time.Unix(1, 0), Settled: time.Unix(2, 0)}
	check(t, s.Add(t.Context(), task, Detail{Files: []patch.Change{{Path: "a\xff", New: store.File{Mode: 0o100644, ID: someTree}}}}))
}

func contentOf(t testing.TB, path string) []byte {
	content, err := os.ReadFile(path)
	check(t, err)
	return content
}

// Whatever a log holds, it names only whole tasks, and a task added to it is found by every query.
func FuzzLog(f *testing.F) {
	seed := At(f.TempDir())
	addTask(f, seed, "aa", "one")
	check(f, seed.AddUndo(f.Context(), Undo{Restore: "r", After: map[string]Extent{"aa": FullyUndone}}))
	check(f, seed.AddMissed(f.Context()))
	log := contentOf(f, seed.logFile())
	f.Add(log, "one")
	f.Add(log[:len(log)/2], "<\"\u2028>")
	f.Add([]byte(`{"v":1,"kind":"task","task":{"id":"../x"}}`+"\n"+`{"v":1,"kind":"other","task":{}}`), "not UTF-8 \xff")
	f.Fuzz(func(t *testing.T, log []byte, session string) {
		s := At(t.TempDir())
		check(t, os.WriteFile(s.logFile(), log, store.FilePerm))
		const id = "0123456789ab"
		addTask(t, s, id, session)
		for _, query := range []Query{{}, {Session: session}, {IDs: []string{id}}, {Prefix: id[:4]}, {Limit: 1}} {
			tasks, _ := s.Tasks(query) // an error says that an older line is of a newer format
			if len(tasks) == 0 || tasks[0].ID != id || tasks[0].Prompt != "a prompt" {
				t.Fatalf("%+v gives %+v", query, tasks)
			}
		}
		_, _, _ = s.Rewind(func(past Past) bool {
			if past.Task != nil && (!validID(past.Task.ID) || past.Task.Running()) {
				t.Fatalf("%+v is no settled task", past.Task)
			}
			return false
		})
	})
}

func FuzzLinesBackward(f *testing.F) {
	f.Add("a\n\nb", uint16(1))
	f.Add("no line ending", uint16(20_000))
	f.Add("across a block\n", uint16(9000))
	f.Fuzz(func(t *testing.T, text string, repeats uint16) {
		text = strings.Repeat(text, min(int(repeats), 1<<19/(1+len(text))))
		file, err := os.Create(t.TempDir() + "/lines")
		check(t, err)
		defer file.Close()
		_, err = file.WriteString(text)
		check(t, err)
		var lines []string
		check(t, linesBackward(file, func(line []byte) bool {
			lines = append(lines, string(line))
			return true
		}))
		if slices.Reverse(lines); !slices.Equal(lines, strings.Split(text, "\n")) {
			t.Fatalf("got %d lines that are not the file's", len(lines))
		}
	})
}

// A journal is either passed over, or has a baseline and takes further events.
func FuzzJournal(f *testing.F) {
	baseline := snapshot.Snapshot{Tree: someTree, Uncovered: []snapshot.Uncovered{{Path: "a", Reason: "b"}}}
	seed, err := At(f.TempDir()).Open("key", Opening{Task: Task{ID: "aa", From: someTree}, Baseline: baseline})
	check(f, err)
	check(f, seed.Append(Event{Snapshot: baseline, Begin: &Call{ID: "1"}}))
	content := contentOf(f, seed.path)
	f.Add(content)
	f.Add(content[:len(content)-9])
	f.Add([]byte(`{"task":{"id":"aa"}}`))
	f.Fuzz(func(t *testing.T, content []byte) {
		s := At(t.TempDir())
		check(t, os.Mkdir(s.runningDir(), store.FolderPerm))
		check(t, os.WriteFile(s.journalFile("key"), content, store.FilePerm))
		journals, damaged, err := s.Journals()
		if check(t, err); len(journals)+len(damaged) != 1 {
			t.Fatalf("%d journals and %d damaged", len(journals), len(damaged))
		}
		for _, journal := range journals {
			check(t, journal.Append(Event{End: "last"}))
			events, err := journal.Events()
			if check(t, err); journal.Baseline.Tree.IsZero() || !validID(journal.Task.ID) || events[len(events)-1].End != "last" {
				t.Fatalf("%+v has %+v", journal, events)
			}
		}
	})
}

// A record that can be read says the same once it has been written again.
func FuzzDetail(f *testing.F) {
	seed := At(f.TempDir())
	addTask(f, seed, "aa", "one")
	f.Add(contentOf(f, seed.DetailFile("aa")))
	f.Add([]byte(`{"files":[{"path":"a"}],"steps":[{"call":{"id":"1"},"files":[]}],"folders":[{"path":"b","perm":448}]}`))
	f.Fuzz(func(t *testing.T, content []byte) {
		s := At(t.TempDir())
		check(t, s.AddPrompt("aa", ""))
		check(t, os.WriteFile(s.DetailFile("aa"), content, store.FilePerm))
		first, err := s.Detail("aa")
		if store.IsLoss(err) {
			return
		}
		check(t, s.writeDetail("aa", first))
		if second, err := s.Detail("aa"); err != nil || len(first.Files) == 0 || !slices.Equal(first.Files, second.Files) {
			t.Fatalf("%+v became %+v: %v", first, second, err)
		}
	})
}
