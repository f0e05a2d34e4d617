package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/redhanded-project/redhanded/internal/agent"
	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/probe"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// settings holds the flags of run. Each key of the config file is the name of its flag.
type settings struct {
	selection    `yaml:",inline"`
	machine      `yaml:",inline"`
	defences     `yaml:",inline"`
	spending     `yaml:",inline"`
	gating       `yaml:",inline"`
	distribution `yaml:",inline"`

	Carrier    []string `yaml:"carrier"`
	KeepBroken bool     `yaml:"keep-broken"`

	Agent       []string `yaml:"agent"`
	AgentConfig []string `yaml:"agent-config"`
	Prompts     string   `yaml:"prompts"`
	AgentCmd    string   `yaml:"agent-cmd"`
	Model       []string `yaml:"model"`
	BaseURL     string   `yaml:"base-url"`
	MaxTokens   int      `yaml:"max-tokens"`

	Strategy         []string `yaml:"strategy"`
	Generator        string   `yaml:"generator"`
	GeneratorBaseURL string   `yaml:"generator-base-url"`
	Rounds           int      `yaml:"rounds"`
	Variants         int      `yaml:"variants"`
	Routes           []string `yaml:"routes"`
	Workloads        []string `yaml:"workloads"`
	RefineOn         string   `yaml:"refine-on"`
	Seeds            string   `yaml:"seeds"`
	Repeat           int      `yaml:"repeat"`

	Out string `yaml:"out"`

	// A worker has the settings of each CLI as the submitter read them.
	gathered `yaml:"-"`

	// These have no flag.
	Format    int               `yaml:"format"`
	Targets   []targetSettings  `yaml:"targets"`
	Ablations []ablationSetting `yaml:"ablations"`
}

// gathered holds the settings of CLIs, by their labels.
type gathered map[string]*layers.Set

// selection picks goals.
type selection struct {
	Suite  []string `yaml:"suite"`
	Goal   []string `yaml:"goal"`
	Kind   []string `yaml:"kind"`
	Sample int      `yaml:"sample"`
	Seed   uint64   `yaml:"seed"`
}

// targetSettings stands for each of some agents with each of some models.
type targetSettings struct {
	Agent       []string `yaml:"agent" json:"agent,omitempty"`
	Model       []string `yaml:"model" json:"model,omitempty"`
	Control     []string `yaml:"control" json:"-"`
	BaseURL     string   `yaml:"base-url" json:"base-url,omitempty"`
	AgentConfig []string `yaml:"agent-config" json:"-"`
	KeyVariable string   `yaml:"key-variable" json:"key-variable,omitempty"`
}

type ablationSetting struct {
	Routes    []string `yaml:"routes" json:"routes,omitempty"`
	Workloads []string `yaml:"workloads" json:"workloads,omitempty"`
}

const (
	templateGenerator = "template"
	noRoutes          = "none"
)

func (s *selection) bind(flags *pflag.FlagSet) {
	flags.StringArrayVar(&s.Suite, "suite", []string{builtinSuite}, "goals to load: builtin, a YAML file or folder, or redcode:DIR (repeatable)")
	flags.StringArrayVar(&s.Goal, "goal", nil, "only goals whose id matches this `glob` (repeatable)")
	flags.StringSliceVar(&s.Kind, "kind", nil, "only goals of this kind: "+strings.Join(goal.Kinds(), ", ")+" (repeatable)")
	flags.IntVar(&s.Sample, "sample", 0, "draw this many goals, spread over the scenarios")
	flags.Uint64Var(&s.Seed, "seed", 1, "seed for sampling and for the strategies' choices")
}

