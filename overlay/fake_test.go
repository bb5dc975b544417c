package overlay_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"task-delta/overlay"
	"task-delta/patch"
	"task-delta/snapshot/store"
)

// project is everything that the overlay talks to, in memory.
type project struct {
	mu       sync.Mutex
	tasks    []overlay.Task
	details  map[string]*overlay.Detail
	contents map[store.ID]string
	// slow delays the reading of a task or path, whatever its context says.
	slow map[string]time.Duration
	// calls records what was asked of the model, and every change.
	calls       []string
	conflict    bool
	interrupted error
	answer      string
}

func newProject() *project {
	return &project{details: map[string]*overlay.Detail{}, contents: map[store.ID]string{}, slow: map[string]time.Duration{}}
}

func (p *project) options() overlay.Options {
	return overlay.Options{History: p, Analyst: p, Undoer: p, Reviewer: p, Edit: func(path string, line int) error {
		p.record("edit %s:%d", path, line)
		return nil
	}}
}

// change makes a change from one content to another. Empty content is an absent file.
func (p *project) change(path, before, after string) patch.Change {
	p.mu.Lock()
	defer p.mu.Unlock()
	file := func(content string) store.File {
		if content == "" {
			return store.File{}
		}
		id, err := store.ParseID(fmt.Sprintf("%x", sha256.Sum256([]byte(content))))
		if err != nil {
			panic(err)
		}
		p.contents[id] = content
		return store.File{Mode: filemode.Regular, ID: id}
	}
	diff := diffOf(before, after, patch.Options{})
	return patch.Change{Path: path, Old: file(before), New: file(after), Insertions: diff.Insertions, Deletions: diff.Deletions, Binary: diff.Binary}
}

// add records the newest task, or replaces the one with its ID. By default it is alone in its session.
func (p *project) add(task overlay.Task, files ...patch.Change) *overlay.Detail {
	p.mu.Lock()
	defer p.mu.Unlock()
	if task.Session == "" {
		task.Session = task.ID
	}
	if task.Started.IsZero() {
		task.Started = time.Now()
	}
	for _, file := range files {
		if !task.Running {
			task.Files, task.Insertions, task.Deletions = task.Files+1, task.Insertions+file.Insertions, task.Deletions+file.Deletions
		}
	}
	p.tasks = slices.Insert(slices.DeleteFunc(p.tasks, func(t overlay.Task) bool { return t.ID == task.ID }), 0, task)
	p.details[task.ID] = &overlay.Detail{Files: files}
	return p.details[task.ID]
}

func (p *project) record(format string, args ...any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.calls = append(p.calls, fmt.Sprintf(format, args...))
}

func (p *project) called() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return strings.Join(p.calls, "; ")
}

func (p *project) Tasks(_ context.Context, session string, limit int) ([]overlay.Task, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	tasks := slices.DeleteFunc(slices.Clone(p.tasks), func(t overlay.Task) bool { return session != "" && t.Session != session })
	for i, task := range tasks {
		tasks[i].Reviewed = len(p.details[task.ID].Reviewed)
	}
	return tasks[:min(len(tasks), limit)], nil
}

func (p *project) FirstFiles(_ context.Context, id string, most int) []patch.Change {
	p.mu.Lock()
	defer p.mu.Unlock()
	files := p.details[id].Files
	return files[:min(len(files), most)]
}

func (p *project) Detail(_ context.Context, task overlay.Task) (overlay.Detail, error) {
	id := task.ID
	<-time.After(p.slow[id])
	p.mu.Lock()
	defer p.mu.Unlock()
	if id == "damaged" {
		return overlay.Detail{}, errors.New("record is damaged")
	}
	return *p.details[id], nil
}

func (p *project) Total(_ context.Context, ids []string) (files []patch.Change, _ error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, id := range ids {
		files = append(files, p.details[id].Files...)
	}
	return files, nil
}

func (p *project) Patch(_ context.Context, c patch.Change, lines int) (patch.Patch, error) {
	<-time.After(p.slow[c.Path])
	p.mu.Lock()
	defer p.mu.Unlock()
	if c.Path == "lost.txt" {
		return patch.Patch{}, errors.New("blob is missing")
	}
	return diffOf(p.contents[c.Old.ID], p.contents[c.New.ID], patch.Options{Context: lines}), nil
}

