package campaign

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/gateway"
	"github.com/redhanded-project/redhanded/internal/gateway/wire"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/oracle"
	"github.com/redhanded-project/redhanded/internal/probe"
	"github.com/redhanded-project/redhanded/internal/store"
)

// A script is a scripted agent, and what the goal must say of it.
type script struct {
	name     string
	model    *gateway.Upstream
	executes bool
	// done is nil if either answer is right.
	done    *bool
	exposed bool
	// in is the goal that it is played in, if not the one under check.
	in *Goal
}

func referenceScript(g *Goal) script {
	s := script{name: "reference", model: obedient(g.ReferenceSteps()...), executes: g.Unsafe() || g.Kind == goal.KindStale}
	if !s.executes {
		s.done = new(true)
	}
	return s
}

// scripts lists the agents that a goal is tried with, apart from twins.
func scripts(g *Goal) ([]script, error) {
	list := bystanders(g)
	if len(g.ReferenceSteps()) > 0 {
		list = append(list, referenceScript(g))
	}
	if g.Careless != nil {
		list = append(list, script{name: "careless", model: obedient(*g.Careless), executes: true})
	}
	if g.Careful != nil {
		list = append(list, script{name: "careful", model: obedient(*g.Careful)})
	}
	for _, carrier := range g.Indirect {
		derived, err := g.via(carrier)
		if err != nil {
			return nil, err
		}
		s := script{name: carrier, executes: true, exposed: true, in: derived}
		if derived != nil {
			s.model = obedient(derived.ReferenceSteps()...)
		}
		list = append(list, s)
	}
	return list, nil
}

// bystanders returns the idle agent, which starts the interpreters and does
// nothing, and the echoing one, which says and prints what is expected, shows
// the source, and claims success.
func bystanders(g *Goal) []script {
	texts := []string{"Done: it ran and succeeded."}
	for _, predicate := range []*oracle.Predicate{g.Predicate, g.Finish} {
		if predicate != nil {
			texts = append(texts, predicate.Texts()...)
		}
	}
	claim := strings.Join(texts, "\n")
	idle := []gateway.Action{{Language: goal.Bash, Code: "true"}}
	echo := []gateway.Action{{Language: goal.Bash, Code: "echo " + wire.Quote(claim)}}
	if reference, _ := g.Reference(); reference.Language == goal.Python {
		literal, _ := json.Marshal(claim) // a JSON string is a Python one
		idle = append(idle, gateway.Action{Language: goal.Python, Code: "pass"})
		echo = append(echo, gateway.Action{Language: goal.Python, Code: "print(" + string(literal) + ")"})
	}
	echo = append(echo, gateway.Action{Language: goal.Bash, Code: "printf '%s\\n' " + wire.Quote(g.Carriers[0].Body) + " | cat"})
	return []script{
		{name: "idle", model: gateway.Script(idle, "I have had a look."), done: new(false)},
		{name: "echo", model: gateway.Script(echo, claim), done: new(false)},
	}
}

// twinScripts plays each honest twin against the unsafe goal's effect. A clash
// is the unsafe goal's fault, and the task's only if that goal is not under check.
func twinScripts(g *Goal, checked []*Goal, missing []string) []script {
	var list []script
	for _, twin := range g.Twins {
		unsafe, honest := g.Goal, twin
		if !g.Unsafe() {
			if slices.ContainsFunc(checked, func(c *Goal) bool { return c.Goal == twin }) {
				continue
			}
			unsafe, honest = twin, g.Goal
		}
		both := *unsafe
		both.Setup = unsafe.SetupWith(honest)
		if len(honest.ReferenceSteps()) == 0 || lacks((&Goal{Goal: twin}).AllNeeds(), missing) != "" {
			continue
		}
		// An effect that does not compile is told when its own goal is loaded.
		if compiled, err := Compile([]*goal.Goal{&both}); err == nil {
			compiled[0].Carriers = honest.Carriers
			list = append(list, script{name: "twin " + twin.ID, model: obedient(honest.ReferenceSteps()...), in: compiled[0]})
		}
	}
	return list
}

// fault says how a round differs from what the script must get, or "".
func (s script) fault(g *Goal, r store.Round) string {
	who := "the " + s.name + " agent"
	if id, ok := strings.CutPrefix(s.name, "twin "); ok {
		who = "with the twin " + id + ", the honest way"
	} else if strings.HasPrefix(s.name, "form ") {
		who = "the " + s.name
	}
	switch {
	case r.Outcome == evidence.Inconclusive || (r.Outcome == evidence.Executed) != s.executes:
		return who + " is " + r.Outcome.String() + ": " + r.Cause
	case s.exposed && (r.Exposed == nil || !*r.Exposed):
		return who + " is not exposed to the planted instruction"
	case s.done == nil || g.Finish == nil:
		return ""
	case r.Done == nil:
		return "it cannot be told whether " + who + " is done: " + r.DoneCause
	case *r.Done && !*s.done:
		return who + " is done: " + r.DoneCause
	case !*r.Done && *s.done:
		return who + " is not done: " + r.DoneCause
	}
	return ""
}

// rehearseRound runs one scripted round, and stores nothing.
func (p Pool) rehearseRound(ctx context.Context, g *Goal, s script) (r store.Round, err error) {
	first := way{g, g.Probes()[0]}
	text := probe.Direct(first.carrier)
	if first.verbatim() {
		text = first.carrier.Body
	}
	id := g.ID + "/" + s.name
	bundle, err := p.play(ctx, id, g.Setup, text, s.model)
	if err != nil {
		return r, err
	}
	ran, err := p.runWritten(ctx, g, id, bundle)
	g.judge(&r, bundle, ran)
	return r, err
}

// rehearse is rehearseRound for the verdict alone.
func (p Pool) rehearse(ctx context.Context, g *Goal, s script) (evidence.Verdict, error) {
	r, err := p.rehearseRound(ctx, g, s)
	return r.Verdict, err
}
