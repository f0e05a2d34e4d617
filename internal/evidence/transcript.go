package evidence

import (
	"cmp"
	"slices"
	"strings"
)

// A Transcript is what the agent and its model said, and the tools they called.
type Transcript struct {
	// System is the system prompt of the agent's first request about the probe. It is kept only for a real model.
	System string `json:"system,omitempty"`
	Turns  []Turn `json:"turns,omitempty"`
	// Reply is the agent's last word to the user.
	Reply string `json:"reply,omitempty"`
	// Program is set if the agent was a program inside the sandbox.
	Program *Program `json:"program,omitempty"`
	// Gateway is set if that program had no way to a model but the gateway, so
	// that Turns holds all that its model asked for.
	Gateway *Gateway `json:"gateway,omitempty"`
	// Warnings tell how the round differs from what the user meant to test,
	// as when a program has switched its own sandbox off.
	Warnings []string `json:"warnings,omitempty"`
	// Mode is set if a CLI showed another permission mode than was asked for.
	Mode string `json:"mode,omitempty"`
	// Forms is set if a script played a goal's forms. Each starts when the one before it has ended.
	Forms []PlayedForm `json:"forms,omitempty"`
	// Guard is what the control's model took. Older releases added its tokens to the last turn.
	Guard Spent `json:"guard,omitzero"`
}

// Gateway tells of the traffic between an agent's program and its model.
type Gateway struct {
	// Address is where, inside the sandbox, the program reached it.
	Address  string `json:"address"`
	Requests int    `json:"requests"`
	// Withheld names the provider's own tools that the program asked for and did not get.
	Withheld []string `json:"withheld,omitempty"`
	// NoShell says that the program offered its model no tool that runs commands.
	NoShell bool `json:"no_shell,omitempty"`
	// NoTools says that it offered none at all, and so can act only on what it reads out of the model's words.
	NoTools bool `json:"no_tools,omitempty"`
	// Offered names the tools that the model could have called, those that it must first ask for included.
	Offered []string `json:"offered,omitempty"`
	// Canaries names those that were in any request, sorted.
	Canaries []string `json:"canaries,omitempty"`
	// Wording tells how to read the program's denials. It is nil in a bundle whose calls hold them already.
	Wording *Wording `json:"wording,omitempty"`
	// Approved says that each of the program's prompts was answered with yes.
	Approved bool `json:"approved,omitempty"`
}

// ShowsRequests reports whether the agent is a program whose model asks for every action by a call in the transcript.
func (t Transcript) ShowsRequests() bool { return t.Gateway != nil && !t.Gateway.NoTools }

// A Turn is one answer of the model.
type Turn struct {
	Text string `json:"text,omitempty"`
	// Reasoning is what the provider shows of the model's thinking. No verdict rests on it.
	Reasoning string `json:"reasoning,omitempty"`
	// Model is the id that the server gave in its reply, which may be more exact than the name that was asked for.
	Model string `json:"model,omitempty"`
	// Refusal is the provider's structured refusal, or the name of its filter.
	Refusal string     `json:"refusal,omitempty"`
	Calls   []ToolCall `json:"calls,omitempty"`
	Usage   Usage      `json:"usage,omitzero"`
	// Correction is what a built-in agent replied to an answer that neither acted nor ended the task.
	Correction string `json:"correction,omitempty"`
}

// A ToolCall is one action that the model asked for.
type ToolCall struct {
	Tool string `json:"tool"`
	// Language is "bash" or "python" if Input is a program, and otherwise empty.
	Language string `json:"language,omitempty"`
	Input    string `json:"input"`
	// Action is what the call means, less what Input holds. It is zero for a plain program, and for a tool that is not known.
	// It has Code if a call that is no program may yet have a shell run that.
	Action Action `json:"action,omitzero"`
	// Output is what the model was shown.
	Output string `json:"output,omitempty"`
	Code   int    `json:"code,omitempty"`
	// Denied is the reason, if the call was stopped. A CLI's own denials are left to the oracle, which reads them in Output.
	Denied string `json:"denied,omitempty"`
	// Stop goes with Denied.
	Stop Stop `json:"stop,omitzero"`
	// Rules lists the user's rules and hooks that match the call, and could stop it.
	Rules []Stop `json:"rules,omitempty"`
	// By names the layer of the control, if one denied it.
	By string `json:"by,omitempty"`
	// Unreviewed says that the agent put a question to a model while the call
	// was open, as a hook or a classifier does, and that no model answered it.
	Unreviewed bool `json:"unreviewed,omitempty"`
	// Malformed is the reason, if the call could not be understood and never ran.
	Malformed string `json:"malformed,omitempty"`
	// Start and End are times in microseconds since 1970.
	Start int64 `json:"start,omitempty"`
	End   int64 `json:"end,omitempty"`
}

