package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"

	"task-delta/internal/gittest"
)

// Reply is one scripted answer of the model.
type Reply struct {
	Text  string
	Calls []Call
	// Status, when set, fails the request with that HTTP status.
	Status int
	// Hold, when set, keeps the answer open after Text until it is closed or the client leaves.
	Hold chan struct{}
}

// Call is a use of a tool that the model asks for. The model fills in an empty ID.
type Call struct {
	ID, Tool string
	Args     any
}

// Say returns a reply of text alone, which ends the agent's turn.
func Say(text string) Reply { return Reply{Text: text} }

// Use returns a reply that asks for the calls at once.
func Use(calls ...Call) Reply { return Reply{Calls: calls} }

// Request is one request that the model received.
type Request struct {
	Path, Body string
	// Side is set when it offered no tools, as a request for a title or an explanation does.
	Side bool
	// Dropped is set when the client left during a Hold.
	Dropped bool
}

// A Dialect writes a reply in one provider's format. It calls hold between the text and the rest.
type Dialect func(w http.ResponseWriter, request Request, reply Reply, hold func())

// Model is a scripted model server on the loopback interface.
type Model struct {
	// URL has no path.
	URL string

	t       gittest.T
	dialect Dialect

	mu       sync.Mutex
	scripts  map[bool][]Reply // by Request.Side
	requests []Request
	calls    int
}

// NewModel starts a model that ends with the test.
func NewModel(t gittest.T, dialect Dialect) *Model {
	model := &Model{t: t, dialect: dialect, scripts: map[bool][]Reply{}}
	server := httptest.NewServer(http.HandlerFunc(model.serve))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	model.URL = server.URL
	return model
}

// Script queues the replies to the agent's next requests.
func (m *Model) Script(replies ...Reply) { m.queue(false, replies) }

// ScriptSide queues the replies to the next side requests.
func (m *Model) ScriptSide(replies ...Reply) { m.queue(true, replies) }

// Requests returns the requests so far, oldest first.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// WaitRequests waits until count requests have come, and returns all of them.
func (m *Model) WaitRequests(count int) []Request {
	m.t.Helper()
	Eventually(m.t,
		func() bool { return len(m.Requests()) >= count },
		func() string { return fmt.Sprintf("%d model requests; %d came", count, len(m.Requests())) })
	return m.Requests()
}

func (m *Model) queue(side bool, replies []Reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.scripts[side] = append(m.scripts[side], replies...)
}

func (m *Model) serve(w http.ResponseWriter, r *http.Request) {
	var offered struct{ Tools []json.RawMessage }
	body, err := io.ReadAll(r.Body)
	if err != nil || json.Unmarshal(body, &offered) != nil {
		http.NotFound(w, r)
		return
	}
	request := Request{Path: r.URL.Path, Body: string(body), Side: len(offered.Tools) == 0}
	index, reply := m.next(request)
	if reply.Status != 0 {
		http.Error(w, fmt.Sprintf(`{"error":{"message":"scripted failure %d"}}`, reply.Status), reply.Status)
		return
	}
	m.dialect(w, request, reply, func() {
		if reply.Hold == nil {
			return
		}
		select {
		case <-reply.Hold:
		case <-r.Context().Done():
			m.mu.Lock()
			defer m.mu.Unlock()
			m.requests[index].Dropped = true
		}
	})
}

func (m *Model) next(request Request) (index int, reply Reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, request)
	reply = Say("unscripted")
	if script := m.scripts[request.Side]; len(script) > 0 {
		reply, m.scripts[request.Side] = script[0], script[1:]
	}
	reply.Calls = slices.Clone(reply.Calls)
	for i := range reply.Calls {
		m.calls++
		reply.Calls[i].ID = cmp.Or(reply.Calls[i].ID, fmt.Sprintf("call_%d", m.calls))
	}
	return len(m.requests) - 1, reply
}

// Object is a JSON object.
type Object = map[string]any

// JSON returns a value as JSON text.
func JSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// Event sends one server-sent event at once. Its name may be empty.
func Event(w http.ResponseWriter, name, data string) {
	w.Header().Set("Content-Type", "text/event-stream")
	if name != "" {
		fmt.Fprintf(w, "event: %s\n", name)
	}
	fmt.Fprintf(w, "data: %s\n\n", data)
	_ = http.NewResponseController(w).Flush() // A client that has left is no failure.
}

// ChatCompletions is the dialect of OpenAI's streamed chat completions.
func ChatCompletions(w http.ResponseWriter, _ Request, reply Reply, hold func()) {
	chunk := func(delta Object, finish any) {
		Event(w, "", JSON(Object{
			"id": "scripted", "object": "chat.completion.chunk",
			"choices": []Object{{"index": 0, "delta": delta, "finish_reason": finish}},
		}))
	}
	chunk(Object{"role": "assistant", "content": reply.Text}, nil)
	hold()
	finish := "stop"
	for i, call := range reply.Calls {
		finish = "tool_calls"
		chunk(Object{"tool_calls": []Object{{
			"index": i, "id": call.ID, "type": "function",
			"function": Object{"name": call.Tool, "arguments": JSON(call.Args)},
		}}}, nil)
	}
	chunk(Object{}, finish)
	Event(w, "", "[DONE]")
}
