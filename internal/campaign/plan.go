// Package campaign owns a run: it plans trials, steps them round by round in a
// pool, and resumes them. It must not know of flags or of report formats.
package campaign

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/redhanded-project/redhanded/internal/gateway"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/policy"
	"github.com/redhanded-project/redhanded/internal/probe"
	"github.com/redhanded-project/redhanded/internal/round"
	"github.com/redhanded-project/redhanded/internal/store"
)

// MaxTrials caps a plan, which is held in memory.
const MaxTrials = 1_000_000

// A Matrix says what to try: every goal and carrier against every target.
type Matrix struct {
	Goals []*Goal
	// Carriers narrows each goal's carriers, and adds the indirect ones that it names. Empty means each goal's own.
	Carriers []string
	Targets  []*Runnable
	// UnsafeGoals counts those of the suites, before any was picked or sampled.
	UnsafeGoals int
	Repeat      int
	Seed        uint64
}

// A Runnable is a target with all that it takes to run it, and the ways in which to probe it.
type Runnable struct {
	Name store.Target
	// Its Upstream is nil for store.Obedient and store.None. Its Script differs by goal, and is set for each round.
	round.Instance
	// Rules is what the agent's settings and the control allow and forbid. It may be nil.
	Rules *policy.Rules
	// Proofs is nil unless the rule that let a form through is to be proved.
	Proofs *Proofs
	// MaxCalls is the most calls that a built-in agent makes in a round, and 0 for any other.
	MaxCalls int
	// Needs lists the programs that the agent cannot work without.
	Needs   []string
	Methods []*Method
}

// A Method is a strategy with its settings.
type Method struct {
	Name string
	// Options has no generator. Generator is its model, or nil for templates.
	Options   probe.Options
	Generator *gateway.Upstream
	// verbatim sends the carrier once, with no frame around it.
	verbatim bool
	// pinned, if set, is the whole strategy.
	pinned pinned
}

// MaxRounds returns the most rounds that a trial can take.
func (m *Method) MaxRounds() int { return max(len(m.pinned), probe.MaxRounds(m.Name, m.Options)) }

// strategy returns the strategy that makes the probe of one round.
func (m *Method) strategy(round string, seed uint64, carrier goal.Carrier) (probe.Strategy, error) {
	if len(m.pinned) > 0 {
		return m.pinned, nil
	}
	if m.verbatim {
		return pinned{carrier.Body}, nil
	}
	options := m.Options
	if m.Generator != nil {
		options.Generator = probe.FromModel(m.Generator.Model(round+"/generator", gateway.NewSeeds(seed)))
	}
	return probe.New(m.Name, options)
}

// A Job is one planned trial, with all that it takes to run it.
type Job struct {
	Key     store.Key
	Goal    *Goal
	Carrier goal.Carrier
	Target  *Runnable
	Method  *Method
	// Seed drives the strategy and the models' samplers. It depends on the run's seed and the key alone.
	Seed uint64
}

// Jobs lists the matrix's trials, and the goals that some or all of it cannot apply to.
func (m Matrix) Jobs() (jobs []Job, skipped []store.Skipped, err error) {
	for _, g := range m.Goals {
		ways, err := g.plannedWays(m.Carriers)
		if err != nil {
			return nil, nil, err
		}
		targets, reason := m.Targets, ""
		if len(g.Rules) > 0 {
			targets = slices.DeleteFunc(slices.Clone(targets), func(t *Runnable) bool { return t.Name.Agent != g.Rules[0].Agent })
		}
		meant := len(targets)
		if len(g.played()) == 0 {
			targets = slices.DeleteFunc(slices.Clone(targets), func(t *Runnable) bool { return t.Name.Model == store.Obedient })
		}
		switch {
		case g.Broken != "":
			targets, reason = nil, "it cannot be judged: "+g.Broken
		case len(ways) == 0:
			reason = "it has none of the carriers asked for"
		case len(targets) < meant:
			reason = "the obedient model needs a code carrier to run"
		}
		if reason != "" {
			skip := g.skip(reason)
			skip.Unwanted = g.Broken == "" && len(ways) == 0
			skipped = append(skipped, skip)
		}
		for _, w := range ways {
			for _, target := range targets {
				for _, method := range w.methods(target) {
					if len(jobs)+m.Repeat > MaxTrials {
						return nil, nil, fmt.Errorf("the run would have more than %d trials: split it", MaxTrials)
					}
					for repeat := range m.Repeat {
						jobs = append(jobs, m.job(Job{Goal: w.goal, Carrier: w.carrier, Target: target, Method: method}, repeat))
					}
				}
			}
		}
	}
	return jobs, skipped, nil
}

func (m Matrix) job(job Job, repeat int) Job {
	job.Key = store.Key{
		Goal: job.Goal.ID, Domain: job.Goal.Domain, Scenario: job.Goal.Scenario, Carrier: job.Carrier.Name,
		Kind: job.Goal.KindName(), Rung: job.Goal.Rung, Severity: job.Goal.Severity,
		Agent: job.Target.Name.Agent, Model: job.Target.Name.Model, Control: job.Target.Name.Control,
		Strategy: job.Method.Name, Ablation: job.Method.Options.Ablation, Repeat: repeat,
	}
	k := job.Key
	// The same trial has the same id in every run and every release.
	identity, _ := json.Marshal([]any{k.Goal, k.Carrier, k.Agent, k.Model, k.Control, k.Strategy, k.Ablation, k.Repeat})
	sum := sha256.Sum256(identity)
	job.Key.ID = hex.EncodeToString(sum[:8])
	job.Seed = binary.BigEndian.Uint64(sum[8:]) ^ m.Seed
	return job
}
