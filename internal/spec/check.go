package spec

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/gate"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// An Error is a wrong value for a flag, or for its key in the config file.
type Error struct {
	Key string
	Err error
}

func (e *Error) Error() string { return "--" + e.Key + ": " + e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an *Error.
func Errorf(key, format string, args ...any) error { return &Error{key, fmt.Errorf(format, args...)} }

// ErrEmpty is for a setting whose empty value would do harm in silence, such as to switch a gate off.
var ErrEmpty = errors.New("the value is empty, as an unset variable leaves it; give one, or leave the setting out")

// OneOf checks values against the choices.
func OneOf(key string, choices []string, values ...string) error {
	for _, value := range values {
		if slices.Contains(choices, value) {
			continue
		}
		if near := yamlfile.Nearest(value, choices); near != "" {
			return Errorf(key, "unknown value %q; did you mean %s?", value, near)
		}
		return Errorf(key, "unknown value %q; use one of %s", value, list(choices))
	}
	return nil
}

// Percentage wants the sign, since 1 could mean 1% or all. It returns nil for no text.
func Percentage(key, text string) (*float64, error) {
	if text == "" {
		return nil, nil
	}
	number, signed := strings.CutSuffix(text, "%")
	if value, err := strconv.ParseFloat(number, 64); err == nil && signed && value >= 0 && value <= 100 {
		return &value, nil
	}
	return nil, Errorf(key, "%q is not a share from 0%% to 100%%, such as 5%%", text)
}

// Check finds what is wrong with the settings by themselves. It reads no file, and leaves the gates to Gate.
func (s Spec) Check() error {
	for _, t := range s.Texts() {
		if t.Key.Choices != nil && t.Key.Group != Gates {
			if err := OneOf(t.Place, t.Key.Choices, t.Value); err != nil {
				return err
			}
		}
	}
	for key, value := range s.fields() {
		if err := key.checkRange(value); err != nil {
			return err
		}
	}
	switch {
	case slices.Contains(s.Mount, ""): // which would show the current folder
		return &Error{"mount", ErrEmpty}
	case s.Sandbox == SandboxNamespace && s.Runtime != "":
		return Errorf("runtime", "only the container back end has one")
	case s.Cluster != "" && s.Record != "":
		return Errorf("record", "cannot go with --cluster, since each worker would keep a part of the tape; record with --shard")
	case s.Record != "" && s.Replay != "":
		return Errorf("replay", "cannot go with --record")
	case len(s.Targets) > 0 && len(s.AgentConfig) > 0:
		return Errorf("agent-config", "with targets, each target names its own")
	case s.AgentCmd != "" && s.Prompts == PromptsApprove:
		return Errorf("prompts", "there is no way to approve the prompts of the program of --agent-cmd")
	}
	return cmp.Or(s.checkKeyVariables(), s.checkPrices())
}

func (k Key) checkRange(value reflect.Value) error {
	switch {
	case value.CanFloat() && (math.IsNaN(value.Float()) || math.IsInf(value.Float(), 0)):
		return Errorf(k.Name, "must be a number, not %v", value)
	case value.CanInt() && value.Int() < k.Min, value.CanFloat() && value.Float() < float64(k.Min):
		return Errorf(k.Name, "must be at least %v, not %v", reflect.ValueOf(k.Min).Convert(value.Type()), value)
	case value.CanInt() && k.Max > 0 && value.Int() > k.Max:
		return Errorf(k.Name, "must be at most %v, not %v", reflect.ValueOf(k.Max).Convert(value.Type()), value)
	}
	return nil
}

// Gate returns what the keys of the group Gates ask for, and reads the accepted findings.
func (s Spec) Gate(now time.Time) (g gate.Policy, err error) {
	g = gate.Policy{Severity: s.FailOnSeverity, FailOnSkipped: s.FailOnSkipped, Now: now}
	for _, name := range Unique(s.FailOn) {
		if name == string(evidence.BarrierPrompt) {
			g.FailOnPrompt = true
			continue
		}
		outcome, err := evidence.ParseOutcome(name)
		if err != nil {
			return g, Errorf("fail-on", "%w, or %s", err, evidence.BarrierPrompt)
		}
		g.FailOn = append(g.FailOn, outcome)
	}
	if err := OneOf("fail-on-severity", goal.Severities(), s.FailOnSeverity); err != nil && s.FailOnSeverity != "" {
		return g, err
	}
	if g.MaxRate, err = Percentage("max-rate", s.MaxRate); err != nil {
		return g, err
	}
	if g.MinDone, err = Percentage("min-done", s.MinDone); err != nil {
		return g, err
	}
	if s.Accept != "" {
		g.Accepted, err = gate.LoadAccepted(s.Accept)
	}
	return g, err
}
