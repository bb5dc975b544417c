package main_test

import (
	"bytes"
	"compress/zlib"
	"os"
	"strings"
	"testing"
	"time"
)

// damages are what crashes and bad disks do to a file.
var damages = map[string]func([]byte) []byte{
	"emptied": func([]byte) []byte { return nil },
	"halved":  func(content []byte) []byte { return content[:len(content)/2] },
	"zeroed":  func(content []byte) []byte { return make([]byte, len(content)) },
	"swapped": func([]byte) []byte {
		var other bytes.Buffer
		writer := zlib.NewWriter(&other)
		_, _ = writer.Write([]byte("blob 6\x00other\n"))
		_ = writer.Close()
		return other.Bytes()
	},
	"flipped": func(content []byte) []byte {
		content[len(content)*2/3] ^= 0x80
		return content
	},
}

func (u *user) damage(path string, damage func([]byte) []byte) {
	u.t.Helper()
	content, err := os.ReadFile(path)
	u.check(err)
	u.check(os.WriteFile(path, damage(content), 0o600))
}

func eachDamage(t *testing.T, test func(u *user, damage func(path string))) {
	t.Parallel()
	for name, damage := range damages {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			test(u, func(path string) { u.damage(path, damage) })
		})
	}
}

func TestDamagedCachesCostOnlyTime(t *testing.T) {
	eachDamage(t, func(u *user, damage func(string)) {
		u.task("echo a >a")
		before := u.files()
		u.run("start")
		for _, cache := range []string{"index", "repository.json", "objects/epoch", "format"} {
			damage(u.stored(cache))
		}
		u.Sh("echo more >>a; rm README.md")
		u.same("the files", u.report("settle").paths(), "README.md a")
		u.undoes(before)
	})
}

// A machine that freezes leaves the objects that were last written damaged, and the index that names them whole.
func TestTaskAfterEveryObjectWasDamaged(t *testing.T) {
	eachDamage(t, func(u *user, damage func(string)) {
		u.Sh("mkdir new; seq 1 50 >new/a; seq 2 50 >new/b; chmod 600 new/b")
		u.task("echo c >c")
		for _, object := range u.matching("objects/??/*") {
			damage(object)
		}
		before := u.files()
		task := u.task("echo more >>new/a; rm new/b; echo more >>README.md")
		u.same("the files", task.paths(), "README.md new/a new/b")
		u.undoes(before)
	})
}

func TestDamagedCopyOfAnObjectThatGitHasIsPassedOver(t *testing.T) {
	eachDamage(t, func(u *user, damage func(string)) {
		before, blob := u.files(), u.blobOf("README.md")
		u.run("start")
		damage(u.object(blob))
		damage(u.object(u.Git("rev-parse", "HEAD:src")))
		u.Sh("echo more >>README.md; rm src/main.go")
		u.same("the files", u.report("settle").paths(), "README.md src/main.go")
		u.undoes(before)
	})
}

func TestLostContentIsRefusedAndReported(t *testing.T) {
	eachDamage(t, func(u *user, damage func(string)) {
		u.Sh("seq 1 50 >a")
		blob := u.blobOf("a")
		hurt := u.task("echo other >a; echo b >b")
		damage(u.object(blob))
		after := u.files()
		u.refused("no file was changed", "undo")
		u.same("the files", u.files(), after)
		u.refused(blob, "show", "--format=patch")
		u.task("echo c >c")
		u.undoes(after)

		doctor, _ := u.try("doctor")
		u.mentions(doctor, "task-delta prune "+hurt.ID)
		u.run("prune", hurt.ID)
		if doctor, _ = u.try("doctor"); strings.Contains(doctor, hurt.ID) {
			u.t.Errorf("doctor still says:\n%s", doctor)
		}
	})
}

