package task

import (
	"cmp"
	"context"
	"slices"

	"task-delta/internal/history"
	"task-delta/patch"
	"task-delta/snapshot"
)

// BeginCall notes that a tool call of the session's task is about to run.
func (w *Worktree) BeginCall(ctx context.Context, session string, call history.Call) error {
	return w.step(ctx, session, func(event *history.Event) { event.Begin = &call })
}

// EndCall notes that a tool call has run. Settling ends those that are still open.
func (w *Worktree) EndCall(ctx context.Context, session, callID string) error {
	return w.step(ctx, session, func(event *history.Event) { event.End = callID })
}

// Checkpoint takes a snapshot for the session's task and leaves its calls open. If the task's end
// is never reported, it is closed here at the earliest.
func (w *Worktree) Checkpoint(ctx context.Context, session string) error {
	return w.step(ctx, session, func(*history.Event) {})
}

func (w *Worktree) step(ctx context.Context, session string, describe func(*history.Event)) error {
	defer w.pruneIfGrown()
	return w.withRunning(ctx, session, func(journal *history.Journal) error {
		event, err := w.event(ctx)
		if err != nil {
			return err
		}
		describe(&event)
		return journal.Append(event)
	})
}

// CallSteps returns what the wanted calls of the session's running task have changed, with line counts.
func (w *Worktree) CallSteps(ctx context.Context, session string, wanted func(history.Call) bool) ([]history.Step, error) {
	journal := w.history.Running(cmp.Or(session, DefaultSession))
	if journal == nil {
		return nil, ErrNotRunning
	}
	events, err := journal.Events()
	if err != nil {
		return nil, err
	}
	steps, err := w.steps(ctx, journal, events, wanted)
	if err != nil {
		return nil, err
	}
	return steps, w.count(ctx, allChanges(history.Detail{Steps: steps}))
}

// draft is a step whose changes are still being gathered.
type draft struct {
	history.Step
	changes map[string]patch.Change
}

func (d *draft) add(change patch.Change) {
	if d.changes == nil {
		d.changes = map[string]patch.Change{}
	}
	if earlier, ok := d.changes[change.Path]; ok {
		change.Old = earlier.Old
	}
	change.MovedFrom = ""
	if d.changes[change.Path] = change; sameOnDisk(change.Old, change.New) {
		delete(d.changes, change.Path)
	}
}

// steps shares out what changed between each two events among the calls that were then open.
// With wanted set, it returns only those calls' steps.
func (w *Worktree) steps(ctx context.Context, journal *history.Journal, events []history.Event, wanted func(history.Call) bool) ([]history.Step, error) {
	var drafts, open []*draft
	isWanted := func(d *draft) bool { return wanted == nil || !d.Outside() && wanted(d.Call) }
	last := history.Event{At: journal.Task.Started, Snapshot: journal.Baseline}
	for _, event := range events {
		if event.Snapshot.Tree.IsZero() {
			continue
		}
		isEnding := func(d *draft) bool { return d.Call.ID == event.End }
		if event.End != "" && !slices.ContainsFunc(drafts, isEnding) {
			// Its beginning went unreported, but a call did run.
			unknown := &draft{Step: history.Step{Call: history.Call{ID: event.End, Tool: "tool"}, Started: last.At}}
			drafts, open = append(drafts, unknown), append(open, unknown)
		}
		if changed := event.Snapshot.Tree != last.Snapshot.Tree || event.Snapshot.Notes != last.Snapshot.Notes; changed && (wanted == nil || slices.ContainsFunc(open, isWanted)) {
			between, err := w.compare(ctx, last.Snapshot, event.Snapshot)
			if err != nil {
				return nil, err
			}
			outside := &draft{Step: history.Step{Started: last.At}}
			for _, change := range between.Files {
				cmp.Or(author(open, change.Path, event.End), outside).add(change)
			}
			drafts = append(drafts, outside)
		}
		if event.End != "" {
			open = slices.DeleteFunc(open, isEnding)
		}
		if event.Begin != nil {
			begun := &draft{Step: history.Step{Call: *event.Begin, Started: event.At}}
			drafts, open = append(drafts, begun), append(open, begun)
		}
		last = event
	}

	var steps []history.Step
	for _, d := range drafts {
		if len(d.changes) > 0 && isWanted(d) {
			for _, change := range d.changes {
				d.Files = append(d.Files, change)
			}
			sortByPath(d.Files)
			patch.MarkMoves(d.Files)
			steps = append(steps, d.Step)
		}
	}
	return steps, nil
}

// author returns the open call that changed a path, or nil if none can have.
// Among several, it picks the one that is ending and marks them all as shared.
func author(open []*draft, path, ending string) *draft {
	var named, unbounded []*draft
	for _, d := range open {
		isParent := slices.ContainsFunc(open, func(child *draft) bool { return child != d && child.Call.Parent == d.Call.ID })
		if d.Call.Path == path {
			named = append(named, d)
		} else if d.Call.Path == "" && !isParent {
			unbounded = append(unbounded, d)
		}
	}
	if len(named) == 0 {
		named = unbounded
	}
	if len(named) == 0 {
		return nil
	}
	for _, d := range named {
		d.Shared = d.Shared || len(named) > 1
	}
	return named[max(0, slices.IndexFunc(named, func(d *draft) bool { return d.Call.ID == ending }))]
}

// withoutUncovered keeps out of the steps what the task as a whole does not cover,
// such as a file that was ignored when it started.
func withoutUncovered(steps []history.Step, uncovered []snapshot.Uncovered) []history.Step {
	for i := range steps {
		steps[i].Files = slices.DeleteFunc(steps[i].Files, func(change patch.Change) bool {
			_, found := slices.BinarySearchFunc(uncovered, change.Path, func(u snapshot.Uncovered, path string) int { return cmp.Compare(u.Path, path) })
			return found
		})
	}
	return slices.DeleteFunc(steps, func(step history.Step) bool { return len(step.Files) == 0 })
}
