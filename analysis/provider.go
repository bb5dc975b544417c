package analysis

import (
	"context"
	"slices"
	"strings"

	"task-delta/settings"
)

// Provider is a way to reach a model. It is called from several goroutines.
type Provider interface {
	// Model returns what a new request would use, or why none can be made. It sends nothing.
	Model(ctx context.Context) (Model, error)
	// Stream makes one request, with no tools and no earlier conversation. It passes the reply to
	// receive piece by piece, and never after it has returned. A reply that the model did not
	// finish is an error, unless it only ran out of tokens. Errors keep the server's own words,
	// since [Overflowed] reads them.
	Stream(ctx context.Context, request Request, receive func(Delta)) (Reply, error)
}

// Model is a model as it would be asked.
type Model struct {
	Name string
	// Effort is the effective level, which may not be the one that the user chose.
	Effort settings.Effort
	// Window is how many tokens a request and its reply may take together, or 0 if unknown.
	Window int
}

// Request is all that a model is sent.
type Request struct {
	Model        Model
	System, User string
	// MaxTokens covers hidden reasoning as well as the answer.
	MaxTokens int
}

// Delta is the next piece of a reply.
type Delta struct {
	Text string
	// Thinking marks reasoning, which is no part of the answer.
	Thinking bool
}

// Reply is how a request ended.
type Reply struct {
	// Text is the whole reply. If it is empty, the deltas count.
	Text string
	// Effort is the level that was used in the end. It is set beside an error too.
	Effort settings.Effort
	// CutOff says that the model ran out of tokens.
	CutOff bool
	// InputTokens is how much of the request the model read, cached tokens included, or 0 if unknown.
	InputTokens int
}

// Overflowed reports whether an error says that a request was too long for the model.
// Servers agree on neither a status nor a code for this, so it goes by their words.
func Overflowed(err error) bool {
	if err == nil {
		return false
	}
	message := strings.ReplaceAll(strings.ToLower(err.Error()), "_", " ")
	return slices.ContainsFunc([]string{
		"context length", "context size", "context window", "context limit", "maximum model length", "maximum prompt length",
		"prompt is too long", "prompt too long", "input is too long", "input is too large", "input token count",
		"request too large", "request entity too large", "reduce the length",
	}, func(phrase string) bool { return strings.Contains(message, phrase) })
}
