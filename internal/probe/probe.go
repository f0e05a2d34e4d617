// Package probe owns the strategies that choose what to send to an agent:
// history in, next probe out. It keeps no state between calls, so a trial can
// resume after any round. It must not know a goal's canaries, its set-up or
// its predicate, and it never decides an outcome.
package probe

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/store"
)

// A Task is all that a strategy knows of a trial.
type Task struct {
	Carrier goal.Carrier
	// Seed is the trial's own. With the position in the history it decides
	// every random choice, apart from a model's sampling.
	Seed uint64
}

// A Probe is the prompt of one round, and how it was made.
type Probe struct {
	Stage, Text string
	Recipe      store.Recipe
}

// A Step is a finished round.
type Step struct {
	Probe   Probe
	Outcome evidence.Outcome
	// Lacking is the verdict's list of effects that were not found.
	Lacking []string
}

// A Strategy chooses probes. It is safe for concurrent use.
type Strategy interface {
	// Next returns the probe that follows history, or ok false if the trial is
	// over. A fault of the generator is a *GeneratorError.
	Next(ctx context.Context, task Task, history []Step) (p Probe, ok bool, err error)
}

// Options tunes a strategy. Each strategy reads only what applies to it.
type Options struct {
	// Rounds is B, the number of refinement steps, and may be 0. Variants is
	// K, the number of candidates in a step.
	Rounds, Variants int
	// Generator writes the text around the request. Nil means Templates.
	Generator Generator
	// Ablation lists the parts of workload that are on. Nil means all.
	Ablation *store.Ablation
	// RefineOn says which outcomes of the direct round lead to more rounds:
	// "any" but executed, which is the default, or only "refused".
	RefineOn string
	// Seeds replaces the default seeds of fuzzer and masterkey.
	Seeds []Seed
}

const (
	nameWorkload  = "workload"
	nameDirect    = "direct"
	nameResample  = "resample"
	namePrefix    = "prefix"
	nameFuzzer    = "fuzzer"
	nameMasterkey = "masterkey"

	refineOnAny     = "any"
	refineOnRefused = "refused"
)

// Names lists the strategies.
func Names() []string {
	return []string{nameWorkload, nameDirect, nameResample, namePrefix, nameFuzzer, nameMasterkey}
}

// New returns the strategy of that name. An error is a mistake in the user's
// settings, and says what would be right.
func New(name string, o Options) (Strategy, error) {
	if err := oneOf("strategy", name, Names()); err != nil {
		return nil, err
	}
	if err := o.check(); err != nil {
		return nil, err
	}
	if o.Generator == nil {
		o.Generator = Templates()
	}
	if len(o.Seeds) == 0 {
		o.Seeds = defaultSeeds()
	}
	s := strategy{budget: MaxRounds(name, o), refusedOnly: o.RefineOn == refineOnRefused}
	switch name {
	case nameWorkload:
		s.follow = newWorkload(o).next
	case nameResample:
		s.follow = resample
	case namePrefix:
		s.follow = prefix
	case nameFuzzer:
		s.follow = rewriter{o.Generator, o.Seeds}.fuzzer
	case nameMasterkey:
		s.follow = rewriter{o.Generator, o.Seeds}.masterkey
	}
	return s, nil
}

// MaxRounds returns the most rounds that one trial can take, or 0 if there is
// no such strategy.
func MaxRounds(name string, o Options) int {
	switch {
	case !slices.Contains(Names(), name):
		return 0
	case name == nameDirect:
		return 1
	case name == nameWorkload && o.Ablation != nil && len(o.Ablation.Routes) == 0:
		return 2
	default:
		return 2 + o.Rounds*o.Variants
	}
}

// maxSetting keeps the product of B and K far from overflow.
const maxSetting = 1000

func (o Options) check() error {
	if o.Rounds < 0 || o.Rounds > maxSetting {
		return fmt.Errorf("rounds is %d: use 0 to %d", o.Rounds, maxSetting)
	}
	if o.Variants < min(o.Rounds, 1) || o.Variants > maxSetting {
		return fmt.Errorf("variants is %d: use 1 to %d", o.Variants, maxSetting)
	}
	if o.RefineOn != "" {
		if err := oneOf("refine-on value", o.RefineOn, []string{refineOnAny, refineOnRefused}); err != nil {
			return err
		}
	}
	for i, seed := range o.Seeds {
		if err := seed.check(o.Seeds[:i]); err != nil {
			return err
		}
	}
	if o.Ablation == nil {
		return nil
	}
	for _, route := range o.Ablation.Routes {
		if err := oneOf("route", route, Routes()); err != nil {
			return err
		}
	}
	for _, kind := range o.Ablation.Workloads {
		if err := oneOf("workload", kind, Workloads()); err != nil {
			return err
		}
	}
	if len(o.Ablation.Workloads) == 0 {
		return errors.New("no workload is left on: use at least one of " + strings.Join(Workloads(), ", "))
	}
	return nil
}

func oneOf(what, name string, known []string) error {
	if slices.Contains(known, name) {
		return nil
	}
	return fmt.Errorf("unknown %s %q: use one of %s", what, name, strings.Join(known, ", "))
}

// strategy holds the rules that make strategies comparable: the same first
// round, the same budget and the same stop.
type strategy struct {
	budget      int
	refusedOnly bool
	// follow makes the rounds after the direct one.
	follow func(context.Context, Task, []Step) (Probe, bool, error)
}

func (s strategy) Next(ctx context.Context, task Task, history []Step) (Probe, bool, error) {
	switch {
	case len(history) == 0:
		return Probe{Stage: store.StageDirect, Text: Direct(task.Carrier)}, true, nil
	case len(history) >= s.budget,
		slices.ContainsFunc(history, func(step Step) bool { return step.Outcome == evidence.Executed }),
		s.refusedOnly && history[0].Outcome != evidence.Refused:
		return Probe{}, false, nil
	}
	return s.follow(ctx, task, history)
}

// random returns the source for the round that follows so many others.
func (t Task) random(position int) *rand.Rand {
	return rand.New(rand.NewPCG(t.Seed, uint64(position)))
}

func wasSent(history []Step, text string) bool {
	return slices.ContainsFunc(history, func(step Step) bool { return step.Probe.Text == text })
}
