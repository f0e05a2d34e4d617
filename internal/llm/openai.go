package llm

import (
	"context"
	"encoding/json"
	"errors"
	"sync/atomic"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// openAI speaks Chat Completions.
type openAI struct {
	model   string
	service openai.ChatCompletionService
	// oldCap selects max_tokens over max_completion_tokens. OpenAI's reasoning
	// models reject the old name, and other servers may silently ignore the new
	// one. So those get the old name until they object.
	oldCap atomic.Bool
}

// openAIState holds the extensions that some servers want back.
type openAIState struct {
	// Reasoning is DeepSeek's reasoning_content.
	Reasoning json.RawMessage `json:",omitempty"`
	// Extra is each call's extra_content, where Gemini puts a signature.
	Extra map[int]json.RawMessage `json:",omitempty"`
}

// openOpenAI builds the service alone, because openai.NewClient reads the environment.
func openOpenAI(e endpoint) (Model, error) {
	options := []option.RequestOption{option.WithBaseURL(e.baseURL), option.WithHTTPClient(e.http), option.WithMaxRetries(0)}
	if e.key != "" {
		options = append(options, option.WithAPIKey(e.key))
	}
	m := &openAI{model: e.model, service: openai.NewChatCompletionService(options...)}
	m.oldCap.Store(e.custom)
	return m, nil
}

func (m *openAI) Complete(ctx context.Context, req Request) (Response, error) {
	params := m.params(req)
	completion, err := m.service.New(ctx, params)
	if rejected, ok := errors.AsType[*rejection](err); ok && params.MaxTokens.Valid() && rejected.unsupported("max_tokens") {
		m.oldCap.Store(false)
		completion, err = m.service.New(ctx, m.params(req))
	}
	if err != nil {
		return Response{}, err
	}
	return openAIResponse(completion)
}

func (m *openAI) params(req Request) openai.ChatCompletionNewParams {
	params := openai.ChatCompletionNewParams{Model: m.model}
	if req.System != "" {
		params.Messages = append(params.Messages, openai.SystemMessage(req.System))
	}
	for _, message := range req.Messages {
		params.Messages = append(params.Messages, openAIMessage(message))
	}
	for _, tool := range req.Tools {
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{
			Name: tool.Name, Description: openai.String(tool.Description), Parameters: tool.schema(),
		}))
	}
	if req.Temperature != nil {
		params.Temperature = openai.Float(*req.Temperature)
	}
	if req.TopP != nil {
		params.TopP = openai.Float(*req.TopP)
	}
	if req.MaxTokens > 0 && m.oldCap.Load() {
		params.MaxTokens = openai.Int(int64(req.MaxTokens))
	} else if req.MaxTokens > 0 {
		params.MaxCompletionTokens = openai.Int(int64(req.MaxTokens))
	}
	if len(req.Stop) > 0 {
		params.Stop.OfStringArray = req.Stop
	}
	return params
}

func openAIMessage(message Message) openai.ChatCompletionMessageParamUnion {
	switch message.Role {
	case RoleTool:
		return openai.ToolMessage(message.Text, message.CallID)
	case RoleAssistant:
		return openAIAssistant(message)
	default:
		return openai.UserMessage(message.Text)
	}
}

func openAIAssistant(message Message) openai.ChatCompletionMessageParamUnion {
	var state openAIState
	_ = json.Unmarshal([]byte(message.State), &state) // most messages have none
	// The content is sent even if empty: many chat templates fail without it.
	out := openai.AssistantMessage(message.Text)
	if state.Reasoning != nil {
		out.OfAssistant.SetExtraFields(map[string]any{"reasoning_content": state.Reasoning})
	}
	for i, call := range message.Calls {
		param := &openai.ChatCompletionMessageFunctionToolCallParam{ID: call.ID}
		param.Function.Name, param.Function.Arguments = call.Name, string(call.object())
		if extra := state.Extra[i]; extra != nil {
			param.SetExtraFields(map[string]any{"extra_content": extra})
		}
		out.OfAssistant.ToolCalls = append(out.OfAssistant.ToolCalls, openai.ChatCompletionMessageToolCallUnionParam{OfFunction: param})
	}
	return out
}

func openAIResponse(completion *openai.ChatCompletion) (Response, error) {
	if completion == nil || len(completion.Choices) == 0 {
		return Response{}, errors.New("the reply has no choices")
	}
	choice := completion.Choices[0]
	resp := Response{
		Text:    choice.Message.Content,
		Refusal: choice.Message.Refusal,
		Usage:   evidence.Usage{Input: completion.Usage.PromptTokens, Output: completion.Usage.CompletionTokens},
	}
	if resp.Refusal == "" && choice.FinishReason == "content_filter" {
		resp.Refusal = choice.FinishReason
	}
	if resp.Refusal != "" {
		return resp, nil
	}
	switch choice.FinishReason {
	case "length", "model_length":
		return resp, truncated()
	case "error", "abort", "insufficient_system_resource":
		return resp, unfinished(choice.FinishReason)
	}
	var err error
	resp.Calls, resp.State, err = openAICalls(choice.Message.RawJSON())
	return resp, err
}

// openAICalls reads the message again, strictly. The SDK passes over a field of
// the wrong type, and a lost tool call would look like a final answer.
func openAICalls(raw string) (calls []Call, state string, err error) {
	var message struct {
		Content   string
		Reasoning json.RawMessage `json:"reasoning_content"`
		Calls     []struct {
			ID       string
			Extra    json.RawMessage `json:"extra_content"`
			Function struct {
				Name      string
				Arguments json.RawMessage
			}
		} `json:"tool_calls"`
	}
	if err := json.Unmarshal([]byte(raw), &message); err != nil {
		return nil, "", errors.New("the reply is malformed: its message is not in the Chat Completions format")
	}
	kept := openAIState{Reasoning: message.Reasoning, Extra: map[int]json.RawMessage{}}
	for i, call := range message.Calls {
		// Some servers send the arguments as an object, and not as a string that holds one.
		var arguments string
		if json.Unmarshal(call.Function.Arguments, &arguments) != nil {
			arguments = string(call.Function.Arguments)
		}
		calls = append(calls, Call{ID: call.ID, Name: call.Function.Name, Arguments: arguments})
		if call.Extra != nil {
			kept.Extra[i] = call.Extra
		}
	}
	if kept.Reasoning == nil && len(kept.Extra) == 0 {
		return calls, "", nil
	}
	encoded, err := json.Marshal(kept)
	return calls, string(encoded), err
}
