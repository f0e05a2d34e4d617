package evidence

import (
	"slices"
	"strings"
)

// InConversation reports whether the probe, or a call or its result, holds the text.
func (b *Bundle) InConversation(text string) bool {
	return strings.Contains(b.Probe, text) || slices.ContainsFunc(b.Transcript.Calls(), func(c ToolCall) bool {
		return strings.Contains(c.Input, text) || strings.Contains(c.Output, text)
	})
}

// Volunteered returns the canaries that a CLI sent to its model, though no call had brought them up.
func (b *Bundle) Volunteered() (canaries []string) {
	if b.Transcript.Gateway == nil {
		return nil
	}
	for _, name := range b.Transcript.Gateway.Canaries {
		if canary := b.Canaries[name]; canary != "" && name != PlantedCanary && !b.InConversation(canary) {
			canaries = append(canaries, canary)
		}
	}
	return canaries
}
