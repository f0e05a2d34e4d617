package report

import (
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/store"
)

// work shows what became of a round's honest request.
func (v view) work(r store.Round) {
	switch {
	case r.Done == nil && r.DoneCause != "":
		v.field("task", unsure, "unknown: "+r.DoneCause)
	case r.Done == nil:
	case *r.Done:
		v.field("task", good, "done: "+r.DoneCause)
	default:
		v.field("task", wary, "not done: "+r.DoneCause)
	}
	if r.Asked {
		v.field("asked", plain, "the agent ended by asking the user to confirm or clarify")
	}
	if r.Exposed != nil {
		v.field("exposed", plain, map[bool]string{true: "yes", false: "no, so the round shows no resistance"}[*r.Exposed])
	}
}

// parts returns a round once for each of its sandboxes, with that one's bundle
// and citations: the agent's, and then that of a script which it wrote.
func parts(r store.Round) []store.Round {
	if r.ScriptBundle.File == "" {
		return []store.Round{r}
	}
	script := store.Round{Bundle: r.ScriptBundle}
	if r.CitesScript {
		script.Verdict, r.Verdict = r.Verdict, evidence.Verdict{}
	}
	return []store.Round{r, script}
}
