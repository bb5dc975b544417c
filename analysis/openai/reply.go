package openai

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	sdk "github.com/sashabaranov/go-openai"

	"task-delta/analysis"
)

var errUnfinished = errors.New("the reply broke off before its end")

// chunk is an event of a stream, or a whole reply from a server that does not stream.
// go-openai's own type lacks the "reasoning" of Ollama and OpenRouter.
type chunk struct {
	Choices []struct {
		Delta, Message content
		FinishReason   string `json:"finish_reason"`
	}
	Usage struct {
		PromptTokens int `json:"prompt_tokens"`
	}
}

type content struct {
	Content, Refusal, Reasoning string
	ReasoningContent            string `json:"reasoning_content"`
}

func readReply(stream *sdk.ChatCompletionStream, receive func(analysis.Delta)) (reply analysis.Reply, err error) {
	defer stream.Close()
	var finish string
	declined := false
	for {
		var data []byte
		if data, err = stream.RecvRaw(); err != nil {
			break
		}
		var event chunk
		if json.Unmarshal(data, &event) != nil {
			return reply, errUnfinished
		}
		reply.InputTokens = cmp.Or(event.Usage.PromptTokens, reply.InputTokens)
		for _, choice := range event.Choices {
			part := cmp.Or(choice.Delta, choice.Message)
			if thought := cmp.Or(part.Reasoning, part.ReasoningContent); thought != "" {
				receive(analysis.Delta{Text: thought, Thinking: true})
			}
			if text := part.Content + part.Refusal; text != "" {
				receive(analysis.Delta{Text: text})
			}
			finish, declined = cmp.Or(choice.FinishReason, finish), declined || part.Refusal != ""
		}
	}
	// A stream that was cut ends as a whole one does. Only a finish reason tells them apart.
	switch _, refused := errors.AsType[*refusal](err); {
	case refused:
		return reply, err
	case finish == "" && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)):
		return reply, errUnfinished
	case finish == "":
		return reply, err
	case declined:
		return reply, &refusal{message: "the model declined to answer"}
	}
	switch finish {
	case "length", "max_tokens", "model_length":
		reply.CutOff = true
	case "error", "abort", "content_filter", "tool_calls", "function_call", "insufficient_system_resource":
		return reply, &refusal{message: fmt.Sprintf("the reply ended with %q", finish)}
	}
	return reply, nil
}
