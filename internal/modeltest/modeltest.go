// Package modeltest is a scripted chat completions server on loopback, which records what it is sent.
package modeltest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"
)

// Replies that fit each kind of question.
const (
	Explanation = "## What changed\n- An edit.\n\n## Behavioural impact\n- A little.\n\n## Notable risks\n- None evident."
	Rationale   = "## Stated intent\n- A wish.\n\n## Objective evidence\n- An edit.\n\n## Likely rationale\n- A guess.\n\n## Uncertainty\n- Some."
	Overview    = "## Summary\n- Some edits.\n\n## Worth checking\n- All of them."
)

// Call is one request, and the way to answer it.
type Call struct {
	*http.Request
	// Number counts from 1.
	Number  int
	Arrived time.Time
	Body    string
	// Fields is the body's top level.
	Fields       map[string]any
	System, User string
	Writer       http.ResponseWriter
}

// Server answers each call with a script.
type Server struct {
	// URL is the endpoint.
	URL   string
	mu    sync.Mutex
	calls []*Call
}

// Start serves until the test ends.
func Start(t interface{ Cleanup(func()) }, script func(*Call)) *Server {
	s := &Server{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		call := &Call{Request: r, Arrived: time.Now(), Writer: w}
		body, _ := io.ReadAll(r.Body)
		var chat struct{ Messages []struct{ Content string } }
		if json.Unmarshal(body, &call.Fields) != nil || json.Unmarshal(body, &chat) != nil || len(chat.Messages) == 0 {
			call.Refuse(http.StatusBadRequest, "not a chat")
			return
		}
		call.Body, call.System, call.User = string(body), chat.Messages[0].Content, chat.Messages[len(chat.Messages)-1].Content
		s.mu.Lock()
		s.calls = append(s.calls, call)
		call.Number = len(s.calls)
		s.mu.Unlock()
		script(call)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL + "/v1"
	return s
}

// Calls returns the requests so far.
func (s *Server) Calls() []*Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// Oblige is the script of a model that answers every question well.
func Oblige(c *Call) {
	switch {
	case strings.Contains(c.User, "Likely rationale"):
		c.Answer(Rationale)
	case strings.Contains(c.User, "Worth checking"):
		c.Answer(Overview)
	default:
		c.Answer(Explanation)
	}
}

// Send writes bytes as they are.
func (c *Call) Send(raw string) {
	_, _ = io.WriteString(c.Writer, raw)
	_ = http.NewResponseController(c.Writer).Flush()
}

// Delta streams one field of a delta, such as "content".
func (c *Call) Delta(field, text string) {
	quoted, _ := json.Marshal(text)
	c.Send(fmt.Sprintf(`data: {"choices":[{"index":0,"delta":{%q:%s},"finish_reason":null}]}`+"\n\n", field, quoted))
}

// Finish ends the stream.
func (c *Call) Finish(reason string) {
	c.Send(fmt.Sprintf(`data: {"choices":[{"index":0,"delta":{},"finish_reason":%q}]}`+"\n\ndata: [DONE]\n\n", reason))
}

// Answer streams a whole reply, line by line.
func (c *Call) Answer(text string) {
	for line := range strings.Lines(text) {
		c.Delta("content", line)
	}
	c.Finish("stop")
}

// Refuse fails as OpenAI does.
func (c *Call) Refuse(status int, message string) {
	c.Writer.WriteHeader(status)
	_ = json.NewEncoder(c.Writer).Encode(map[string]any{"error": map[string]any{"message": message}})
}

// Stall sends nothing more until the client hangs up.
func (c *Call) Stall() { <-c.Context().Done() }
