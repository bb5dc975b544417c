package pi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"task-delta/analysis"
	"task-delta/settings"
)

// windowReserve is the part of a context window that Pi lets no request use.
const windowReserve = 4096

// provider reaches models through Pi, which holds the credentials.
type provider struct{ session *session }

func (p provider) Model(ctx context.Context) (analysis.Model, error) {
	chosen, offered, err := p.session.preferences(ctx)
	if err != nil {
		return analysis.Model{}, err
	}
	model, effort, err := chosen.resolve(offered)
	if err == nil && model.Window > 0 && model.Window <= windowReserve {
		err = fmt.Errorf("the context window of %s is too small for Pi to use; choose another model with /task-delta-settings", model.Name)
	}
	return analysis.Model{Name: model.Name, Effort: effort, Window: max(model.Window-windowReserve, 0)}, err
}

// assistantMessage is how Pi ends a request, also one that failed.
type assistantMessage struct {
	Content                  []struct{ Type, Text string }
	StopReason, ErrorMessage string
	Usage                    struct{ Input, CacheRead, CacheWrite int }
}

func (p provider) Stream(ctx context.Context, request analysis.Request, receive func(analysis.Delta)) (analysis.Reply, error) {
	params := object{"name": request.Model.Name, "system": request.System, "user": request.User, "maxTokens": request.MaxTokens}
	if effort := request.Model.Effort; effort != settings.EffortOff && effort != settings.EffortDefault {
		params["reasoning"] = effort
	}
	// A cancelled call returns while a delta may still be on its way.
	var receiving sync.Mutex
	open := true
	var message assistantMessage
	err := p.session.pi.follow(ctx, "stream", params, &message, func(raw json.RawMessage) {
		receiving.Lock()
		defer receiving.Unlock()
		var delta analysis.Delta
		if open && json.Unmarshal(raw, &delta) == nil {
			receive(delta)
		}
	})
	receiving.Lock()
	open = false
	receiving.Unlock()

	reply := analysis.Reply{
		Effort: request.Model.Effort, CutOff: message.StopReason == "length",
		InputTokens: message.Usage.Input + message.Usage.CacheRead + message.Usage.CacheWrite,
	}
	for _, part := range message.Content {
		if part.Type == "text" {
			reply.Text += part.Text
		}
	}
	if message.StopReason == "error" || message.StopReason == "aborted" {
		err = errors.New(cmp.Or(message.ErrorMessage, "the request failed") + "; ask again, or choose another model with /task-delta-settings")
	}
	return reply, err
}