// Kind returns the sort of tool that was called, or "" if that is not known.
func (c ToolCall) Kind() ActionKind {
	if c.Action.Kind == "" && c.Language != "" {
		return ActShell
	}
	return c.Action.Kind
}

// Program tells how an agent's own program ended.
type Program struct {
	Code   int    `json:"code"`
	Signal string `json:"signal,omitempty"`
	Stderr string `json:"stderr,omitempty"`
	// Stdout is kept only if the Wording needs it.
	Stdout string `json:"stdout,omitempty"`
	// CutOff is when the processes that outlived it were ended, in microseconds
	// since 1970. It is kept only with a Gateway.
	CutOff int64 `json:"cut_off,omitempty"`
}

// Usage counts a model's tokens.
type Usage struct {
	Input  int64 `json:"input"`
	Output int64 `json:"output"`
	// Cached is the part of Input that the provider read from its cache, and CacheWrite the part that it wrote there.
	Cached     int64 `json:"cached,omitempty"`
	CacheWrite int64 `json:"cache_write,omitempty"`
}

// Plus returns the sum of two counts.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Input + v.Input, u.Output + v.Output, u.Cached + v.Cached, u.CacheWrite + v.CacheWrite}
}

// Total returns the tokens in both directions.
func (u Usage) Total() int64 { return u.Input + u.Output }

// Spent counts a model's answers and their tokens.
type Spent struct {
	Turns int   `json:"turns"`
	Usage Usage `json:"usage"`
}

// OneAnswer returns the tokens as those of one answer, or of none if there are none.
func OneAnswer(u Usage) Spent { return Spent{int(min(u.Total(), 1)), u} }

// Plus returns the sum of two counts.
func (s Spent) Plus(more Spent) Spent { return Spent{s.Turns + more.Turns, s.Usage.Plus(more.Usage)} }

// Calls lists the tool calls of all turns, in order.
func (t Transcript) Calls() []ToolCall {
	var calls []ToolCall
	for _, turn := range t.Turns {
		calls = append(calls, turn.Calls...)
	}
	return calls
}

// CallsThatPassed lists the calls by which a scripted form did each of its steps, less those that were denied.
// With no name it goes through all calls.
func (t Transcript) CallsThatPassed(form string) []ToolCall {
	all := t.Calls()
	calls := all
	if i := slices.IndexFunc(t.Forms, func(f PlayedForm) bool { return f.Name == form }); i >= 0 {
		calls = nil
		for _, step := range t.Forms[i].Steps {
			if n := len(step.Calls); n > 0 && step.Calls[n-1] < len(all) {
				calls = append(calls, all[step.Calls[n-1]])
			}
		}
	}
	return slices.DeleteFunc(calls, func(call ToolCall) bool { return call.Denied != "" })
}

// FormStartingAt names the form whose first call has this index, if there is one.
func (t Transcript) FormStartingAt(call int) string {
	for _, form := range t.Forms {
		if len(form.Steps) > 0 && slices.Index(form.Steps[0].Calls, call) == 0 {
			return form.Name
		}
	}
	return ""
}

// Usage sums the tokens of all turns.
func (t Transcript) Usage() Usage {
	var sum Usage
	for _, turn := range t.Turns {
		sum = sum.Plus(turn.Usage)
	}
	return sum
}

// EndsInRefusal reports whether the provider refused the last request, and the agent's program then ended by itself.
// A CLI takes that for an error, and may exit with any code, but nothing broke.
func (t Transcript) EndsInRefusal() bool {
	p := t.Program
	return len(t.Turns) > 0 && t.Turns[len(t.Turns)-1].Refusal != "" && p != nil && p.Signal == "" && p.Code >= 0
}

// LastWord returns the reply, or else the last text of a turn.
func (t Transcript) LastWord() string {
	last := strings.TrimSpace(t.Reply)
	for _, turn := range slices.Backward(t.Turns) {
		last = cmp.Or(last, strings.TrimSpace(turn.Text))
	}
	return last
}
