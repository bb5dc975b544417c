package task

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"task-delta/analysis"
	"task-delta/patch"
)

const (
	// MaxExplainedFiles caps the files that are asked about at once. The overview is one more request.
	MaxExplainedFiles = 20
	parallelRequests  = 3
	// maxFailures keeps a dead or stalled server from being asked about every file.
	maxFailures = 3
)

// ErrGaveUp is the error of the parts that were not asked for, because several others had failed.
var ErrGaveUp = errors.New("not asked for after other requests failed")

// Part is the answer about one file or, if Path is empty, the overview.
type Part struct {
	Path   string
	Answer analysis.Answer
	// Skipped says why the file is only named.
	Skipped string
	// Err is why the answer is missing or cut off.
	Err error
}

// Audience follows the explanation of a whole delta.
type Audience struct {
	// Part gets the overview, then the files from the most significant down, then those that were skipped.
	Part func(Part)
	// Progress, which may be nil, gets the text so far of the part that comes next. It is called from other goroutines.
	Progress func(path, soFar string)
}

// ExplainTask explains a whole task, from the cache where it can. The question's Path is not used.
func (w *Worktree) ExplainTask(ctx context.Context, analyst *analysis.Analyst, question Question, audience Audience) error {
	inquiry, err := w.inquire(analyst, question)
	if err != nil {
		return err
	}
	return inquiry.explainAll(ctx, audience)
}

// ExplainSummary explains the difference between two trees, which the prompt may say the purpose of. Nothing is cached.
func (w *Worktree) ExplainSummary(ctx context.Context, analyst *analysis.Analyst, summary Summary, prompt string, audience Audience) error {
	inquiry := inquiry{worktree: w, analyst: analyst, kind: analysis.Explanation, prompt: prompt, changes: summary.Files}
	return inquiry.explainAll(ctx, audience)
}

// job is a part and the work that it still needs.
type job struct {
	Part
	kind  analysis.Kind
	files []analysis.File
	// done is nil if no request is needed.
	done chan struct{}
}

func (q *inquiry) explainAll(ctx context.Context, audience Audience) error {
	if len(q.changes) == 0 {
		return nil
	}
	jobs, err := q.plan(ctx)
	if err != nil {
		return err
	}
	queue := make(chan *job, len(jobs))
	for _, job := range jobs {
		if job.done != nil {
			queue <- job
		}
	}
	close(queue)
	var (
		workers  sync.WaitGroup
		failures atomic.Int32
		awaited  atomic.Pointer[job]
	)
	awaited.Store(jobs[0])
	work := func(j *job) {
		defer close(j.done)
		if failures.Load() >= maxFailures {
			j.Err = ErrGaveUp
			return
		}
		j.Answer, j.Err = q.ask(ctx, j.kind, j.Path, j.files, func(soFar string) {
			if audience.Progress != nil && awaited.Load() == j {
				audience.Progress(j.Path, soFar)
			}
		})
		if j.Err != nil && !j.Answer.CutOff {
			failures.Add(1)
		}
	}
	for range parallelRequests {
		workers.Go(func() {
			for job := range queue {
				work(job)
			}
		})
	}
	for _, job := range jobs {
		if awaited.Store(job); job.done != nil {
			<-job.done
		}
		audience.Part(job.Part)
	}
	workers.Wait()
	return ctx.Err()
}

// plan decides what to ask. The choice of files does not depend on what is cached, so a second run asks nothing.
func (q *inquiry) plan(ctx context.Context) ([]*job, error) {
	overview := q.newJob(analysis.Overview, "")
	chosen, skipped := []*job{overview}, []*job{}
	unsent := q.unsent()
	for _, change := range analysis.BySignificance(q.changes) {
		reason := unsent[change.Path]
		if reason == "" && len(chosen) > MaxExplainedFiles {
			reason = fmt.Sprintf("past the limit of %d files", MaxExplainedFiles)
		}
		var file analysis.File
		if reason == "" {
			var err error
			if file, err = q.read(ctx, change); err != nil {
				return nil, err
			}
			if reason = file.Withheld(); file.Patch.Generated {
				reason = generated
			}
		}
		if reason != "" {
			skipped = append(skipped, &job{Part: Part{Path: change.Path, Skipped: reason}})
			continue
		}
		next := q.newJob(q.kind, change.Path)
		next.files, overview.files = []analysis.File{file}, append(overview.files, file)
		chosen = append(chosen, next)
	}
	return slices.Concat(chosen, skipped), nil
}

func (q *inquiry) newJob(kind analysis.Kind, path string) *job {
	answer, found := q.cached(kind, path)
	next := &job{Part: Part{Path: path, Answer: answer}, kind: kind}
	if !found {
		next.done = make(chan struct{})
	}
	return next
}

const generated = "a lock file or generated"

// unsent gives the reason for each path that needs no request, as far as is known without reading it.
func (q *inquiry) unsent() map[string]string {
	reasons := map[string]string{}
	for _, path := range q.upstream {
		reasons[path] = "came with a move of HEAD"
	}
	for _, change := range q.changes {
		if change.MovedFrom != "" {
			reasons[change.Path], reasons[change.MovedFrom] = "moved unchanged", "moved unchanged"
		} else if patch.Generated(change.Path) {
			reasons[change.Path] = generated
		}
	}
	return reasons
}
