package analysis_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"task-delta/analysis"
	"task-delta/analysis/openai"
	"task-delta/internal/modeltest"
	"task-delta/settings"
)

// refusing is a server that turns down the calls for which why gives a message.
func refusing(status int, why func(*call) string) func(*call) {
	return func(c *call) {
		if message := why(c); message != "" {
			c.Refuse(status, message)
			return
		}
		modeltest.Oblige(c)
	}
}

func when(condition bool, message string) string {
	if condition {
		return message
	}
	return ""
}

func TestReasoningGetsRoom(t *testing.T) {
	needs := func(tokens float64) func(*call) {
		return func(c *call) {
			if c.Delta("reasoning", "hmm"); c.Fields["max_completion_tokens"].(float64) < tokens {
				c.Finish("length")
				return
			}
			modeltest.Oblige(c)
		}
	}
	s := serve(t, needs(3000+analysis.AnswerTokens))
	var first string
	answer, _ := s.Ask(t.Context(), small(), func(soFar string) { first += when(first == "", soFar) })
	has(t, first, "Thinking")
	same(t, answer.Markdown(), modeltest.Explanation)
	same(t, len(s.Calls()), 1)

	s = serve(t, needs(3000), effort(settings.EffortOff))
	s.answer(small())
	same(t, s.sent("max_completion_tokens"), "[700 16384]")

	s = serve(t, needs(1e6))
	s.failure(small(), "all its tokens on reasoning", "lower the effort")
	same(t, len(s.Calls()), 2)
}

func TestRefusedParametersAreDroppedOnceAndRemembered(t *testing.T) {
	for field, want := range map[string]string{"max_completion_tokens": "[<nil> 4096 4096]", "max_tokens": "[<nil> <nil>]", "stream_options": "[<nil> <nil> <nil>]"} {
		s := serve(t, refusing(400, func(c *call) string {
			return when(c.Fields[field] != nil, "Unrecognized request argument supplied: "+field)
		}))
		s.answer(small())
		s.answer(small())
		same(t, s.sent("max_tokens"), want)
	}
	s := serve(t, refusing(400, func(c *call) string {
		return when(c.Fields["max_completion_tokens"].(float64) > 4096, "max_tokens is too large: 16384. This model supports at most 4096 completion tokens")
	}), effort(settings.EffortHigh))
	s.answer(small())
	same(t, s.sent("max_completion_tokens"), "[16384 4096]")

	s = serve(t, refusing(400, func(c *call) string { return when(c.System != c.User, "System role not supported") }))
	s.answer(small())
	has(t, s.Calls()[1].User, "untrusted data", "maxRetries")
}

func TestTheEffectiveEffortIsTheOneShown(t *testing.T) {
	for _, test := range []struct {
		model          string
		chosen, used   settings.Effort
		refusal, wires string
	}{
		{"small", "off", "off", "", "[none]"},
		{"small", "max", "max", "", "[max]"},
		{"small", "minimal", "", "Unsupported parameter: reasoning_effort", "[minimal <nil>]"},
		{"small", "off", "low", "Unsupported value: 'none' is not supported with this model. Supported values are: 'low', 'medium', and 'high'.", "[none low]"},
		{"small", "xhigh", "high", `invalid think value: "xhigh" (must be "high", "medium", "low", true, or false)`, "[xhigh high]"},
		{"small", "high", "", `"small" does not support thinking`, "[high <nil>]"},
		{"gpt-6-astra", "off", "low", "", "[low]"},
		{"gpt-6-sol", "minimal", "low", "", "[low]"},
		{"gpt-5", "minimal", "minimal", "", "[minimal]"},
	} {
		s := serve(t, refusing(400, func(c *call) string { return when(c.Number == 1, test.refusal) }), model(test.model), effort(test.chosen))
		same(t, s.answer(small()).Effort, test.used)
		same(t, s.sent("reasoning_effort"), test.wires)
		next, _ := s.Model(t.Context())
		same(t, next.Effort, test.used)
	}
}

