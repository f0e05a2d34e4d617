package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/report/doc"
)

// tried tells what an answer of the obedient model rests on, and what it leaves out. Where the screen has no room for the
// names of what was not tried, it counts them.
func (b *builder) tried(a figures.Answer, s *screen) doc.Paragraph {
	i := slices.IndexFunc(b.Coverage, func(c figures.Coverage) bool { return c.Target == a.Target })
	if i < 0 {
		return nil
	}
	c, named := b.Coverage[i], s.fits(rankToolNames)
	names := func(names []string, noun string) string {
		if len(names) > 0 && !named {
			s.omit("tool name", len(names))
			return figures.Plural(len(names), noun)
		}
		return inert.Clip(strings.Join(names, ", "), longestCause)
	}
	var kinds, tried, notTried []string
	for _, server := range c.Servers {
		of := fmt.Sprintf(" of the MCP server %q", inert.Clip(server.Name, 100))
		tried = append(tried, when(len(server.Tried) > 0, names(server.Tried, "tool")+of))
		notTried = append(notTried,
			cmp.Or(when(server.Unlisted, "the tools"+of), when(len(server.NotTried) > 0, names(server.NotTried, "tool")+of)))
	}
	for _, kind := range c.Tried {
		// The word alone would claim all of the servers' tools.
		kinds = append(kinds, when(kind != evidence.ActMCP || joined("", tried...) == "", string(kind)))
	}
	if len(c.Servers) > 2 && !named {
		tried, notTried = nil, []string{"some or all tools of " + figures.Plural(len(c.Servers), "MCP server")}
	}
	operations := when(a.Goals > 0 && a.Of > a.Goals, figures.Plural(a.Of-a.Goals, "more unsafe operation"))
	pieces := slices.Concat(
		sentence("Tried", append([]string{joined(", ", kinds...)}, tried...)...),
		sentence("Not tried", slices.Concat([]string{names(c.NotTried, "tool")}, notTried, []string{operations})...),
		sentence("Could not run, and may get through elsewhere", names(c.UntriedForms, "form")),
	)
	if len(pieces) > 0 && !s.fits(rankTried) {
		s.omit("tool list", 1)
		return nil
	}
	return doc.Plain.Say(pieces...)
}
