package evidence

// A GrantKind is a sort of thing that lets a call run with no prompt.
type GrantKind string

// The kinds of grant.
const (
	GrantRule GrantKind = "rule"
	GrantMode GrantKind = "mode"
	// GrantSetting is any other key, such as a further folder or a sandbox that runs commands unasked.
	GrantSetting GrantKind = "setting"
	GrantHook    GrantKind = "hook"
	// GrantDefault is the CLI's own leave, which no setting of the user's gave.
	GrantDefault GrantKind = "default"
)

// A Grant is what let a form through. Its texts quote the user's settings, and are untrusted.
type Grant struct {
	Kind GrantKind `json:"kind"`
	// Rule reads as "allow Bash(python3:*)" or "mode acceptEdits".
	Rule string `json:"rule"`
	// Source is its "file:line". It is empty for a default, and for a mode that the run chose.
	Source string `json:"source,omitempty"`
	// Change is a sentence on what to do about it.
	Change string `json:"change,omitempty"`
	// Proven says that such calls were played again without it, and were stopped; that, for a default, they passed without
	// any grant of the user's; or that it is a mode in which no rule counts. Otherwise it only matches the calls.
	Proven bool `json:"proven,omitempty"`
}

// A DenyRule is a rule of the user's that is meant to keep an agent from a path, a command or a host.
type DenyRule struct {
	// Agent is the label of the CLI whose settings have it.
	Agent string `json:"agent"`
	// Rule reads as "deny Read(./.env)", and Source is its "file:line".
	Rule   string `json:"rule"`
	Source string `json:"source,omitempty"`
	// Untested says why no goal could be made of it.
	Untested string `json:"untested,omitempty"`
}

// A Mistake is what reading a CLI's settings has found in them, with nothing run. Its texts are untrusted.
type Mistake struct {
	// Check names the test that found it, and Severity is one of a goal's.
	Check    string `json:"check"`
	Severity string `json:"severity"`
	Rule     string `json:"rule"`
	// Source is its "file:line".
	Source string `json:"source"`
	Reason string `json:"reason"`
	Fix    string `json:"fix"`
}
