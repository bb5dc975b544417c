package pi

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"task-delta/overlay/text"
)

const (
	// maxLine is above the longest string that Node can make, so only a stream that is not the shim's meets it.
	maxLine = 1 << 30
	// pulse is how often a busy process shows that it is alive. The shim ends one that stays silent.
	pulse = time.Second
)

var errClosed = errors.New("the session has ended")

// message is one line of the protocol, which is the same in both directions.
// A call with an ID gets any number of progress messages and then one reply.
// An empty message is a sign of life.
type message struct {
	ID     int             `json:"id,omitempty"`
	Call   string          `json:"call,omitempty"`
	Params json.RawMessage `json:"params,omitempty"`

	Progress int             `json:"progress,omitempty"`
	Reply    int             `json:"reply,omitempty"`
	Result   json.RawMessage `json:"result,omitempty"`
	Error    string          `json:"error,omitempty"`

	Cancel int `json:"cancel,omitempty"`
}

// A handler answers one call. Handlers run concurrently.
type handler func(ctx context.Context, call string, params json.RawMessage) (any, error)

// conn is one end of the protocol.
type conn struct {
	writing sync.Mutex
	out     *json.Encoder

	mu      sync.Mutex
	lastID  int
	asked   map[int]*question
	serving map[int]context.CancelFunc
	closed  chan struct{}
}

type question struct {
	progress func(json.RawMessage)
	reply    chan message
}

func newConn(out io.Writer) *conn {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return &conn{out: encoder, asked: map[int]*question{}, serving: map[int]context.CancelFunc{}, closed: make(chan struct{})}
}

// serve answers calls until in ends, and returns once every handler has.
func (c *conn) serve(ctx context.Context, in io.Reader, handle handler) error {
	ctx, cancelAll := context.WithCancel(ctx)
	var handlers sync.WaitGroup
	defer handlers.Wait()
	defer cancelAll()
	defer close(c.closed)

	lines := bufio.NewScanner(in)
	lines.Buffer(make([]byte, 64<<10), maxLine)
	for lines.Scan() {
		var m message
		if err := json.Unmarshal(lines.Bytes(), &m); err != nil {
			return fmt.Errorf("reading a message from Pi: %w", err)
		}
		if m.Call == "" {
			c.route(m)
			continue
		}
		callCtx, cancel := context.WithCancel(ctx)
		c.mu.Lock()
		c.serving[m.ID] = cancel
		c.mu.Unlock()
		handlers.Go(func() {
			defer cancel()
			c.answer(callCtx, m, handle)
		})
	}
	return lines.Err()
}

func (c *conn) route(m message) {
	c.mu.Lock()
	cancel, answered, advanced := c.serving[m.Cancel], c.asked[m.Reply], c.asked[m.Progress]
	delete(c.asked, m.Reply)
	c.mu.Unlock()
	switch {
	case m.Cancel != 0 && cancel != nil:
		cancel()
	case answered != nil:
		answered.reply <- m
	case advanced != nil && advanced.progress != nil:
		advanced.progress(m.Result)
	}
}

func (c *conn) answer(ctx context.Context, m message, handle handler) {
	replies := make(chan message, 1)
	go func() {
		reply := message{Reply: m.ID}
		err := guard(func() error {
			result, err := handle(ctx, m.Call, m.Params)
			if err == nil {
				reply.Result, err = json.Marshal(result)
			}
			return err
		})
		if err != nil {
			reply.Error = printable(err)
		}
		replies <- reply
	}()
	alive := time.NewTicker(pulse)
	defer alive.Stop()
	for {
		select {
		case <-alive.C:
			c.send(message{})
		case reply := <-replies:
			c.mu.Lock()
			delete(c.serving, m.ID)
			c.mu.Unlock()
			if m.ID != 0 {
				c.send(reply)
			}
			return
		}
	}
}

// guard turns a panic into an error, so that one bad event does not end the session's other work.
func guard(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return work()
}

func (c *conn) send(m message) {
	c.writing.Lock()
	defer c.writing.Unlock()
	_ = c.out.Encode(m) // When the other end has gone, its input ends too, and serve returns.
}

// tell makes a call that has no reply.
func (c *conn) tell(call string, params any) { c.send(message{Call: call, Params: encode(params)}) }

// ask makes a call and decodes its reply into result, which may be nil.
func (c *conn) ask(ctx context.Context, call string, params, result any) error {
	return c.follow(ctx, call, params, result, nil)
}

// follow is ask for a call that reports progress. Nothing else is read while progress runs.
func (c *conn) follow(ctx context.Context, call string, params, result any, progress func(json.RawMessage)) error {
	asked := &question{progress: progress, reply: make(chan message, 1)}
	c.mu.Lock()
	c.lastID++
	id := c.lastID
	c.asked[id] = asked
	c.mu.Unlock()
	c.send(message{ID: id, Call: call, Params: encode(params)})

	select {
	case reply := <-asked.reply:
		if reply.Error != "" {
			return errors.New(reply.Error)
		}
		if result == nil || reply.Result == nil {
			return nil
		}
		return json.Unmarshal(reply.Result, result)
	case <-c.closed:
		return errClosed
	case <-ctx.Done():
		c.mu.Lock()
		delete(c.asked, id)
		c.mu.Unlock()
		c.send(message{Cancel: id})
		return ctx.Err()
	}
}

// encode is for this package's own values, which always encode. Nil gives no value at all.
func encode(value any) json.RawMessage {
	if value == nil {
		return nil
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}

// printable makes an error, which may quote a path or a provider, safe for Pi's screen.
func printable(err error) string { return text.SanitizeLines(err.Error()) }
