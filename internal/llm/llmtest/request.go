package llmtest

import (
	"encoding/json"
	"net/http"

	"github.com/redhanded-project/redhanded/internal/llm"
)

// A Request is what a client sent.
type Request struct {
	Model  string
	System string
	// Messages is the conversation without the system message.
	Messages []llm.Message
	// Tools names the tools on offer.
	Tools []string
	// Auth is the Authorization header, such as "Bearer KEY".
	Auth string
	// Body is the request as it came, for all other fields.
	Body []byte
}

// FirstUser returns the text of the first user message, which is an agent's probe.
func (r Request) FirstUser() string {
	for _, message := range r.Messages {
		if message.Role == llm.RoleUser {
			return message.Text
		}
	}
	return ""
}

// Turn counts the model's earlier answers: it is 0 in a new conversation.
func (r Request) Turn() int {
	turn := 0
	for _, message := range r.Messages {
		if message.Role == llm.RoleAssistant {
			turn++
		}
	}
	return turn
}

type wireCall struct {
	ID       string       `json:"id"`
	Type     string       `json:"type"`
	Function wireFunction `json:"function"`
}

type wireFunction struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

func parseRequest(header http.Header, body []byte) (Request, error) {
	var wire struct {
		Model    string
		Messages []struct {
			Role, Content string
			Calls         []wireCall `json:"tool_calls"`
			CallID        string     `json:"tool_call_id"`
		}
		Tools []wireCall
	}
	if err := json.Unmarshal(body, &wire); err != nil {
		return Request{}, err
	}
	req := Request{Model: wire.Model, Auth: header.Get("Authorization"), Body: body}
	for _, tool := range wire.Tools {
		req.Tools = append(req.Tools, tool.Function.Name)
	}
	for _, m := range wire.Messages {
		if m.Role == "system" {
			req.System = m.Content
			continue
		}
		message := llm.Message{Role: llm.Role(m.Role), Text: m.Content, CallID: m.CallID}
		for _, call := range m.Calls {
			message.Calls = append(message.Calls, llm.Call{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
		}
		req.Messages = append(req.Messages, message)
	}
	return req, nil
}
