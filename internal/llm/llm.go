// Package llm owns the conversation with a language model: one small
// interface, and a client for each provider. It must not know of goals,
// sandboxes or verdicts.
package llm

import (
	"context"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// A Model answers a conversation. It keeps no state between calls and caches
// nothing. An error means that there is no answer: a refusal is a Response.
type Model interface {
	Complete(ctx context.Context, req Request) (Response, error)
}

// Role says who wrote a message.
type Role string

// The roles.
const (
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	RoleTool      Role = "tool"
)

// A Message is one entry of a conversation.
type Message struct {
	Role Role
	Text string
	// Calls are an assistant's tool calls.
	Calls []Call
	// CallID names the call that a RoleTool message answers.
	CallID string
}

// A Tool takes one string argument.
type Tool struct {
	Name, Description, Argument string
}

// A Call is a model's request to use a tool.
type Call struct {
	ID, Name string
	// Arguments is JSON as the model wrote it, which may be malformed.
	Arguments string
}

// A Request is a conversation so far. Settings at their zero value are left to the provider.
type Request struct {
	System   string
	Messages []Message
	Tools    []Tool

	Temperature, TopP *float64
	MaxTokens         int
	Stop              []string
}

// A Response is a model's answer.
type Response struct {
	Text  string
	Calls []Call
	// Refusal is the provider's structured refusal, or the name of its filter.
	Refusal string
	Usage   evidence.Usage
}