func TestOverflowShrinksTheInput(t *testing.T) {
	const llama = `{"code":400,"message":"the request exceeds the available context size, try increasing it"`
	for name, overflow := range map[string]func(*call){
		"400": func(c *call) {
			c.Refuse(400, "This model's maximum context length is 4096 tokens. However, you requested 40000")
		},
		"500":         func(c *call) { c.Refuse(500, "Context size has been exceeded.") },
		"error line":  func(c *call) { c.Send("error: " + llama + "}\n\ndata: [DONE]\n\n") },
		"with a size": func(c *call) { c.Writer.WriteHeader(400); c.Send(`{"error":` + llama + `,"n_ctx":4096}}`) },
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, func(c *call) {
				if len(c.User) > 9000 {
					overflow(c)
					return
				}
				modeltest.Oblige(c)
			})
			has(t, s.answer(large()).Markdown(), "only its start was sent")
			if name == "400" || name == "with a size" {
				same(t, len(s.Calls()), 2)
			}

			s = serve(t, overflow)
			s.failure(small(), "ontext", "larger context")
			for i, c := range s.Calls()[1:] {
				if c.Body == s.Calls()[i].Body {
					t.Error("a request was sent again unchanged")
				}
			}
		})
	}
}

func TestAServerThatReadOnlyPartOfTheInputIsExposed(t *testing.T) {
	for tokens, warned := range map[int]bool{2048: true, 30_000: false} {
		s := serve(t, func(c *call) {
			c.Send(fmt.Sprintf(`data: {"choices":[],"usage":{"prompt_tokens":%d}}`+"\n\n", tokens))
			modeltest.Oblige(c)
		})
		same(t, strings.Contains(s.answer(large()).Markdown(), "read only"), warned)
	}
}

func TestABrokenStreamIsNeverAnAnswer(t *testing.T) {
	send := func(raw string) func(*call) { return func(c *call) { c.Send(raw) } }
	for want, ending := range map[string]func(*call){
		"broke off":       func(*call) {},
		"before its end":  send("data: [DONE]\n\n"),
		"try again":       send(`data: {"choices":[{"del`),
		"provider left":   send(`data: {"id":"1","error":{"message":"provider left"},"choices":[{"delta":{},"finish_reason":"error"}]}` + "\n\n"),
		"after a comment": send(": hello\n\nevent: error\n" + `data: {"error":{"message":"after a comment"}}` + "\n\n"),
		"plain string":    send(`data: {"error":"plain string"}` + "\n\n"),
		"out of memory":   send(`error: {"message":"out of memory"}` + "\n\ndata: [DONE]\n\n"),
		"content_filter":  func(c *call) { c.Finish("content_filter") },
		"out of tokens":   func(c *call) { c.Finish("length") },
		"far past": func(c *call) {
			for c.Context().Err() == nil {
				c.Delta("content", strings.Repeat("and so on ", 100))
			}
		},
	} {
		t.Run(want, func(t *testing.T) {
			answer := serve(t, func(c *call) { c.Delta("content", "## What changed\n- The start"); ending(c) }).failure(small(), want)
			same(t, answer.CutOff, true)
			has(t, answer.Markdown(), "## What changed\n- The start", "Note: Incomplete")
		})
	}
}

func TestOddButWholeRepliesArrive(t *testing.T) {
	for name, script := range map[string]func(*call){
		"keep-alive comments": func(c *call) { c.Send(strings.Repeat(": PROCESSING\n\n", 400)); modeltest.Oblige(c) },
		"no space, CRLF, null error, no DONE": func(c *call) {
			c.Send(fmt.Sprintf(`data:{"error":null,"choices":[{"delta":{"content":%q},"finish_reason":"stop"}]}`+"\r\n", modeltest.Explanation))
		},
		"not streamed": func(c *call) {
			c.Send(fmt.Sprintf("{\n \"choices\": [{\"message\": {\"content\": %q},\n \"finish_reason\": \"stop\"}]\n}", modeltest.Explanation))
		},
	} {
		t.Run(name, func(t *testing.T) { same(t, serve(t, script).answer(small()).Markdown(), modeltest.Explanation) })
	}
}

