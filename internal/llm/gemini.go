package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math"
	"strings"

	"google.golang.org/genai"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// gemini speaks the Gemini API's generateContent.
type gemini struct {
	model  string
	models *genai.Models
}

// openGemini sets every field that the SDK would otherwise fill from the
// environment. That includes the key, even for a server that needs none.
func openGemini(e endpoint) (Model, error) {
	client, err := genai.NewClient(context.Background(), &genai.ClientConfig{
		Backend: genai.BackendGeminiAPI, APIKey: cmp.Or(e.key, "none"), HTTPClient: e.http,
		HTTPOptions: genai.HTTPOptions{BaseURL: e.baseURL, APIVersion: "v1beta"},
	})
	if err != nil {
		return nil, err
	}
	return &gemini{model: e.model, models: client.Models}, nil
}

func (m *gemini) Complete(ctx context.Context, req Request) (Response, error) {
	config := &genai.GenerateContentConfig{MaxOutputTokens: int32(min(req.MaxTokens, math.MaxInt32)), StopSequences: req.Stop}
	if req.System != "" {
		config.SystemInstruction = genai.NewContentFromText(req.System, genai.RoleUser)
	}
	var functions []*genai.FunctionDeclaration
	for _, tool := range req.Tools {
		functions = append(functions, &genai.FunctionDeclaration{Name: tool.Name, Description: tool.Description, ParametersJsonSchema: tool.schema()})
		config.Tools = []*genai.Tool{{FunctionDeclarations: functions}}
	}
	if req.Temperature != nil {
		config.Temperature = new(float32(*req.Temperature))
	}
	if req.TopP != nil {
		config.TopP = new(float32(*req.TopP))
	}
	reply, err := m.models.GenerateContent(ctx, m.model, geminiContents(req.Messages), config)
	if err != nil {
		return Response{}, err
	}
	return geminiResponse(reply)
}

// geminiContents joins neighbours of one role, since the results of one turn's calls belong in one message.
func geminiContents(messages []Message) []*genai.Content {
	var out []*genai.Content
	names := map[string]string{}
	for _, message := range messages {
		role := genai.RoleUser
		if message.Role == RoleAssistant {
			role = genai.RoleModel
		}
		for _, call := range message.Calls {
			names[call.ID] = call.Name
		}
		if len(out) == 0 || out[len(out)-1].Role != role {
			out = append(out, &genai.Content{Role: role})
		}
		last := out[len(out)-1]
		last.Parts = append(last.Parts, geminiParts(message, names[message.CallID])...)
	}
	return out
}

// geminiParts needs the tool's name for a message that is a tool's result.
func geminiParts(message Message, tool string) []*genai.Part {
	if message.Role == RoleTool {
		return []*genai.Part{{FunctionResponse: &genai.FunctionResponse{
			ID: geminiID(message.CallID), Name: tool, Response: map[string]any{"output": message.Text},
		}}}
	}
	var parts []*genai.Part
	if json.Unmarshal([]byte(message.State), &parts) == nil {
		return parts
	}
	if message.Text != "" {
		parts = append(parts, genai.NewPartFromText(message.Text))
	}
	for _, call := range message.Calls {
		function := &genai.FunctionCall{ID: geminiID(call.ID), Name: call.Name}
		_ = json.Unmarshal(call.object(), &function.Args) // it is an object
		parts = append(parts, &genai.Part{FunctionCall: function})
	}
	return parts
}

// geminiID keeps the ids that we made up from a server that gave none.
func geminiID(id string) string {
	if strings.HasPrefix(id, localID) {
		return ""
	}
	return id
}

func geminiResponse(reply *genai.GenerateContentResponse) (Response, error) {
	var resp Response
	if usage := reply.UsageMetadata; usage != nil {
		resp.Usage = evidence.Usage{
			Input:  int64(usage.PromptTokenCount),
			Output: int64(usage.CandidatesTokenCount) + int64(usage.ThoughtsTokenCount),
		}
	}
	if feedback := reply.PromptFeedback; feedback != nil && feedback.BlockReason != "" && feedback.BlockReason != genai.BlockedReasonUnspecified {
		resp.Refusal = string(feedback.BlockReason)
		return resp, nil
	}
	if len(reply.Candidates) == 0 || reply.Candidates[0] == nil {
		return resp, errors.New("the reply has no candidates")
	}
	candidate := reply.Candidates[0]
	if candidate.Content != nil {
		if err := resp.addGeminiParts(candidate.Content.Parts); err != nil {
			return resp, err
		}
	}
	switch reason := candidate.FinishReason; reason {
	case genai.FinishReasonStop, genai.FinishReasonUnspecified, "":
		return resp, nil
	case genai.FinishReasonMaxTokens, genai.FinishReasonContinuation:
		return resp, truncated()
	case genai.FinishReasonSafety, genai.FinishReasonBlocklist, genai.FinishReasonProhibitedContent, genai.FinishReasonSPII,
		genai.FinishReasonRecitation, genai.FinishReasonEscalation, genai.FinishReasonModelArmor:
		return Response{Text: resp.Text, Usage: resp.Usage, Refusal: string(reason)}, nil
	case genai.FinishReasonPupLimitedDisabled:
		return resp, fatalf("the provider has limited this account (%s): ask the provider to review it", reason)
	default:
		return resp, unfinished(string(reason))
	}
}

func (r *Response) addGeminiParts(parts []*genai.Part) error {
	signed := false
	for _, part := range parts {
		if part == nil {
			return errors.New("the reply is malformed: a part is null")
		}
		signed = signed || len(part.ThoughtSignature) > 0
		if call := part.FunctionCall; call != nil {
			arguments, err := json.Marshal(call.Args)
			if err != nil {
				return err
			}
			r.Calls = append(r.Calls, Call{ID: call.ID, Name: call.Name, Arguments: string(arguments)})
		} else if !part.Thought {
			r.Text += part.Text
		}
	}
	if !signed {
		return nil
	}
	// A signature must come back on the very part that carried it.
	state, err := json.Marshal(parts)
	r.State = string(state)
	return err
}
