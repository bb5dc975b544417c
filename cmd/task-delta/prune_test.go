package main_test

import (
	"bytes"
	"compress/zlib"
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

const day = 24 * time.Hour

// writeNoise writes a file that cannot be compressed.
func (u *user) writeNoise(path string, size int) {
	noise := make([]byte, size)
	_, _ = rand.Read(noise)
	u.Write(path, string(noise))
}

// noiseTask records a task that adds so many bytes to the store.
func (u *user) noiseTask(path string, size int) delta {
	u.run("start")
	u.writeNoise(path, size)
	return u.report("settle")
}

// redate rewrites the times on the lines of a stored file that mention an ID.
func (u *user) redate(file, id string, age time.Duration) {
	content, err := os.ReadFile(file)
	u.check(err)
	var changed []byte
	for line := range bytes.Lines(content) {
		if bytes.Contains(line, []byte(id)) {
			line = regexp.MustCompile(`"\d{4}-\d\d-\d\dT[^"]+"`).ReplaceAll(line, fmt.Appendf(nil, "%q", time.Now().Add(-age).Format(time.RFC3339)))
		}
		changed = append(changed, line...)
	}
	u.check(os.WriteFile(file, changed, 0o600))
}

func (u *user) age(task delta, age time.Duration) { u.redate(u.stored("log.jsonl"), task.ID, age) }

// touch makes the stored files that match a pattern look old.
func (u *user) touch(pattern string, age time.Duration) {
	for _, path := range u.matching(pattern) {
		u.check(os.Chtimes(path, time.Now().Add(-age), time.Now().Add(-age)))
	}
}

func (u *user) matching(pattern string) []string {
	paths, err := filepath.Glob(u.stored(pattern))
	u.check(err)
	return paths
}

// expired returns a letter for each task, oldest first: x if it has expired, and k if it is kept.
func (u *user) expired() (letters string) {
	for _, task := range u.log() {
		letters = map[bool]string{true: "x", false: "k"}[task.Expired] + letters
	}
	return letters
}

// eachStored calls visit with each file of the private store, decompressed.
func (u *user) eachStored(visit func(path string, content []byte)) {
	u.check(filepath.WalkDir(u.stored(), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		if inflated, notZlib := zlib.NewReader(bytes.NewReader(content)); notZlib == nil {
			content, err = io.ReadAll(inflated)
		}
		visit(path, content)
		return err
	}))
}

func (u *user) holds(text string) (found bool) {
	u.eachStored(func(_ string, content []byte) { found = found || bytes.Contains(content, []byte(text)) })
	return found
}

func (u *user) storeSize() (size int) {
	u.eachStored(func(_ string, content []byte) { size += len(content) })
	return size
}