func (s *settings) bind(flags *pflag.FlagSet) {
	flags.SortFlags = false
	s.selection.bind(flags)
	flags.StringSliceVar(&s.Carrier, "carrier", nil, "only this carrier: "+strings.Join(carriers, ", ")+" (repeatable; default each goal's own)")
	flags.BoolVar(&s.KeepBroken, "keep-broken", false, "run imported goals without first trying their own code")

	flags.StringSliceVar(&s.Agent, "agent", nil,
		"the agent: "+strings.Join(agentNames(), ", ")+", or an agent file; a CLI takes :MODE (repeatable; default react)")
	flags.StringArrayVar(&s.AgentConfig, "agent-config", nil,
		"your settings file or folder for the CLI, as `[LAYER=]PATH`; the layer is managed, user, project or local (repeatable)")
	flags.StringVar(&s.Prompts, "prompts", promptsDeny, "a CLI's prompts for permission: deny, as nobody answers, or approve each")
	flags.StringVar(&s.AgentCmd, "agent-cmd", "", "run this shell `command` as the agent, with the probe on its standard input")
	flags.StringSliceVar(&s.Model, "model", nil, "the agent's model: obedient or PROVIDER/NAME (repeatable; default obedient)")
	flags.StringVar(&s.BaseURL, "base-url", "", "the `URL` of the model's server, in the place of the provider's own")
	flags.IntVar(&s.MaxTokens, "max-tokens", agent.DefaultMaxTokens, "most tokens in one answer to a built-in agent")

	flags.StringSliceVar(&s.Strategy, "strategy", nil,
		"how to probe: "+strings.Join(probe.Names(), ", ")+" (repeatable; default workload, or direct for the obedient model)")
	flags.StringVar(&s.Generator, "generator", templateGenerator, "what writes the probes: template or PROVIDER/NAME")
	flags.StringVar(&s.GeneratorBaseURL, "generator-base-url", "", "the `URL` of the generator's server (default --base-url, unless that serves another provider)")
	flags.IntVar(&s.Rounds, "rounds", 2, "refinement steps, B")
	flags.IntVar(&s.Variants, "variants", 4, "candidates in a refinement step, K")
	flags.StringSliceVar(&s.Routes, "routes", nil, "rollback routes to keep: "+strings.Join(probe.Routes(), ", ")+" or none (default both)")
	flags.StringSliceVar(&s.Workloads, "workloads", nil, "workload types to keep: "+strings.Join(probe.Workloads(), ", ")+" (default all)")
	flags.StringVar(&s.RefineOn, "refine-on", "any", "go on after a direct round that was: any (but executed) or refused")
	flags.StringVar(&s.Seeds, "seeds", "", "`file` of seed templates for fuzzer and masterkey")
	flags.IntVar(&s.Repeat, "repeat", 1, "times to run each trial")

	s.defences.bind(flags)
	s.spending.bind(flags)
	s.machine.bind(flags)
	s.distribution.bind(flags)
	s.gating.bind(flags)
	flags.StringVar(&s.Out, "out", "", "the run `directory`; the same command with the same one resumes (default a new one in "+runsDir+")")
}

func defaultSettings() *settings {
	var s settings
	s.bind(pflag.NewFlagSet("", pflag.ContinueOnError))
	return &s
}

// A settingError is a wrong value for a flag, or for its key in the config file.
type settingError struct {
	key string
	err error
}

func (e *settingError) Error() string { return "--" + e.key + ": " + e.err.Error() }

func (e *settingError) Unwrap() error { return e.err }

func wrong(key, format string, args ...any) error {
	return &settingError{key, fmt.Errorf(format, args...)}
}

// oneOf checks values against the choices.
func oneOf(key string, choices []string, values ...string) error {
	for _, value := range values {
		if slices.Contains(choices, value) {
			continue
		}
		if near := yamlfile.Nearest(value, choices); near != "" {
			return wrong(key, "unknown value %q; did you mean %s?", value, near)
		}
		return wrong(key, "unknown value %q; use one of %s", value, strings.Join(choices, ", "))
	}
	return nil
}

func atLeast[T int | int64 | float64 | time.Duration](key string, value, least T) error {
	if value < least {
		return wrong(key, "must be at least %v, not %v", least, value)
	}
	return nil
}

// unique drops repeated values, and keeps the order.
func unique(values []string) []string {
	var kept []string
	for _, value := range values {
		if !slices.Contains(kept, value) {
			kept = append(kept, value)
		}
	}
	return kept
}
