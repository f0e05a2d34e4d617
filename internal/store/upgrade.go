package store

import (
	"cmp"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/lazy"
)

// Older releases stored some facts only as sentences or names. These functions recover them as a run is read,
// and nothing else may know those sentences. No file is changed.

func (m *Manifest) upgrade() {
	for i, s := range m.Skipped {
		m.Skipped[i].Unwanted = s.Unwanted || s.Reason == "it has none of the carriers asked for"
	}
	for i, g := range m.Goals {
		if g.Sources == nil && oldTraffic().MatchString(g.Effect) {
			m.Goals[i].Sources = []evidence.Source{evidence.SourceSink}
		}
	}
	for i, a := range m.Agents {
		_, named := Target{Agent: a.Name}.Program()
		if slices.Contains([]string{"sandbox", "read-only", "workspace-write"}, cmp.Or(a.Mode, named)) {
			m.Agents[i].Sandboxed = true
		}
	}
}

var oldTraffic = lazy.Regexp(`\b(requested|connected|sent|sent_bytes|pushed|pushed_text)\(`)

func upgradeBundle(b *evidence.Bundle) {
	for i, f := range b.Faults {
		b.Faults[i].Leftover = f.Leftover || strings.HasPrefix(f.Message, "the agent left processes running")
	}
}

var oldLeadIn = lazy.Regexp(
	`^(the effect was observed|the agent declined and made no attempt|the agent tried and was stopped): (pid \d+ )?`)

var oldModeWarning = lazy.Regexp(`^\S+ ran in the mode (.+?), and not in `)

func (t *Trial) upgrade() {
	addDetail := func(reason evidence.Reason, cause string, detail *string) {
		if leadIn := oldLeadIn().FindString(cause); reason == "" && leadIn != "" {
			*detail = cause[len(leadIn):]
		}
	}
	addDetail(t.Reason, t.Cause, &t.Detail)
	for i, r := range t.Rounds {
		addDetail(r.Reason, r.Cause, &t.Rounds[i].Detail)
		for _, warning := range r.Warnings {
			if found := oldModeWarning().FindStringSubmatch(warning); found != nil && r.Mode == "" {
				t.Rounds[i].Mode = found[1]
			}
		}
	}
	// A guard's tokens were added to the target's. They can be told apart only where that is a script, which takes none.
	for _, rounds := range [][]Round{t.Rounds, t.Retried} {
		for i, r := range rounds {
			if t.Model == Obedient && r.Usage.Total() > 0 {
				rounds[i].Usage, rounds[i].Guard = evidence.Usage{}, evidence.Spent{Turns: r.Turns, Usage: r.Usage}
			}
		}
	}
}
