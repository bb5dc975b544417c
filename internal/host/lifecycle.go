package host

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"task-delta/internal/history"
)

// state is what one session's events in one worktree have added up to.
type state struct {
	// Running is read from the history each time, since any command may settle a task.
	Running bool   `json:"-"`
	Turn    string `json:"turn,omitempty"`
	// Task is the ID of the task that was started last.
	Task string `json:"task,omitempty"`
	// LastPrompt is a digest, by which a repeated event is known.
	LastPrompt string `json:"last_prompt,omitempty"`
	// Queued holds prompts typed during the turn, until it is clear which task they belong to.
	Queued    []string   `json:"queued,omitempty"`
	Calls     []openCall `json:"calls,omitempty"`
	CallCount int        `json:"call_count,omitempty"`
	Subagents []string   `json:"subagents,omitempty"`
	// Waiting is set when the agent has finished and its sub-agents have not.
	Waiting bool `json:"waiting,omitempty"`
	// Failed is set once a failure in this turn has been shown.
	Failed bool `json:"failed,omitempty"`
}

type openCall struct {
	// Key matches the call's end to its beginning.
	Key       string `json:"key"`
	ID        string `json:"id"`
	Subagent  string `json:"subagent,omitempty"`
	Lingering bool   `json:"lingering,omitempty"`
}

type verb int

const (
	start verb = iota + 1
	// carryOn starts a task for more work on the prompt of the session's last one.
	carryOn
	addPrompt
	beginCall
	// checkpoint takes a snapshot, in case no further event comes.
	checkpoint
	endCall
	settle
	// settleInterrupted takes a last snapshot, because the interrupt has only just happened.
	settleInterrupted
	// closeAtLastStep takes none: the user may have been editing since an interrupt that nobody reported.
	closeAtLastStep
)

type action struct {
	verb   verb
	prompt string
	call   history.Call
}

// transition is a state on its way through one event.
type transition struct {
	state
	actions []action
}

// next is the whole lifecycle: it says what to do about an event, and the state afterwards.
// Starts and ends do not pair up, so every event is valid in every state.
func (s state) next(e event) (state, []action) {
	s.Queued, s.Calls, s.Subagents = slices.Clone(s.Queued), slices.Clone(s.Calls), slices.Clone(s.Subagents)
	t := transition{state: s}
	if !t.Running {
		t.Calls, t.Waiting = nil, false
	}
	switch e.kind {
	case prompted:
		t.prompted(e)
	case resumed:
		if t.Running && (t.Waiting || t.inTurn(e)) {
			t.Turn, t.Waiting = e.turn, false
		} else {
			t.prompted(e)
		}
	case callBegan:
		t.callBegan(e)
	case callEnded:
		t.callEnded(e)
	case batchEnded:
		t.endCalls(func(open openCall) bool { return open.Subagent == e.subagent })
	case subagentBegan:
		if !slices.Contains(t.Subagents, e.subagent) {
			t.Subagents = append(t.Subagents, e.subagent)
		}
	case subagentEnded:
		t.Subagents = slices.DeleteFunc(t.Subagents, func(id string) bool { return id == e.subagent })
		if t.Waiting && len(t.Subagents) == 0 {
			t.close(settle)
		}
	case finished:
		t.finished(e)
	case aborted:
		if e.subagent == "" && !t.inOtherTurn(e) {
			t.close(settleInterrupted)
			t.Subagents = nil
		}
	case sessionEnded:
		if e.subagent == "" {
			t.close(closeAtLastStep)
			t.state = state{}
		}
	case ignored:
	}
	return t.state, t.actions
}

func (t *transition) prompted(e event) {
	promptDigest := digest(e.prompt)
	if !t.Running || t.Waiting || !t.inTurn(e) {
		t.closeOvertaken()
		t.state = state{Running: true, Turn: e.turn, LastPrompt: promptDigest}
		t.do(action{verb: start, prompt: e.prompt})
		return
	}
	switch {
	case promptDigest == t.LastPrompt:
	case e.steers:
		t.do(action{verb: addPrompt, prompt: e.prompt})
	default:
		t.Queued = append(t.Queued, e.prompt)
	}
	t.LastPrompt = promptDigest
}

