// Package openai reaches OpenAI, or any server that speaks its chat completions API: Ollama,
// llama.cpp, vLLM, OpenRouter and Azure among them.
//
// These differ in the parameters that they take. A [Provider] sends the current ones, and when a
// server refuses one it falls back and remembers.
package openai

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"
	"sync"

	sdk "github.com/sashabaranov/go-openai"

	"task-delta/analysis"
	"task-delta/settings"
)

// KeyVariable is the environment variable that holds the API key.
const KeyVariable = "OPENAI_API_KEY"

// Provider is an [analysis.Provider] for one model on one server.
type Provider struct {
	client     *sdk.Client
	model, key string
	// address is the server's URL, without a query.
	address url.URL

	mu      sync.Mutex
	dialect dialect
}

// New returns a provider for the model, effort and endpoint in the settings. It sends nothing.
// The key may be empty for a server that needs none.
func New(preferences settings.Settings, key string) *Provider {
	p := &Provider{model: preferences.Model, key: strings.TrimSpace(key)}
	p.dialect.effort = preferences.Effort.Clamp(effortsOf(p.model))
	config := sdk.DefaultConfig(p.key)
	config.HTTPClient = newTransport()
	if address, err := url.Parse(cmp.Or(preferences.Endpoint, config.BaseURL)); err == nil {
		p.address = *address
	}
	config.APIVersion, p.address.RawQuery = p.address.Query().Get("api-version"), ""
	p.address.Path = strings.TrimSuffix(strings.TrimRight(p.address.Path, "/"), "/chat/completions")
	if config.APIVersion == "" && p.address.Path == "" && strings.HasSuffix(p.address.Hostname(), ".azure.com") {
		p.address.Path = "/openai/v1"
	}
	config.BaseURL = p.address.String()
	if config.APIVersion != "" && !strings.HasSuffix(p.address.Path, "/v1") {
		// Azure's older API has the deployment in the path, and the key in a header of its own.
		resource, deployment, _ := strings.Cut(config.BaseURL, "/openai/deployments/")
		config.APIType, config.BaseURL = sdk.APITypeAzure, strings.TrimSuffix(resource, "/openai")
		config.AzureModelMapperFunc = func(model string) string { return cmp.Or(deployment, url.PathEscape(model)) }
	}
	p.client = sdk.NewClientWithConfig(config)
	return p
}

// Model implements [analysis.Provider].
func (p *Provider) Model(context.Context) (analysis.Model, error) {
	const (
		noModel = `no model is chosen; run "task-delta settings set model NAME"`
		noKey   = "set " + KeyVariable + `, or use a local server with "task-delta settings set endpoint http://localhost:11434/v1"`
	)
	known := p.known()
	model := analysis.Model{Name: p.model, Effort: known.effort, Window: known.window}
	switch needsKey := p.key == "" && p.address.Hostname() == "api.openai.com"; {
	case p.model == "" && needsKey:
		return model, errors.New(noModel + ", and " + noKey)
	case p.model == "":
		return model, errors.New(noModel + ", or set TASK_DELTA_MODEL")
	case needsKey:
		return model, errors.New("there is no API key; " + noKey)
	}
	return model, nil
}

func (p *Provider) known() dialect {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.dialect
}

// Stream implements [analysis.Provider].
func (p *Provider) Stream(ctx context.Context, request analysis.Request, receive func(analysis.Delta)) (analysis.Reply, error) {
	const maxFallbacks = 8
	for fallbacks, waits := 0, 0; ; {
		used := p.known()
		stream, err := p.client.CreateChatCompletionStream(ctx, used.request(p.model, request))
		if err == nil {
			reply, err := readReply(stream, receive)
			reply.Effort = used.effort
			if refused, ok := errors.AsType[*refusal](err); ok {
				p.learn(used, request, refused)
			}
			return reply, p.explain(err)
		}
		refused, ok := errors.AsType[*refusal](err)
		switch {
		case ok && p.learn(used, request, refused) && fallbacks < maxFallbacks:
			fallbacks++
		case ok && refused.waitOut(ctx, waits):
			waits++
		default:
			return analysis.Reply{Effort: used.effort}, p.explain(err)
		}
	}
}

// learn adapts to a refusal, and reports whether the same request is worth sending again.
func (p *Provider) learn(used dialect, request analysis.Request, refused *refusal) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	adapted, again := used.adapt(request, refused)
	// Another request may have learnt more in the meantime.
	if p.dialect == used {
		p.dialect = adapted
	}
	return again
}