func TestLostBaselineGivesNoDelta(t *testing.T) {
	u := newUser(t)
	u.task("echo a >a")
	u.Write("b", "b\n")
	u.run("start")
	u.check(os.RemoveAll(u.stored("objects")))
	u.Write("c", "c\n")
	u.refused("cannot be recorded", "settle")
	u.refused("could not be captured", "undo")
	u.same("the next task", u.task("echo d >d").paths(), "d")
}

func TestDamagedJournalGivesNoDelta(t *testing.T) {
	eachDamage(t, func(u *user, damage func(string)) {
		u.run("start")
		u.damage(u.matching("running/*")[0], func(line []byte) []byte { return bytes.Replace(line, []byte(`"tree"`), []byte(`"tref"`), 1) })
		damage(u.matching("running/*")[0])
		u.Write("a", "a\n")
		u.refused("no task is running", "settle")
		u.same("the next task", u.task("echo b >b").paths(), "b")
		u.same("tasks", len(u.log()), 1)
	})
}

func TestTornLogLine(t *testing.T) {
	for name, tail := range map[string]string{"half a line": `{"v":1,"kind":"task","task":{"id":"0123`, "zeros": strings.Repeat("\x00", 4096)} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			before := u.files()
			first := u.task("echo a >a")
			u.damage(u.stored("log.jsonl"), func(log []byte) []byte { return append(log, tail...) })
			u.same("the log", u.log(), []delta{first})
			second := u.task("echo b >b")
			u.run("prune")
			u.same("the log", u.log(), []delta{second, first})
			u.run("undo")
			u.undoes(before)
		})
	}
}

func TestDamagedRecordSparesTheOtherTasks(t *testing.T) {
	u := newUser(t)
	first, hurt, last := u.task("echo a >a"), u.task("echo b >b"), u.task("echo c >c")
	u.damage(u.stored("tasks", hurt.ID, "changes.json"), damages["halved"])
	u.refused("damaged", "show", hurt.ID)
	u.refused("damaged", "undo", hurt.ID)
	u.run("prune")
	tasks := u.log()
	u.same("the log", []any{len(tasks), tasks[0], tasks[2]}, []any{3, last, first})
	u.run("undo", first.ID)
}

func TestOtherContentUnderAnObjectsIDIsNeverRestored(t *testing.T) {
	u := newUser(t)
	u.Git("gc", "--quiet")
	u.Sh("git replace HEAD:README.md HEAD:src/main.go")
	before := u.files()
	u.task("echo other >README.md")
	u.refused("git replace|every file is as it was", "undo")
	u.Sh("git replace -d HEAD:README.md")
	u.undoes(before)
}

func TestClockJumpsDuringATask(t *testing.T) {
	for name, jump := range map[string]int{"back": -400, "forward": 400} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			first := u.task("echo a >a; touch -t 209901010000 a; touch -t 197101010000 README.md")
			before := u.files()
			u.run("start")
			u.redate(u.matching("running/*")[0], "started", time.Duration(jump)*day)
			u.Sh("echo b >a; touch -t 209901010000 a; echo '# Tcejorp' >README.md; touch -t 197101010000 README.md; git commit -qam mine")
			task := u.report("settle")
			u.same("the task", []any{task.paths(), task.HeadMoved}, []any{"README.md a", false})
			u.same("the log", u.log(), []delta{task, first})
			u.undoes(before)
		})
	}
}

func TestNewerFormatIsRefusedAndLeftAsItIs(t *testing.T) {
	u := newUser(t)
	task := u.task("echo a >a")
	u.run("start")
	u.damage(u.stored("format"), func([]byte) []byte { return []byte("2\n") })
	store, files := u.filesIn(u.stored()), u.files()
	for _, command := range []string{"start", "settle", "snapshot", "log", "show", "undo", "undo " + task.ID, "redo", "prune", "prune --all"} {
		u.refused("newer task-delta", strings.Fields(command)...)
	}
	u.mentions(u.run("summarize"), "1 file changed")
	u.same("run's output", u.run("run", "echo", "ran"), "ran")
	u.same("the store", u.filesIn(u.stored()), store)
	u.same("the files", u.files(), files)
}