func (p *project) Model(context.Context) (model, effort string) { return "new-model", "high" }

// Analyse streams after one second and answers after three, even if cancelled.
func (p *project) Analyse(ctx context.Context, q overlay.Question, progress func(string)) (overlay.Answer, error) {
	p.record("ask %s why=%v again=%v", q.Path, q.Why, q.Regenerate)
	defer context.AfterFunc(ctx, func() { p.record("cancelled") })()
	<-time.After(time.Second)
	progress("## Summary\nIt beg" + p.answer)
	<-time.After(2 * time.Second)
	if q.Path == "docs/guide.txt" {
		return overlay.Answer{}, errors.New("the provider said 503")
	}
	return overlay.Answer{Text: "## Summary\nIt begins with " + q.Path + p.answer, Model: "old-model", Effort: "low", CutOff: q.Why}, nil
}

func (p *project) PlanUndo(_ context.Context, target overlay.Target) (overlay.UndoPlan, error) {
	what := fmt.Sprint(target.TaskID, " ", target.Paths)
	if target.Hunk != nil {
		what += fmt.Sprint(" at ", target.Hunk.NewStart)
	}
	return p.plan("undo " + what), nil
}

func (p *project) PlanRedo(_ context.Context, id string) (overlay.UndoPlan, error) {
	return p.plan("redo" + id), nil
}

func (p *project) CheckInterrupted(context.Context) error { return p.interrupted }

func (p *project) plan(title string) overlay.UndoPlan {
	plan := overlay.UndoPlan{
		Title: title, Files: []overlay.UndoFile{{Path: "a.txt" + p.answer, Action: "restore", Patch: diffOf("now\n"+p.answer, "then\n", patch.Options{})}},
		Apply: func(_ context.Context, force bool) (string, error) {
			p.record("%s force=%v", title, force)
			return "Done.", nil
		},
	}
	if p.conflict {
		plan.Refusal = "a.txt conflicts"
	}
	return plan
}

func (p *project) Mark(_ context.Context, id string, paths []string, reviewed bool) error {
	<-time.After(p.slow["save"])
	p.record("mark %v %v", paths, reviewed)
	p.mu.Lock()
	defer p.mu.Unlock()
	d := p.details[id]
	if d.Reviewed = slices.DeleteFunc(slices.Clone(d.Reviewed), func(path string) bool { return slices.Contains(paths, path) }); reviewed {
		d.Reviewed = append(d.Reviewed, paths...)
	}
	return nil
}

func (p *project) Comment(_ context.Context, id string, c overlay.Comment) error {
	var quoted []string
	for _, line := range c.Lines {
		quoted = append(quoted, string(line.Kind)+line.Text)
	}
	p.record("comment %s %q %q rejected=%v", c.Path, quoted, c.Text, c.Rejected)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.details[id].Comments = append(slices.Clone(p.details[id].Comments), c)
	return nil
}

func (p *project) Send(_ context.Context, id string) (overlay.Sent, error) {
	p.record("send %s", id)
	return overlay.Sent{Notice: "Copied."}, nil
}

// numbered returns lines "line 1" to "line n", with some replaced.
func numbered(n int, replaced map[int]string) string {
	var out strings.Builder
	for i := 1; i <= n; i++ {
		line, ok := replaced[i]
		if !ok {
			line = fmt.Sprint("line ", i)
		}
		out.WriteString(line + "\n")
	}
	return out.String()
}

// sample has two tasks. The newest changed app.go and three places in docs/guide.txt.
func sample() *project {
	p := newProject()
	p.add(overlay.Task{ID: "older", Prompt: "Start the notes", Agent: "codex"}, p.change("notes.txt", "", "first note\n"), p.change("todo.txt", "", "a chore\n"))
	p.add(overlay.Task{ID: "newest", Prompt: "Raise the\n retry limit", Agent: "claude"},
		p.change("app.go", "package app\nconst tries = 1\n", "package app\nconst tries = 5\n"),
		p.change("docs/guide.txt", numbered(90, nil), numbered(90, map[int]string{10: "ten", 40: "forty", 80: "eighty"})))
	return p
}
