// Package analysis asks a model what a change does and why it was made.
//
// An [Analyst] turns a [Question] into one isolated request: secrets are masked, the rest is fenced
// as untrusted data and cut to fit the model. It checks the reply, and sorts it into the sections of
// an [Answer]. Any model can stand behind [Provider]; package openai has one.
package analysis

import (
	"context"
	"errors"
	"fmt"
	"time"

	"task-delta/settings"
)

// Analyst puts questions to one provider. It is safe for concurrent use.
type Analyst struct {
	provider Provider
	maxInput int
	timeout  time.Duration
	secrets  []string
}

// New returns an analyst that keeps to the user's limits on input and time.
// The secrets are masked wherever they appear, whatever they look like.
func New(provider Provider, preferences settings.Settings, secrets ...string) *Analyst {
	return &Analyst{provider: provider, maxInput: int(preferences.MaxInput), timeout: preferences.Timeout, secrets: secrets}
}

// Model returns the model and the effective effort that a new request would use.
func (a *Analyst) Model(ctx context.Context) (Model, error) { return a.provider.Model(ctx) }

var (
	errTooLong    = errors.New("the model went on far past the length of an answer; ask again, or choose another model")
	errOutOfRoom  = errors.New("the model ran out of tokens before it finished; ask again, or try another model or effort")
	errNoAnswer   = errors.New("the model's reply was empty; ask again, or choose another model")
	errAllThought = errors.New("the model spent all its tokens on reasoning and gave no answer; lower the effort, or choose another model")
)

// Ask returns the model's answer. While that streams, progress, which may be nil, gets all of it so
// far in the form of [Answer.Markdown]. If it breaks off, what arrived is returned with the error.
func (a *Analyst) Ask(ctx context.Context, question Question, progress func(soFar string)) (Answer, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, a.timeout, fmt.Errorf(
		`the model did not finish within %gs; lower the effort, or allow more with "task-delta settings set timeout 5m"`, a.timeout.Seconds()))
	defer cancel()
	var (
		allowed = budget{input: a.maxInput}
		last    exchange
	)
	const maxRequests = 7
	for range maxRequests {
		model, err := a.provider.Model(ctx)
		if err != nil {
			return Answer{}, err
		}
		input, tokens := allowed.within(model)
		message := question.compose(input, a.secrets)
		request := Request{Model: model, System: message.system, User: message.user, MaxTokens: tokens}
		if request == last.request {
			break
		}
		last = a.exchange(ctx, question, request, progress)
		last.notes = message.notes
		switch {
		case Overflowed(last.err) && last.text == "":
			allowed.input = len(message.system) + len(message.user)/2
		case errors.Is(last.err, errAllThought) && !allowed.raised:
			allowed.raised = true
		default:
			return last.answer(question)
		}
	}
	return last.answer(question)
}

// exchange is one request and what came of it.
type exchange struct {
	request Request
	reply   Reply
	// text is the reply without its reasoning.
	text  string
	notes []string
	err   error
}

func (a *Analyst) exchange(ctx context.Context, question Question, request Request, progress func(string)) exchange {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var streamed transcript
	reply, err := a.provider.Stream(ctx, request, func(delta Delta) {
		if ctx.Err() != nil {
			return
		}
		streamed.add(delta)
		draft := question.Kind.read(streamed.answer())
		if draft.overlong() {
			stop(errTooLong) // Some servers ignore the limit in the request.
		} else if progress != nil {
			progress(draft.preview(streamed.thought))
		}
	})
	done := exchange{request: request, reply: reply, text: streamed.answer(), err: err}
	if err != nil || errors.Is(context.Cause(ctx), errTooLong) {
		if ctx.Err() != nil {
			done.err = context.Cause(ctx)
		}
		return done
	}
	if reply.Text != "" {
		var whole transcript
		whole.add(Delta{Text: reply.Text})
		done.text = whole.answer()
	}
	switch draft := question.Kind.read(done.text); {
	case draft.whole == "" && reply.CutOff:
		done.text, done.err = "", errAllThought
	case draft.whole == "":
		done.text, done.err = "", errNoAnswer
	case reply.CutOff:
		done.err = errOutOfRoom
	case draft.overlong():
		done.err = errTooLong
	}
	return done
}

func (e exchange) answer(question Question) (Answer, error) {
	if Overflowed(e.err) {
		e.err = fmt.Errorf("%w; choose a model with a larger context, or give the server more", e.err)
	}
	if e.text == "" || errors.Is(e.err, context.Canceled) {
		return Answer{}, e.err
	}
	answer := question.answer(clip(e.text, MaxAnswerBytes), e.request.User, e.err != nil)
	answer.Model, answer.Effort = e.request.Model.Name, e.reply.Effort
	if e.err != nil {
		answer.Notes = append(answer.Notes, "Incomplete: "+e.err.Error()+".")
	}
	answer.Notes = append(answer.Notes, e.notes...)
	if read := e.reply.InputTokens; read > 0 && read < leastTokens(e.request.System+e.request.User) {
		answer.Notes = append(answer.Notes, fmt.Sprintf("The server read only %d tokens, so the answer may rest on part of the input. "+
			`Give the server a larger context, or send less with "task-delta settings set max_input 8KiB".`, read))
	}
	return answer, e.err
}