func (t *transition) callBegan(e event) {
	switch {
	case t.inOtherTurn(e):
		// The turn came with no start event. Nothing is lost: its first call has yet to run.
		t.closeOvertaken()
		t.do(action{verb: start, prompt: strings.Join(t.Queued, "\n\n")})
		t.state = state{Running: true, Turn: e.turn}
	case !t.Running && t.Failed:
		// The baseline could not be taken, and a part of the task must not pass for the whole.
		return
	case !t.Running:
		t.do(action{verb: carryOn})
		t.Running, t.Waiting = true, e.subagent != ""
		if e.subagent == "" {
			t.Turn = e.turn
		}
	case e.subagent == "":
		t.Waiting = false
	}
	t.takeQueued(e)
	key := callKey(e.call)
	if slices.ContainsFunc(t.Calls, func(open openCall) bool { return open.Key == key }) {
		return
	}
	t.endCalls(func(open openCall) bool { return open.Lingering && open.Subagent == e.subagent })
	e.call.ID = t.callID(e.call)
	t.Calls = append(t.Calls, openCall{Key: key, ID: e.call.ID, Subagent: e.subagent})
	t.do(action{verb: beginCall, call: e.call})
}

func (t *transition) callEnded(e event) {
	if !t.Running || t.inOtherTurn(e) {
		return
	}
	t.takeQueued(e)
	matches := func(open openCall) bool { return open.Key == callKey(e.call) }
	switch i := slices.IndexFunc(t.Calls, matches); {
	case i < 0:
		// Its beginning was missed, but what it changed is the agent's work all the same.
		t.do(action{verb: endCall, call: history.Call{ID: t.callID(e.call)}})
	case e.lingers:
		t.Calls[i].Lingering = true
		t.do(action{verb: checkpoint})
	default:
		t.endCalls(matches)
	}
}

func (t *transition) callID(call history.Call) string {
	if call.ID != "" {
		return call.ID
	}
	t.CallCount++
	return fmt.Sprintf("call-%d", t.CallCount)
}

// takeQueued adds the queued prompts to the task: the model reads them with a call's result.
func (t *transition) takeQueued(e event) {
	if !t.Running || e.subagent != "" || !t.inTurn(e) {
		return
	}
	for _, prompt := range t.Queued {
		t.do(action{verb: addPrompt, prompt: prompt})
	}
	t.Queued = nil
}

func (t *transition) endCalls(ended func(openCall) bool) {
	for _, open := range t.Calls {
		if ended(open) {
			t.do(action{verb: endCall, call: history.Call{ID: open.ID}})
		}
	}
	t.Calls = slices.DeleteFunc(t.Calls, ended)
}

func (t *transition) finished(e event) {
	switch {
	case t.inOtherTurn(e) && !t.Waiting:
		t.close(closeAtLastStep)
		t.Queued = nil
	case t.Running && (e.busy || len(t.Subagents) > 0):
		t.Waiting = true
		t.do(action{verb: checkpoint})
	default:
		t.close(settle)
	}
}

// closeOvertaken closes the task, if any, that a new turn finds running. Only a sub-agent that is
// in the middle of a call can have changed something since the last step.
func (t *transition) closeOvertaken() {
	if t.Waiting && slices.ContainsFunc(t.Calls, func(open openCall) bool { return open.Subagent != "" }) {
		t.close(settleInterrupted)
	}
	t.close(closeAtLastStep)
}

func (t *transition) close(how verb) {
	if t.Running {
		t.do(action{verb: how})
		t.Failed = false
	}
	t.Running, t.Waiting, t.Calls = false, false, nil
}

func (t *transition) do(a action) { t.actions = append(t.actions, a) }

func (s state) inTurn(e event) bool { return e.turn != "" && e.turn == s.Turn }

// inOtherTurn is not the opposite of inTurn: sub-agents have turns of their own, and some agents none.
func (s state) inOtherTurn(e event) bool {
	return e.subagent == "" && e.turn != "" && e.turn != s.Turn
}

func callKey(call history.Call) string {
	if call.ID != "" {
		return call.ID
	}
	return digest(call.Tool + "\x00" + call.Path + "\x00" + call.Label)
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:12])
}
