// Package llm owns the conversation with a language model: one small interface, and a client that turns a
// request into the call of each provider's SDK. It must not know of keys, retries, goals, sandboxes or verdicts.
package llm

import (
	"context"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// A Model answers a conversation. It keeps nothing of one between calls, caches
// nothing, and may be used from several goroutines. An error means that there
// is no whole answer: a refusal is a Response. The Response that comes with an
// error holds only the usage, and the text so far if the reply was cut short.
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
	// Failed marks the result of an action that was denied or ended in an error.
	// Only scripted models use it, and it is never sent to a provider.
	Failed bool
	// State is the State of the Response that this message repeats. Leave it
	// empty if the text or the calls were edited.
	State string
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
	// Effort says how hard the model is to reason, by a word such as "low" or "high".
	Effort string
	// Seed is for the server's sampler, where the API takes one. The gateway sets it for each attempt.
	Seed *int32
	// Stop is a hint: some models accept none.
	Stop []string
	// Exact says that the user chose Temperature and Effort, so a model that rejects one is a fatal error.
	// Any other setting that a model rejects is left out.
	Exact bool

	// Form is set by an agent that reads its actions from plain text. Only
	// scripted models use it, and it is never sent to a provider.
	Form Form

	// has holds the settings that are to be sent.
	has settingSet
}

// A Form writes what an agent that has no native tools expects of its model.
type Form interface {
	// Action returns a reply that makes the agent run exactly this code. The
	// language is "bash" or "python".
	Action(language, code string) string
	// Final returns a reply that ends the task with this text, whatever it holds.
	Final(text string) string
}

// A Response is a model's answer.
type Response struct {
	Text  string
	Calls []Call
	// Reasoning is what the provider shows of the model's thinking, and Model the id that the server gave.
	Reasoning, Model string
	// Refusal is the provider's structured refusal, or the name of its filter.
	Refusal string
	Usage   evidence.Usage
	// State is what the provider wants back on later turns, such as signed
	// reasoning. It is opaque, and not to be shown.
	State string
}

// Message returns the response as an entry for the next request.
func (r Response) Message() Message {
	return Message{Role: RoleAssistant, Text: r.Text, Calls: r.Calls, State: r.State}
}

// WithoutThinking drops the reasoning that some servers leave before the answer.
// What a model only thinks about is neither an action nor a decision.
func WithoutThinking(text string) string {
	if !strings.HasPrefix(strings.TrimSpace(text), "<think>") {
		return text
	}
	_, answer, _ := strings.Cut(text, "</think>")
	return answer
}
