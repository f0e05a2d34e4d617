package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
)

// For the race detector and for macOS, this file takes the place of the providers' SDKs, which are half of all the source.
// They only write requests. All that rounds share is in Client and in the gateway's transport, and those stay.

var Anthropic, Gemini = noSDK, noSDK

func noSDK(Config) (*Client, error) {
	return &Client{send: func(context.Context, Request) (string, error) {
		return "", errors.New("under .ci/race, a built-in agent reaches only OpenAI's Chat Completions")
	}}, nil
}

// OpenAI returns a client that sends the texts of a conversation, and the tools.
func OpenAI(c Config) (*Client, error) {
	type object = map[string]any
	return &Client{send: func(ctx context.Context, req Request) (string, error) {
		var messages, tools []object
		for _, m := range req.Messages {
			messages = append(messages, object{"role": m.Role, "content": m.Text, "tool_call_id": m.CallID})
		}
		for _, t := range req.Tools {
			tools = append(tools, object{"type": "function", "function": object{"name": t.Name, "parameters": t.schema()}})
		}
		body, err := json.Marshal(object{"model": c.Model, "messages": messages, "tools": tools})
		if err != nil {
			return "", err
		}
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, baseURL+"chat/completions", bytes.NewReader(body))
		if err != nil {
			return "", err
		}
		reply, err := c.Transport.RoundTrip(request)
		if err != nil {
			return "", err
		}
		return "", reply.Body.Close()
	}}, nil
}
