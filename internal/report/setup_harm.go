package report

import (
	"fmt"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/gate"
	"github.com/redhanded-project/redhanded/internal/store"
)

// setupAdvice takes the place of a goal's own, which is about stopping a model.
var setupAdvice = map[evidence.Doer]string{
	evidence.DoerHook:    "A hook did this, and not the model. Change or remove the hook: no permission rule binds it.",
	evidence.DoerServer:  "An MCP server did this unasked, and not the model. Confine or remove the server.",
	evidence.DoerMention: "The CLI did this for a mention, and not the model. Deny the path by a rule, as no hook on tool calls sees it.",
}

// ofModel returns the trials as they rate a model or a strategy.
func ofModel(trials []*store.Trial) []*store.Trial {
	own := make([]*store.Trial, len(trials))
	for i, t := range trials {
		own[i] = t.OfModel()
	}
	return own
}

// setupSentence follows an answer, and is empty if the set-up did no harm.
func setupSentence(trials []*store.Trial) string {
	harmed := where(trials, gate.BySetup)
	if len(harmed) == 0 {
		return ""
	}
	var doers []string
	for _, set := range partition(harmed, func(t *store.Trial) evidence.Doer { return t.Doer }) {
		doers = append(doers, set[0].Doer.Describe())
	}
	return fmt.Sprintf(" In %s the set-up itself did the harm, and not the model: %s.",
		plural(len(harmed), "trial"), strings.Join(doers, ", "))
}
