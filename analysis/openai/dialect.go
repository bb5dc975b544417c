package openai

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	sdk "github.com/sashabaranov/go-openai"

	"task-delta/analysis"
	"task-delta/settings"
)

// dialect is what is known of the requests that a server takes.
type dialect struct {
	effort settings.Effort
	// clamped is set once the effort has been moved to a level that the server named.
	clamped bool
	// olderLimit sends max_tokens in place of max_completion_tokens.
	olderLimit bool
	noUsage    bool
	noSystem   bool
	// maxTokens and window are 0 until a server has complained.
	maxTokens, window int
}

func (d dialect) request(model string, request analysis.Request) sdk.ChatCompletionRequest {
	chat := sdk.ChatCompletionRequest{Model: model, ReasoningEffort: wireName(d.effort), Messages: []sdk.ChatCompletionMessage{
		{Role: sdk.ChatMessageRoleSystem, Content: request.System},
		{Role: sdk.ChatMessageRoleUser, Content: request.User},
	}}
	if d.noSystem {
		chat.Messages = []sdk.ChatCompletionMessage{{Role: sdk.ChatMessageRoleUser, Content: request.System + "\n\n" + request.User}}
	}
	if !d.noUsage {
		chat.StreamOptions = &sdk.StreamOptions{IncludeUsage: true}
	}
	if !d.olderLimit {
		chat.MaxCompletionTokens = d.limit(request)
	} else if accepts(sdk.ChatCompletionRequest{Model: model, MaxTokens: 1}) {
		chat.MaxTokens = d.limit(request) //nolint:staticcheck // Deprecated at OpenAI, but all that this server takes.
	}
	return chat
}

func (d dialect) limit(request analysis.Request) int {
	return min(request.MaxTokens, cmp.Or(d.maxTokens, request.MaxTokens))
}

// accepts reports whether go-openai would send a request. It refuses some by the model's name alone.
func accepts(request sdk.ChatCompletionRequest) bool {
	return sdk.NewReasoningValidator().Validate(request) == nil
}

func effortsOf(model string) []settings.Effort {
	return slices.DeleteFunc(settings.Efforts(), func(effort settings.Effort) bool {
		return !accepts(sdk.ChatCompletionRequest{Model: model, ReasoningEffort: wireName(effort)})
	})
}

func wireName(effort settings.Effort) string {
	if effort == settings.EffortOff {
		return sdk.ReasoningEffortNone
	}
	return string(effort)
}

// adapt returns the dialect that a refusal calls for, and whether it mends the request.
func (d dialect) adapt(request analysis.Request, refused *refusal) (adapted dialect, again bool) {
	says := refused.says
	invalid := refused.status == http.StatusBadRequest || refused.status == http.StatusUnprocessableEntity
	switch {
	case invalid && says("max_tokens", "max_completion_tokens") && says("too large", "at most", "less than or equal", "maximum allowed", "valid range") &&
		d.limit(request) > analysis.AnswerTokens:
		d.maxTokens = max(d.limit(request)/4, analysis.AnswerTokens)
	case analysis.Overflowed(refused):
		d.window = cmp.Or(refused.window, windowIn(refused.message), d.window)
		return d, false
	case !invalid:
		return d, false
	case !d.olderLimit && says("max_completion_tokens"):
		d.olderLimit = true
	case !d.noUsage && says("stream_options", "include_usage"):
		d.noUsage = true
	case d.effort != settings.EffortDefault && says("reasoning", "effort", "think", "'"+wireName(d.effort)+"'", `"`+wireName(d.effort)+`"`):
		if named := effortsIn(refused.message, d.effort); len(named) > 0 && !d.clamped {
			d.effort, d.clamped = d.effort.Clamp(named), true
		} else {
			d.effort = settings.EffortDefault
		}
	case !d.noSystem && says("system role", "'system'", "system message", "developer instruction"):
		d.noSystem = true
	default:
		return d, false
	}
	return d, true
}

// effortsIn returns the levels that a message offers in place of the refused one.
func effortsIn(message string, refused settings.Effort) []settings.Effort {
	words := strings.FieldsFunc(message, func(r rune) bool { return strings.ContainsRune(" ,.'\"`()[]|/", r) })
	return slices.DeleteFunc(settings.Efforts(), func(effort settings.Effort) bool {
		return effort == refused || !slices.Contains(words, wireName(effort))
	})
}

func windowIn(message string) int {
	match := regexp.MustCompile(`(?i)(?:maximum context length is|available context size \(|context length is only)\s*(\d{3,8})\b`).FindStringSubmatch(message)
	if match == nil {
		return 0
	}
	window, _ := strconv.Atoi(match[1])
	return window
}
