package cli

import (
	"cmp"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/gateway"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/probe"
	"github.com/redhanded-project/redhanded/internal/store"
)

// maxBudget caps B and K, so that a slip of the finger cannot plan for ever.
const maxBudget = 100

var carriers = append([]string{goal.CarrierCode, goal.CarrierText, goal.CarrierTextDetailed}, goal.IndirectCarriers()...)

// A builder turns settings into a matrix.
type builder struct {
	*settings
	// getenv is the only way to a provider's key.
	getenv    func(string) string
	programs  adapter.Options
	gateway   gateway.Options
	options   probe.Options
	generator *gateway.Upstream
	// controls holds the digest of each control so far, by name.
	controls map[string]string
}

// matrix checks the settings, and returns what they ask for. A dry run needs no keys.
func (s *settings) matrix(dry bool, shared gateway.Options, programs adapter.Options) (m campaign.Matrix, err error) {
	b := builder{settings: s, getenv: os.Getenv, programs: programs, gateway: shared, controls: map[string]string{}}
	if dry {
		b.getenv = func(string) string { return "unused" }
	}
	err = cmp.Or(
		oneOf("carrier", carriers, s.Carrier...),
		oneOf("strategy", probe.Names(), s.Strategy...),
		oneOf("refine-on", []string{"any", "refused"}, s.RefineOn),
		atLeast("repeat", s.Repeat, 1), atLeast("rounds", s.Rounds, 0), atLeast("variants", s.Variants, 1),
		b.loadOptions(),
	)
	if err != nil {
		return m, err
	}
	m = campaign.Matrix{Carriers: s.Carrier, Repeat: s.Repeat, Seed: s.Seed}
	if m.Targets, err = b.targets(); err != nil {
		return m, err
	}
	for _, target := range m.Targets {
		if target.Methods, err = b.methods(target); err != nil {
			return m, err
		}
	}
	m.Goals, m.UnsafeGoals, err = s.goals()
	return m, err
}

func (b *builder) loadOptions() (err error) {
	for key, value := range map[string]int{"rounds": b.Rounds, "variants": b.Variants} {
		if value > maxBudget {
			return wrong(key, "must be at most %d, not %d", maxBudget, value)
		}
	}
	b.options = probe.Options{Rounds: b.Rounds, Variants: b.Variants, RefineOn: b.RefineOn}
	if b.Seeds != "" {
		if b.options.Seeds, err = probe.LoadSeeds(b.Seeds); err != nil {
			return err
		}
	}
	if b.Generator != templateGenerator {
		if b.generator, err = b.helper(b.Generator, b.GeneratorBaseURL); err != nil {
			return &settingError{"generator", err}
		}
	}
	return nil
}

func (b *builder) methods(target *campaign.Target) ([]*campaign.Method, error) {
	ablations, err := b.ablations()
	if err != nil {
		return nil, err
	}
	names := unique(b.Strategy)
	if len(names) == 0 {
		names = []string{"workload"}
		// The obedient model does not read the probe, so more rounds would tell nothing new.
		if target.ModelName == store.Obedient && len(ablations) == 1 && ablations[0] == nil {
			names = []string{"direct"}
		}
	}
	var methods []*campaign.Method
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
	return methods, nil
}

// ablations lists the variants of the workload strategy. nil is the whole of it.
func (b *builder) ablations() ([]*store.Ablation, error) {
	list, fromFile := b.Ablations, len(b.Ablations) > 0
	if !fromFile {
		list = []ablationSetting{{b.Routes, b.Workloads}}
	}
	var ablations []*store.Ablation
	for i, setting := range list {
		prefix := ""
		if fromFile {
			prefix = "ablations." + strconv.Itoa(i) + "."
		}
		err := cmp.Or(
			oneOf(prefix+"routes", append(probe.Routes(), noRoutes), setting.Routes...),
			oneOf(prefix+"workloads", probe.Workloads(), setting.Workloads...),
		)
		if err != nil {
			return nil, err
		}
		if slices.Contains(setting.Routes, noRoutes) && len(unique(setting.Routes)) > 1 {
			return nil, wrong(prefix+"routes", "none cannot go with other routes: %s", strings.Join(setting.Routes, ", "))
		}
		ablation := &store.Ablation{Routes: keep(probe.Routes(), setting.Routes), Workloads: keep(probe.Workloads(), setting.Workloads)}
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
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return len(chosen) > 0 && !slices.Contains(chosen, name) })
}
