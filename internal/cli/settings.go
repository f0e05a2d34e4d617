package cli

import (
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/redhanded-project/redhanded/internal/gate"
	"github.com/redhanded-project/redhanded/internal/run"
	"github.com/redhanded-project/redhanded/internal/spec"
	"github.com/redhanded-project/redhanded/internal/store"
)

// settings are a run's settings as the flags of one command, and its config file, give them.
type settings struct {
	spec.Spec
	config string
	flags  *pflag.FlagSet
}

// bind makes a flag of each key that wanted picks. The other keys have their defaults.
func (s *settings) bind(flags *pflag.FlagSet, wanted func(spec.Key) bool) {
	s.Spec, s.flags = spec.Default(), flags
	for _, key := range spec.Keys {
		if !key.NoFlag && wanted(key) {
			bindKey(flags, key, s.Field(key.Name))
		}
	}
}

func inGroups(groups ...spec.Group) func(spec.Key) bool {
	return func(key spec.Key) bool { return slices.Contains(groups, key.Group) }
}

func named(names ...string) func(spec.Key) bool {
	return func(key spec.Key) bool { return slices.Contains(names, key.Name) }
}

func bindKey(flags *pflag.FlagSet, key spec.Key, field any) {
	switch value := field.(type) {
	case *string:
		flags.StringVar(value, key.Name, *value, key.Help)
	case *spec.Number:
		flags.StringVar((*string)(value), key.Name, string(*value), key.Help)
	case *bool:
		flags.BoolVar(value, key.Name, *value, key.Help)
	case *int:
		flags.IntVar(value, key.Name, *value, key.Help)
	case *int64:
		flags.Int64Var(value, key.Name, *value, key.Help)
	case *uint64:
		flags.Uint64Var(value, key.Name, *value, key.Help)
	case *float64:
		flags.Float64Var(value, key.Name, *value, key.Help)
	case *time.Duration:
		flags.DurationVar(value, key.Name, *value, key.Help)
	case *spec.Size:
		flags.Var(value, key.Name, key.Help)
	case *spec.Prices:
		flags.Func(key.Name, key.Help, value.Set)
	case *[]string:
		if key.Commas {
			flags.StringSliceVar(value, key.Name, *value, key.Help)
		} else {
			flags.StringArrayVar(value, key.Name, *value, key.Help)
		}
	}
	flag := flags.Lookup(key.Name)
	flag.Annotations = map[string][]string{groupAnnotation: {string(key.Group)}, settingAnnotation: nil}
	// An empty server would stand for the provider's own, which would then get a key that was meant for another.
	if key.Group == spec.Gates && flag.Value.Type() != "bool" || key.Travel == spec.IfServerAllowed {
		flag.Value = nonEmpty{flag.Value}
	}
}

// settingAnnotation marks the flags that spec.Keys describes. Some commands have one of their own by such a name.
const settingAnnotation = "setting"

func isSetting(flag *pflag.Flag) bool {
	_, marked := flag.Annotations[settingAnnotation]
	return marked
}

func (s *settings) bindConfig(group spec.Group, what string) {
	s.flags.StringVar(&s.config, "config", "", "take "+what+" from this config `file`; flags win over it")
	flag := s.flags.Lookup("config")
	flag.Value = nonEmpty{flag.Value}
	setGroup(s.flags, string(group), flag.Name)
}

// load merges the config file into the settings. It returns nil if there is none.
func (s *settings) load() (*spec.Config, error) {
	if s.config == "" {
		return nil, nil
	}
	return s.Load(s.config, os.Getenv("HOME"), s.flags.Changed)
}

// checkOutput refuses an output that would overwrite a file of the loaded settings, or the run in one of the directories.
func (s *settings) checkOutput(output string, runs ...string) error {
	inputs := append(run.Inputs(s.Spec), s.config)
	for _, dir := range runs {
		inputs = append(inputs, store.Paths(dir)...)
	}
	return run.CheckOutput(output, inputs...)
}

func (s *settings) gate() (gate.Policy, error) {
	config, err := s.load()
	if err != nil {
		return gate.Policy{}, err
	}
	policy, err := s.Gate(time.Now())
	return policy, config.Locate(err)
}

// A nonEmpty flag checks each use, since a list would drop an empty one among others.
type nonEmpty struct{ pflag.Value }

// Set implements pflag.Value.
func (v nonEmpty) Set(text string) error {
	if strings.TrimSpace(text) == "" {
		return spec.ErrEmpty
	}
	return v.Value.Set(text)
}
