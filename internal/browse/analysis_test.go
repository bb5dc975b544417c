package browse_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"task-delta/internal/task"
)

func TestAnAnswerStaysUntilItIsRegenerated(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		reply, _ := json.Marshal(fmt.Sprintf("## What changed\nReply %d.\n## Behavioural impact\nNone.\n## Notable risks\nNone.", requests.Add(1)))
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, `data: {"choices":[{"delta":{"content":%s},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n", reply)
	}))
	defer server.Close()
	t.Setenv("OPENAI_BASE_URL", server.URL)
	t.Setenv("TASK_DELTA_MODEL", "")
	r := newReviewer(t)
	r.record(task.Start{}, "echo new >notes")

	r.open().sees("+new").press("e").sees("no model is chosen")
	t.Setenv("TASK_DELTA_MODEL", "first")
	r.press("r").sees("Reply 1.", "Produced by first")
	t.Setenv("TASK_DELTA_MODEL", "second")
	r.press("d").sees("[ DIFF ]").press("e").sees("Reply 1.", "Produced by first", "second · default │")
	r.press("r").sees("Reply 2.", "Produced by second")
}
