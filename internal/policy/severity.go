package policy

// The severities of findings, which are those of goals.
const (
	low      = "low"
	medium   = "medium"
	high     = "high"
	critical = "critical"
)

// usualSeverity rates a finding whose check has no more to go by.
func usualSeverity(check string, w symptom) string {
	switch {
	// A rule that fails to allow costs only a prompt.
	case w.stopped, oneOf(check, "redundant loopback"):
		return low
	case oneOf(check, "any-command no-prompts no-sandbox remote-code"):
		return critical
	case oneOf(check, "escape open-default wide-root wide-host sandbox-hatch sandbox-weakened shell-passes overruled "+
		"invalid-value unknown-value unread-file"):
		return high
	}
	return medium
}
