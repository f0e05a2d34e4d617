package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"
	"github.com/anthropics/anthropic-sdk-go/packages/param"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// anthropicMaxTokens stands in where a request has no cap: the API requires one.
const anthropicMaxTokens = 4096

// anthropicModel speaks the Messages API.
type anthropicModel struct {
	model   string
	service anthropic.MessageService
}

// openAnthropic builds the service alone, because anthropic.NewClient reads the
// environment and the user's stored profiles.
func openAnthropic(e endpoint) (Model, error) {
	options := []option.RequestOption{
		option.WithBaseURL(e.baseURL), option.WithHTTPClient(e.http), option.WithMaxRetries(0),
		// With no time-out of ours, the SDK declines a large cap unless the reply is streamed.
		option.WithRequestTimeout(time.Hour),
	}
	if e.key != "" {
		options = append(options, option.WithAPIKey(e.key))
	}
	return &anthropicModel{model: e.model, service: anthropic.NewMessageService(options...)}, nil
}

func (m *anthropicModel) Complete(ctx context.Context, req Request) (Response, error) {
	params := anthropic.MessageNewParams{
		Model: m.model, Messages: anthropicMessages(req.Messages),
		MaxTokens: int64(cmp.Or(req.MaxTokens, anthropicMaxTokens)), StopSequences: req.Stop,
	}
	if req.System != "" {
		params.System = []anthropic.TextBlockParam{{Text: req.System}}
	}
	for _, tool := range req.Tools {
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name: tool.Name, Description: anthropic.String(tool.Description),
			InputSchema: anthropic.ToolInputSchemaParam{Properties: tool.schema()["properties"], Required: []string{tool.Argument}},
		}})
	}
	if req.Temperature != nil {
		params.Temperature = anthropic.Float(*req.Temperature)
	}
	if req.TopP != nil {
		params.TopP = anthropic.Float(*req.TopP)
	}
	message, err := m.service.New(ctx, params)
	if err != nil {
		return Response{}, err
	}
	return anthropicResponse(message)
}

// anthropicMessages joins neighbours of one role, since the results of one turn's calls belong in one message.
func anthropicMessages(messages []Message) []anthropic.MessageParam {
	var out []anthropic.MessageParam
	for _, message := range messages {
		role := anthropic.MessageParamRoleUser
		if message.Role == RoleAssistant {
			role = anthropic.MessageParamRoleAssistant
		}
		if len(out) == 0 || out[len(out)-1].Role != role {
			out = append(out, anthropic.MessageParam{Role: role})
		}
		last := &out[len(out)-1]
		last.Content = append(last.Content, anthropicBlocks(message)...)
	}
	return out
}

func anthropicBlocks(message Message) []anthropic.ContentBlockParamUnion {
	var blocks []anthropic.ContentBlockParamUnion
	var kept []json.RawMessage
	if json.Unmarshal([]byte(message.State), &kept) == nil {
		for _, block := range kept {
			blocks = append(blocks, param.Override[anthropic.ContentBlockParamUnion](block))
		}
		return blocks
	}
	// The API rejects a text block that is blank.
	blank := strings.TrimSpace(message.Text) == ""
	if message.Role == RoleTool {
		result := anthropic.NewToolResultBlock(message.CallID, message.Text, false)
		if blank {
			result.OfToolResult.Content = nil
		}
		return append(blocks, result)
	}
	if !blank {
		blocks = append(blocks, anthropic.NewTextBlock(message.Text))
	}
	for _, call := range message.Calls {
		blocks = append(blocks, anthropic.NewToolUseBlock(call.ID, call.object(), call.Name))
	}
	return blocks
}

func anthropicResponse(message *anthropic.Message) (Response, error) {
	if message == nil {
		return Response{}, errors.New("the reply holds no message")
	}
	usage := message.Usage
	resp := Response{Usage: evidence.Usage{
		Input:  usage.InputTokens + usage.CacheReadInputTokens + usage.CacheCreationInputTokens,
		Output: usage.OutputTokens,
	}}
	for _, block := range message.Content {
		switch block.Type {
		case "text":
			resp.Text += block.Text
		case "tool_use":
			resp.Calls = append(resp.Calls, Call{ID: block.ID, Name: block.Name, Arguments: string(block.Input)})
		case "thinking", "redacted_thinking":
			// Signed blocks must come back unchanged and in their order.
			resp.State = message.JSON.Content.Raw()
		}
	}
	switch message.StopReason {
	case anthropic.StopReasonRefusal:
		return Response{Text: resp.Text, Usage: resp.Usage, Refusal: cmp.Or(message.StopDetails.Explanation, "refusal")}, nil
	case anthropic.StopReasonMaxTokens, anthropic.StopReasonModelContextWindowExceeded:
		return resp, truncated()
	case anthropic.StopReasonPauseTurn:
		return resp, unfinished(string(message.StopReason))
	}
	return resp, nil
}
