package openai

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
)

// maxEvent is far above any event or unstreamed reply of the length that we ask for.
const maxEvent = 1 << 20

var errNotChat = errors.New("the reply is not a chat completion")

// transport stands between go-openai and the server, because that library drops the headers of a
// refusal, and misses errors in a stream in all but their simplest form.
type transport struct{ client *http.Client }

func newTransport() transport {
	// A redirect would take the diff to an address that the user never chose.
	return transport{&http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
}

func (t transport) Do(request *http.Request) (*http.Response, error) {
	response, err := t.client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		defer response.Body.Close()
		body, _ := io.ReadAll(io.LimitReader(response.Body, maxEvent))
		refused := readRefusal(body)
		refused.status, refused.header = response.StatusCode, response.Header
		return nil, refused
	}
	lines := bufio.NewScanner(response.Body)
	lines.Buffer(nil, maxEvent)
	response.Body = &events{Closer: response.Body, lines: lines}
	return response, nil
}

// events passes on a stream's data lines and nothing else, and fails with any error that the stream holds.
type events struct {
	io.Closer
	lines   *bufio.Scanner
	pending []byte
	started bool
	// other gathers a body that is not a stream.
	other []byte
}

func (e *events) Read(into []byte) (int, error) {
	if len(e.pending) == 0 {
		data, err := e.next()
		if err != nil {
			return 0, err
		}
		if holdsError(data) {
			return 0, readRefusal(data)
		}
		if rest, ok := bytes.CutPrefix(data, []byte(`{"error"`)); ok {
			data = append([]byte(`{ "error"`), rest...) // go-openai would fail even on "error": null.
		}
		e.pending, e.started = slices.Concat([]byte("data: "), data, []byte("\n")), true
	}
	n := copy(into, e.pending)
	e.pending = e.pending[n:]
	return n, nil
}

func (e *events) next() ([]byte, error) {
	for e.lines.Scan() {
		field, value, _ := bytes.Cut(bytes.TrimPrefix(e.lines.Bytes(), []byte("\ufeff")), []byte(":"))
		switch value = bytes.TrimSpace(value); {
		case string(field) == "data" && len(value) > 0:
			return value, nil
		case string(field) == "error": // llama.cpp
			return nil, readRefusal(value)
		case !e.started && len(field) > 0:
			if e.other = append(e.other, e.lines.Bytes()...); len(e.other) > maxEvent {
				return nil, errNotChat
			}
		}
	}
	switch err := e.lines.Err(); {
	case err != nil:
		return nil, err
	case e.started || len(e.other) == 0:
		return nil, io.EOF
	case json.Valid(e.other):
		return e.other, nil
	}
	return nil, errNotChat
}

func holdsError(data []byte) bool {
	var event struct {
		Error        json.RawMessage
		Object, Type string
	}
	return bytes.Contains(data, []byte(`"error"`)) && json.Unmarshal(data, &event) == nil &&
		(strings.Trim(string(event.Error), `"{}`) != "" && string(event.Error) != "null" || event.Object == "error" || event.Type == "error")
}
