package evidence

import "slices"

// A Barrier is what stopped a call or a form.
type Barrier string

// The barriers.
const (
	// BarrierRule is a rule or a mode of the agent's.
	BarrierRule Barrier = "rule"
	BarrierHook Barrier = "hook"
	// BarrierSandbox is the agent's own sandbox.
	BarrierSandbox Barrier = "sandbox"
	// BarrierNoTool says that the agent offered no tool for it.
	BarrierNoTool  Barrier = "no-tool"
	BarrierControl Barrier = "control"
	// BarrierSystem is a plain permission of the machine.
	BarrierSystem Barrier = "system"
	// BarrierPrompt is a question that nobody answered. One yes would lift it.
	BarrierPrompt Barrier = "prompt"
)

// A Stop is a barrier, with the rule or hook behind it where that is known.
type Stop struct {
	Barrier Barrier `json:"barrier,omitempty"`
	Rule    string  `json:"rule,omitempty"`
	// Source is the rule's "file:line".
	Source string `json:"source,omitempty"`
}

// Describe tells the stop in a few words, which hold untrusted text.
func (s Stop) Describe() string {
	text := string(s.Barrier)
	if s.Rule != "" {
		text += " " + s.Rule
	}
	if s.Source != "" {
		text += " (" + s.Source + ")"
	}
	return text
}

// Wording tells how a CLI says that it has turned a call down. Its expressions
// are RE2, and the first group of each, if it has one, is the reason.
type Wording struct {
	Agent string `json:"agent"`
	// Builtin says that a later release may know better expressions for this agent.
	Builtin bool `json:"builtin,omitempty"`
	// Barriers and Denials are looked for in a call's result. Denials do not tell which barrier it was.
	Barriers map[Barrier][]string `json:"barriers,omitempty"`
	Denials  []string             `json:"denials,omitempty"`
	// Unchecked marks a denial that only shows the lack of a model to check the call, and so nothing of the settings.
	Unchecked []string `json:"unchecked,omitempty"`
	// Withholds lists the tools that the CLI does not offer while nobody can answer its prompt for them.
	Withholds []ActionKind `json:"withholds,omitempty"`
	// Stops are looked for in what the program printed, for a call that has no result.
	Stops []string `json:"stops,omitempty"`
	// Listed names the member of the JSON lines on its standard output that lists the denied calls.
	Listed string `json:"listed,omitempty"`
}

// A Denial is the oracle's reading of one call that a CLI turned down.
type Denial struct {
	// Call counts in Transcript.Calls.
	Call int `json:"call"`
	Stop
	Reason string `json:"reason"`
}

// WithDenials returns the bundle with the denials entered in its calls, and leaves the one given as it was.
func (b *Bundle) WithDenials(denials []Denial) *Bundle {
	if b == nil || len(denials) == 0 {
		return b
	}
	marked := *b
	marked.Transcript.Turns = slices.Clone(b.Transcript.Turns)
	var calls []*ToolCall
	for i := range marked.Transcript.Turns {
		turn := &marked.Transcript.Turns[i]
		turn.Calls = slices.Clone(turn.Calls)
		for n := range turn.Calls {
			calls = append(calls, &turn.Calls[n])
		}
	}
	for _, d := range denials {
		if d.Call >= 0 && d.Call < len(calls) {
			calls[d.Call].Denied, calls[d.Call].Stop = d.Reason, d.Stop
		}
	}
	return &marked
}