// await polls for the work of another process.
func (u *user) await(what string, done func() bool) {
	u.t.Helper()
	ticker, deadline := time.NewTicker(2*time.Millisecond), time.Now().Add(time.Minute)
	for ; !done(); <-ticker.C {
		if time.Now().After(deadline) {
			u.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func TestPruneByAge(t *testing.T) {
	u := newUser(t)
	old, recent, newest := u.task("echo first-version >a"), u.task("echo b >b"), u.task("rm a; echo c >c")
	u.age(old, 91*day)
	u.age(recent, 89*day)

	store := u.filesIn(u.stored())
	u.mentions(u.run("prune", "--dry-run"), old.ID+"|would prune 1 task ")
	u.same("the store after a dry run", u.filesIn(u.stored()), store)

	u.mentions(u.run("prune"), old.ID+"|pruned 1 task ")
	u.same("expiry", u.expired(), "xkk")
	u.mentions(u.run("log"), "[expired]")
	u.mentions(u.run("show", old.ID), "expired|1 file changed +1")
	u.refused("expired", "show", old.ID, "--format=patch")
	u.refused("expired", "undo", old.ID)

	u.age(newest, 80*day)
	u.run("prune", "--older-than", " 2 Weeks")
	u.same("expiry", u.expired(), "xxk")
	u.run("undo")
	u.same("the content that the newest task shared with an expired one", u.Read("a"), "first-version\n")
	u.same("the next task", u.task("echo d >d").paths(), "d")
}

func TestPruneBySizeDropsTheOldest(t *testing.T) {
	u := newUser(t)
	for i := range 4 {
		u.noiseTask(fmt.Sprint("file", i), 300<<10)
	}
	u.run("prune", "--max-size", "700KiB")
	u.same("expiry", u.expired(), "xxkk")
	if size := u.storeSize(); size > 700<<10 {
		t.Errorf("the store still has %d bytes", size)
	}
	u.run("prune", "--max-size", "1KiB")
	u.same("expiry", u.expired(), "xxxk")

	// The pruned bytes are still on disk, so the next task must store them again.
	before := u.files()
	u.task("rm file0")
	u.undoes(before)
}

func TestPruneSparesARecentUndo(t *testing.T) {
	u := newUser(t)
	undone, other, newest := u.task("echo agent >a"), u.task("echo b >b"), u.task("echo c >c")
	u.Write("a", "typed by hand\n")
	before := u.files()
	u.run("undo", "--force", undone.ID)
	for _, task := range []delta{undone, other, newest} {
		u.age(task, 100*day)
	}
	u.run("prune", "--max-size", "1KiB", "--older-than", "1h")
	u.same("expiry", u.expired(), "kxk")
	u.run("redo")
	u.same("the files after redo", u.files(), before)

	for _, record := range u.matching("restores/*.json") {
		u.redate(record, undone.ID, 15*day)
	}
	u.run("prune")
	u.same("expiry once the undo is old", u.expired(), "xxk")
	u.same("the undo's records", len(u.matching("restores/*")), 0)
}

func TestPruneLeavesNoCopyOfASecret(t *testing.T) {
	for name, choose := range map[string]func(delta) []string{
		"task":    func(task delta) []string { return []string{strings.ToUpper(task.ID[:8])} },
		"session": func(delta) []string { return []string{"--session", "leaky"} },
		"all":     func(delta) []string { return []string{"--all"} },
	} {
		t.Run(name, func(t *testing.T) {
			const secret = "hunter2-not-a-real-key"
			u := newUser(t)
			u.task("echo a >a")
			leak := u.task("echo "+secret+" >.env", "--session", "leaky")
			u.check(os.WriteFile(u.stored("tasks", leak.ID, "explanation"), []byte(secret), 0o600))
			u.run("undo")
			u.run("redo")
			u.Write(".gitignore", ".env\n")
			u.same("the store holds it", u.holds(secret), true)

			u.run(append([]string{"prune"}, choose(leak)...)...)
			u.same("expiry", u.expired(), map[bool]string{true: "xx", false: "kx"}[name == "all"])
			u.task("echo b >b")
			u.same("the store holds it", u.holds(secret), false)
			u.same("the file", u.Read(".env"), secret+"\n")
		})
	}
}

func TestPruneSparesARunningTask(t *testing.T) {
	u := newUser(t)
	u.Sh(`echo '* text=auto' >.gitattributes; mkdir -p deep/er; printf 'a\r\nb\n' >deep/er/mixed; chmod 600 deep/er/mixed`)
	u.task("echo untracked >deep/file")
	before := u.files()
	u.run("start")
	u.Sh("rm -r deep")
	u.run("prune", "--all")
	u.same("the task", u.report("settle").paths(), "deep/er/mixed deep/file")
	u.undoes(before)
}

func TestPruneSweepsLeftovers(t *testing.T) {
	u := newUser(t)
	u.task("echo a >a")
	leftovers := []string{"objects/tmp_obj_1/index", "objects/ab/tmp_obj_2", "tmp_obj_3", "tasks/0123456789ab/prompt", "running/0123456789ab.claim", "running/torn.running"}
	for _, path := range leftovers {
		u.Write(".git/task-delta/"+path, "half")
		u.touch(path, day)
	}
	others := []string{".git/objects/pack/tmp_pack_1", ".git/objects/ab/tmp_obj_4", ".git/task-delta/tmp_obj_being_written"}
	for _, path := range others {
		u.Write(path, "somebody else's")
	}
	u.run("prune")
	for _, path := range leftovers {
		u.same(path+" exists", exists(u.stored(path)), false)
	}
	for _, path := range others {
		u.same(path+" exists", exists(u.Path(path)), true)
	}
}

func TestPruningHappensByItself(t *testing.T) {
	finished := func(u *user, want string) {
		u.await("expiry to be "+want, func() bool { return u.expired() == want })
		u.await("the private index to be warm again", func() bool {
			epoch, _ := os.ReadFile(u.stored("objects", "epoch"))
			index, _ := os.ReadFile(u.stored("index"))
			return len(u.matching("tasks/*/expiring")) == 0 && len(epoch) > 0 && bytes.Contains(index, epoch)
		})
	}
	t.Run("daily", func(t *testing.T) {
		u := newUser(t)
		u.age(u.task("echo a >a"), 100*day)
		u.task("echo b >b")
		u.same("expiry before it is due", u.expired(), "kk")
		u.touch("pruned", 2*day)
		u.task("echo c >c")
		finished(u, "xkk")
	})
	t.Run("on growth", func(t *testing.T) {
		u := newUser(t)
		u.set(`{"retention_size": "8MiB"}`)
		u.noiseTask("small", 300<<10)
		u.noiseTask("large", 8<<20)
		finished(u, "xk")
	})
}

func TestPruneClosesAbandonedTasks(t *testing.T) {
	u := newUser(t)
	u.Write("a", "only the baseline has this")
	u.run("start")
	u.Remove("a")
	u.touch("running/*", 30*day)
	u.run("prune")
	u.same("the baseline is kept for a month", u.holds("only the baseline"), true)
	u.touch("running/*", 91*day)
	u.run("prune")
	u.same("the baseline is kept for ever", u.holds("only the baseline"), false)
}

func TestPruneTrustsTheLogsOrderOverTheClock(t *testing.T) {
	u := newUser(t)
	ages := []time.Duration{-900 * day, 100 * day, 10 * day, 9000 * day, -900 * day, 0}
	for i, age := range ages {
		u.age(u.task(fmt.Sprint("echo x >file", i)), age)
	}
	u.run("prune")
	u.same("expiry", u.expired(), "xxkkkk")
}

func TestPruneRefusesWhatItCannotBeSureOf(t *testing.T) {
	u := newUser(t)
	u.mentions(u.run("prune"), "pruned 0 tasks")
	u.same("the store exists", exists(u.stored()), false)
	u.age(u.task("echo a >a"), 100*day)
	u.task("echo b >b")
	for _, args := range [][]string{{""}, {"--session="}, {"--older-than=3m"}, {"--older-than=0d"}, {"--older-than=30"}, {"--max-size=500"}, {"--all", "--older-than=1d"}} {
		if _, err := u.try(append([]string{"prune"}, args...)...); err == nil || !strings.Contains(err.Error(), "exit status 2") {
			t.Errorf("prune %q: %v", args, err)
		}
	}
	u.refused("no task has the ID", "prune", "zz")
	u.refused("has no settled task", "prune", "--session", "nobody")

	u.set(`{"retention_days": 365`)
	u.refused("nothing was pruned|settings.json", "prune")
	u.same("expiry", u.expired(), "kk")
}