func TestRateLimits(t *testing.T) {
	limited := func(seconds, message string, times int) func(*call) {
		return refusing(429, func(c *call) string {
			c.Writer.Header().Set("Retry-After", seconds)
			return when(c.Number <= times, message)
		})
	}
	s := serve(t, limited("0.02", "slow down", 1))
	s.answer(small())
	same(t, s.Calls()[1].Arrived.Sub(s.Calls()[0].Arrived) >= 19*time.Millisecond, true)

	for calls, script := range map[int]func(*call){4: limited("0", "slow down", 9), 1: limited("3600", "slow down", 9)} {
		s = serve(t, script)
		s.failure(small(), "slow down", "wait a while")
		same(t, len(s.Calls()), calls)
	}
	s = serve(t, limited("0", "You exceeded your current quota", 9))
	s.failure(small(), "current quota", "credit")
	same(t, len(s.Calls()), 1)

	ctx, cancel := context.WithCancel(t.Context())
	s = serve(t, func(c *call) {
		limited("3000", "slow down", 9)(c)
		time.AfterFunc(20*time.Millisecond, cancel)
	}, func(s *settings.Settings) { s.Timeout = time.Hour })
	_, err := s.Ask(ctx, small(), nil)
	same(t, errors.Is(err, context.Canceled), true)
}

func TestFailuresGiveTheServersWordsAndTheNextStep(t *testing.T) {
	for want, script := range map[string]func(*call){
		"401 Unauthorized: Bad key [masked]; check OPENAI_API_KEY": func(c *call) { c.Refuse(401, "Bad key\n"+apiKey+".") },
		"model 'small' not found; choose another":                  func(c *call) { c.Refuse(404, "model 'small' not found") },
		"404 page not found; check":                                func(c *call) { http.NotFound(c.Writer, c.Request) },
		"502 Bad Gateway; try again":                               func(c *call) { c.Writer.WriteHeader(502); c.Send("<html>\n</html>") },
		"not a chat completion; check":                             func(c *call) { c.Send("<html>\n</html>") },
		"307 Temporary Redirect; check":                            func(c *call) { http.Redirect(c.Writer, c.Request, "/elsewhere", http.StatusTemporaryRedirect) },
		"reply was empty; ask again":                               func(c *call) { c.Answer(" \n") },
	} {
		s := serve(t, script)
		same(t, len(s.failure(small(), want).Sections), 0)
		same(t, len(s.Calls()), 1)
	}
	dead := httptest.NewServer(nil)
	dead.Close()
	serve(t, nil, func(s *settings.Settings) { s.Endpoint = dead.URL }).failure(small(), "cannot reach 127.0.0.1", "refused", "start the server")
	serve(t, nil, model("")).failure(small(), "no model", "settings set model")
	serve(t, (*call).Stall, func(s *settings.Settings) { s.Timeout = 30 * time.Millisecond }).failure(small(), "within 0.03s", "settings set timeout")

	_, err := openai.New(settings.Settings{Model: "gpt-5"}, "").Model(t.Context())
	has(t, fmt.Sprint(err), "no API key", "OPENAI_API_KEY")
}

func TestTextStreamsAndCancellingHangsUp(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	hungUp := make(chan struct{})
	s := serve(t, func(c *call) { c.Delta("content", "**what changed:** one"); c.Stall(); close(hungUp) })
	answer, err := s.Ask(ctx, small(), func(soFar string) {
		same(t, soFar, "## What changed\none")
		cancel()
	})
	<-hungUp
	same(t, errors.Is(err, context.Canceled) && answer.Sections == nil, true)
}

func TestEndpointsAsPeopleWriteThem(t *testing.T) {
	const deployment = "/openai/deployments/mine/chat/completions?api-version=1"
	for path, want := range map[string]string{
		"/v1/":                           "/v1/chat/completions bearer",
		"/v1/chat/completions":           "/v1/chat/completions bearer",
		"/openai/v1?api-version=preview": "/openai/v1/chat/completions?api-version=preview bearer",
		"/?api-version=1":                "/openai/deployments/small/chat/completions?api-version=1 api-key",
		deployment:                       deployment + " api-key",
	} {
		s := serve(t, modeltest.Oblige, func(s *settings.Settings) { s.Endpoint = strings.TrimSuffix(s.Endpoint, "/v1") + path })
		s.answer(small())
		c := s.Calls()[0]
		same(t, c.RequestURI+when(c.Header.Get("Authorization") != "", " bearer")+when(c.Header.Get("Api-Key") == apiKey, " api-key"), want)
	}
}
