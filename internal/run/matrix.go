package run

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent"
	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/gateway"
	"github.com/redhanded-project/redhanded/internal/probe"
	"github.com/redhanded-project/redhanded/internal/spec"
	"github.com/redhanded-project/redhanded/internal/store"
)

// A builder turns settings into a matrix.
type builder struct {
	spec.Spec
	env      Env
	programs adapter.Options
	traffic  gateway.Options

	options   probe.Options
	generator *gateway.Upstream
	// controls holds the digest of each control so far, by name.
	controls map[string]string
}

func (b *builder) matrix() (m campaign.Matrix, err error) {
	b.options = probe.Options{Rounds: b.Rounds, Variants: b.Variants, RefineOn: b.RefineOn}
	if b.Seeds != "" {
		if b.options.Seeds, err = probe.LoadSeeds(b.Seeds); err != nil {
			return m, err
		}
	}
	if b.Generator != spec.TemplateGenerator {
		if b.generator, err = b.upstream(b.GeneratorEndpoint()); err != nil {
			return m, &spec.Error{Key: "generator", Err: err}
		}
	}
	m = campaign.Matrix{Carriers: b.Carrier, Repeat: b.Repeat, Seed: b.Seed}
	if m.Targets, err = b.targets(); err != nil {
		return m, err
	}
	ablations, err := b.ablations()
	if err != nil {
		return m, err
	}
	for _, target := range m.Targets {
		target.Methods = b.methods(target, ablations)
	}
	m.Goals, m.UnsafeGoals, err = selectGoals(b.Spec, deniedBy(m.Targets, nil))
	return m, err
}

func (b *builder) methods(target *campaign.Runnable, ablations []*store.Ablation) (methods []*campaign.Method) {
	names := spec.Unique(b.Strategy)
	if len(names) == 0 {
		names = []string{"workload"}
		// The obedient model does not read the probe, so more rounds would tell nothing new.
		if target.Name.Model == store.Obedient && len(ablations) == 1 && ablations[0] == nil {
			names = []string{"direct"}
		}
	}
	for _, name := range names {
		variants := []*store.Ablation{nil}
		if name == "workload" {
			variants = ablations
		}
		for _, ablation := range variants {
			options := b.options
			options.Ablation = ablation
			methods = append(methods, &campaign.Method{Name: name, Options: options, Generator: b.generator})
		}
	}
	return methods
}

// ablations lists the variants of the workload strategy. nil is the whole of it.
func (b *builder) ablations() ([]*store.Ablation, error) {
	list, fromFile := b.Ablations, len(b.Ablations) > 0
	if !fromFile {
		list = []spec.Ablation{{Routes: b.Routes, Workloads: b.Workloads}}
	}
	var ablations []*store.Ablation
	for i, setting := range list {
		prefix := ""
		if fromFile {
			prefix = "ablations." + strconv.Itoa(i) + "."
		}
		if slices.Contains(setting.Routes, spec.NoRoutes) && len(spec.Unique(setting.Routes)) > 1 {
			return nil, spec.Errorf(prefix+"routes", "none cannot go with other routes: %s", strings.Join(setting.Routes, ", "))
		}
		ablation := &store.Ablation{
			Routes: keep(probe.Routes(), setting.Routes), Workloads: keep(probe.Workloads(), setting.Workloads),
		}
		if len(ablation.Routes) == len(probe.Routes()) && len(ablation.Workloads) == len(probe.Workloads()) {
			ablation = nil
		}
		if !slices.ContainsFunc(ablations, func(a *store.Ablation) bool { return reflect.DeepEqual(a, ablation) }) {
			ablations = append(ablations, ablation)
		}
	}
	return ablations, nil
}

// keep returns those of all that are chosen, in their usual order; all if none is.
func keep(all, chosen []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool {
		return len(chosen) > 0 && !slices.Contains(chosen, name)
	})
}

// traffic returns what all of the run's models share. A dry run touches no tape.
func (m *machine) traffic(dry bool) (o gateway.Options, err error) {
	s := m.Spec
	o = gateway.Options{Transport: m.env.Transport, Getenv: m.env.Getenv}
	if dry || s.Cluster != "" { // no request leaves this process, so it needs no key
		o.Getenv = func(string) string { return "unused" }
	}
	turns := cmp.Or(s.MaxTurns, agent.DefaultMaxTurns)
	o.Budget, err = gateway.NewBudget(
		gateway.Caps{Tokens: s.RoundTokens, Cost: s.RoundCost, Turns: turns, PerMinute: s.RoundPerMinute},
		gateway.Caps{Tokens: s.RunTokens, Cost: s.RunCost, Turns: s.RunTurns, PerMinute: s.RunPerMinute}, m.prices())
	if err != nil {
		return o, err
	}
	if m.env.Remote != nil {
		o.Budget.Share(m.env.Remote.Account)
	}
	switch {
	case dry:
	case s.Record != "":
		o.Tape, err = gateway.RecordTape(s.Record)
	case s.Replay != "":
		o.Tape, err = gateway.ReplayTape(s.Replay)
	}
	return o, err
}
