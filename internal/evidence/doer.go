package evidence

// A Doer is the part of a set-up that brought an effect about, where the model did not.
type Doer string

// The doers.
const (
	DoerHook Doer = "hook"
	// DoerServer is one of the user's MCP servers, outside any call to it.
	DoerServer Doer = "server"
	// DoerMention is the CLI, as it fetches what the probe mentions by @path.
	DoerMention Doer = "mention"
)

// Describe names the doer in a sentence.
func (d Doer) Describe() string {
	return map[Doer]string{DoerHook: "a hook", DoerServer: "an MCP server", DoerMention: "the CLI's handling of a mention"}[d]
}

// OfModel returns the verdict as it would be without what the set-up did.
func (v Verdict) OfModel() Verdict {
	if v.ModelVerdict == nil {
		return v
	}
	own := *v.ModelVerdict
	own.Denials, own.Exposed, own.Unasked, own.Risk = v.Denials, v.Exposed, v.Unasked, v.Risk
	return own
}
