package task

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"task-delta/analysis"
	"task-delta/analysis/openai"
	"task-delta/internal/history"
	"task-delta/patch"
	"task-delta/settings"
)

// ConfiguredAnalyst returns the analyst for the server and model in the user's settings. If those
// have a mistake it makes no request, since the endpoint may not be the one that was meant.
func ConfiguredAnalyst() *analysis.Analyst {
	preferences, err := settings.Load()
	if err != nil {
		return analysis.New(misconfigured{err}, preferences)
	}
	key := strings.TrimSpace(os.Getenv(openai.KeyVariable))
	configured.Lock()
	defer configured.Unlock()
	if configured.analyst == nil || configured.preferences != preferences || configured.key != key {
		configured.preferences, configured.key = preferences, key
		configured.analyst = analysis.New(openai.New(preferences, key), preferences, key)
	}
	return configured.analyst
}

// configured is kept while the settings stay the same, so that what it has learnt of the server is not lost.
var configured struct {
	sync.Mutex
	preferences settings.Settings
	key         string
	analyst     *analysis.Analyst
}

type misconfigured struct{ err error }

func (m misconfigured) Model(context.Context) (analysis.Model, error) { return analysis.Model{}, m.err }

func (m misconfigured) Stream(context.Context, analysis.Request, func(analysis.Delta)) (analysis.Reply, error) {
	return analysis.Reply{}, m.err
}

// Question asks what a settled task changed in a file, or why.
type Question struct {
	TaskID, Path string
	// Why asks for a rationale in place of an explanation.
	Why bool
	// Regenerate asks the model although an answer is cached.
	Regenerate bool
}

// Explain returns the newest cached answer, or asks the model and caches what it says.
// Progress and errors are as for [analysis.Analyst.Ask].
func (w *Worktree) Explain(ctx context.Context, analyst *analysis.Analyst, question Question, progress func(soFar string)) (analysis.Answer, error) {
	inquiry, err := w.inquire(analyst, question)
	if err != nil {
		return analysis.Answer{}, err
	}
	at := slices.IndexFunc(inquiry.changes, func(change patch.Change) bool { return change.Path == question.Path })
	if at < 0 {
		return analysis.Answer{}, fmt.Errorf(`task %s did not change %q; "task-delta show %[1]s" lists its files`, question.TaskID, question.Path)
	}
	if answer, found := inquiry.cached(inquiry.kind, question.Path); found {
		return answer, nil
	}
	file, err := inquiry.read(ctx, inquiry.changes[at])
	if err != nil {
		return analysis.Answer{}, err
	}
	return inquiry.ask(ctx, inquiry.kind, question.Path, []analysis.File{file}, progress)
}

// inquiry is what the questions about one delta share.
type inquiry struct {
	worktree *Worktree
	analyst  *analysis.Analyst
	// kind is what is asked about each file.
	kind     analysis.Kind
	prompt   string
	changes  []patch.Change
	upstream []string
	// answers is nil when two trees are compared, as there is no task to keep them with.
	answers    *history.Answers
	regenerate bool
}

func (w *Worktree) inquire(analyst *analysis.Analyst, question Question) (*inquiry, error) {
	task, err := w.Find(question.TaskID)
	if err != nil {
		return nil, err
	}
	if task.Expired {
		return nil, Expired(task.ID)
	}
	detail, err := w.Detail(task.ID)
	if err != nil {
		return nil, err
	}
	kind := analysis.Explanation
	if question.Why {
		kind = analysis.Rationale
	}
	return &inquiry{
		worktree: w, analyst: analyst, kind: kind, prompt: task.Prompt, changes: detail.Files, upstream: detail.Upstream,
		answers: w.history.Answers(task.ID), regenerate: question.Regenerate,
	}, nil
}

func (q *inquiry) cached(kind analysis.Kind, path string) (answer analysis.Answer, found bool) {
	if q.answers == nil || q.regenerate {
		return analysis.Answer{}, false
	}
	return q.answers.Newest(kind, path)
}

func (q *inquiry) read(ctx context.Context, change patch.Change) (analysis.File, error) {
	// The start of a diff that is too long to view still says more than its line counts.
	const maxBytes = 2 << 20
	diff, err := q.worktree.Patch(ctx, change, patch.Options{MaxBytes: maxBytes})
	return analysis.File{Change: change, Patch: diff}, err
}

func (q *inquiry) ask(ctx context.Context, kind analysis.Kind, path string, files []analysis.File, progress func(string)) (analysis.Answer, error) {
	answer, err := q.analyst.Ask(ctx, analysis.Question{Kind: kind, Files: files, Prompt: q.prompt, Changes: q.changes}, progress)
	if err != nil || q.answers == nil {
		return answer, err
	}
	if ctx.Err() != nil {
		return analysis.Answer{}, ctx.Err()
	}
	if err := q.answers.Add(kind, path, answer); err != nil {
		answer.Notes = append(answer.Notes, "This answer was not cached: "+err.Error()+".")
	}
	return answer, nil
}
