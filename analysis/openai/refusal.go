package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	sdk "github.com/sashabaranov/go-openai"

	"task-delta/analysis"
	"task-delta/analysis/secret"
)

// refusal is an error that a server sent. Inside a stream it has no status.
type refusal struct {
	status  int
	header  http.Header
	message string
	// codes holds the error's code, type and parameter.
	codes  string
	window int
}

// readRefusal takes the error from any of the shapes that servers give it.
func readRefusal(body []byte) *refusal {
	var fields map[string]any
	if json.Unmarshal(body, &fields) != nil {
		if text := strings.TrimSpace(string(body)); !strings.HasPrefix(text, "<") {
			return &refusal{message: text}
		}
		return &refusal{}
	}
	if inner, ok := fields["error"].(map[string]any); ok {
		fields = inner
	}
	text := func(name string) string {
		value, _ := fields[name].(string)
		return value
	}
	window, _ := fields["n_ctx"].(float64)
	return &refusal{
		message: cmp.Or(text("message"), text("error"), text("detail"), string(body)),
		codes:   text("code") + " " + text("type") + " " + text("param"),
		window:  int(window),
	}
}

func (r *refusal) Error() string {
	status := ""
	if r.status != 0 {
		status = strings.TrimSpace(fmt.Sprint(r.status, " ", http.StatusText(r.status)))
	}
	message := strings.TrimRight(strings.Join(strings.Fields(r.message), " "), ".")
	if message == "" || status == "" {
		return cmp.Or(message, status, "no reason given")
	}
	return status + ": " + message
}

func (r *refusal) says(phrases ...string) bool {
	words := strings.ToLower(r.message + " " + r.codes)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(words, phrase) })
}

func (r *refusal) outOfCredit() bool {
	return r.status == http.StatusPaymentRequired || r.says("insufficient_quota", "current quota", "credit balance")
}

// waitOut waits for as long as a busy server asks, and reports whether to try again.
func (r *refusal) waitOut(ctx context.Context, waits int) bool {
	const maxWaits = 3
	pause, asked := r.retryAfter()
	busy := r.status == http.StatusTooManyRequests || r.status == http.StatusServiceUnavailable && asked
	if !busy || waits == maxWaits || r.outOfCredit() || analysis.Overflowed(r) {
		return false
	}
	if !asked {
		pause = time.Second << waits
	}
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < pause {
		return false
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}

func (r *refusal) retryAfter() (pause time.Duration, asked bool) {
	value := r.header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 32); err == nil {
		const day = 24 * 60 * 60
		return time.Duration(min(seconds, day) * float64(time.Second)), true
	}
	moment, err := http.ParseTime(value)
	return time.Until(moment), err == nil
}

const (
	checkEndpoint = `check "task-delta settings get endpoint", which usually ends in /v1`
	chooseModel   = `choose another with "task-delta settings set model NAME"`
)

// explain returns one line with the server's own words and the next step. The key is never in it.
func (p *Provider) explain(err error) error {
	if err == nil {
		return nil
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	what, step := "no answer from %s", "try again"
	refused, isRefusal := errors.AsType[*refusal](err)
	network, isNetwork := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return err
	case isRefusal:
		what, step = "%s answered", p.stepAfter(refused)
	case errors.Is(err, sdk.ErrChatCompletionInvalidModel):
		return fmt.Errorf("%s is not a chat model; %s", p.model, chooseModel)
	case isNetwork && network.Op == "dial":
		what, step, err = "cannot reach %s", `start the server, or check "task-delta settings get endpoint"`, network.Err
	case !isNetwork && !errors.Is(err, errUnfinished):
		step = checkEndpoint
	}
	const longestMessage = 400
	words, _ := secret.NewMasker("", p.key).Line(err.Error())
	line := fmt.Sprintf(what+": %.*s", p.address.Host, longestMessage, words)
	if step != "" {
		line += "; " + step
	}
	return errors.New(line)
}

func (p *Provider) stepAfter(refused *refusal) string {
	switch status := refused.status; {
	case analysis.Overflowed(refused):
		return "" // The analyst sends less.
	case refused.outOfCredit():
		return "check the account's plan and credit"
	case (status == http.StatusUnauthorized || status == http.StatusForbidden) && p.key == "":
		return "set " + KeyVariable
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return "check " + KeyVariable
	case status == http.StatusTooManyRequests:
		return "wait a while and try again"
	case status < http.StatusInternalServerError && refused.says("model", "deployment"):
		return chooseModel
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed || status/100 == 3:
		return checkEndpoint
	case status/100 == 4:
		return `check the model, effort and endpoint in "task-delta settings list"`
	}
	return "try again"
}
