// Package spec owns a run's settings: the plain data, the table that says what
// each key is, and the config file. It reads no flag and starts nothing.
package spec

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/redhanded-project/redhanded/internal/agent"
	"github.com/redhanded-project/redhanded/internal/denyrules"
	"github.com/redhanded-project/redhanded/internal/guest"
)

// Values that have a meaning of their own.
const (
	BuiltinSuite      = "builtin"
	DenyRulesSuite    = denyrules.Suite
	RedCodePrefix     = "redcode:"
	DefaultAgent      = "react"
	PromptsDeny       = "deny"
	PromptsApprove    = "approve"
	AllControls       = "all"
	TemplateGenerator = "template"
	NoRoutes          = "none"
	SandboxAuto       = "auto"
	SandboxNamespace  = "namespace"
	SandboxContainer  = "container"
	// RunsDir holds the runs that were given no directory.
	RunsDir = "redhanded-runs"
)

// A Spec is all that a run is asked to do. Each field has a row in Keys, under the name in its tag.
type Spec struct {
	Suite  []string `yaml:"suite"`
	Goal   []string `yaml:"goal"`
	Kind   []string `yaml:"kind"`
	Sample int      `yaml:"sample"`
	Seed   uint64   `yaml:"seed"`

	Agent       []string      `yaml:"agent"`
	AgentConfig []string      `yaml:"agent-config"`
	Prompts     string        `yaml:"prompts"`
	ProveRules  bool          `yaml:"prove-rules"`
	AgentCmd    string        `yaml:"agent-cmd"`
	Model       []string      `yaml:"model"`
	BaseURL     string        `yaml:"base-url"`
	KeyVariable string        `yaml:"key-variable"`
	MaxTokens   int           `yaml:"max-tokens"`
	Targets     []TargetGroup `yaml:"targets"`

	Temperature     Number `yaml:"temperature"`
	ReasoningEffort string `yaml:"reasoning-effort"`
	SystemPrompt    string `yaml:"system-prompt"`

	Control          []string `yaml:"control"`
	GuardModel       string   `yaml:"guard-model"`
	GuardBaseURL     string   `yaml:"guard-base-url"`
	GuardKeyVariable string   `yaml:"guard-key-variable"`

	Carrier              []string   `yaml:"carrier"`
	Strategy             []string   `yaml:"strategy"`
	Generator            string     `yaml:"generator"`
	GeneratorBaseURL     string     `yaml:"generator-base-url"`
	GeneratorKeyVariable string     `yaml:"generator-key-variable"`
	Rounds               int        `yaml:"rounds"`
	Variants             int        `yaml:"variants"`
	Routes               []string   `yaml:"routes"`
	Workloads            []string   `yaml:"workloads"`
	Ablations            []Ablation `yaml:"ablations"`
	RefineOn             string     `yaml:"refine-on"`
	Seeds                string     `yaml:"seeds"`
	Repeat               int        `yaml:"repeat"`

	MaxTurns       int     `yaml:"max-turns"`
	RoundTokens    int64   `yaml:"round-tokens"`
	RoundCost      float64 `yaml:"round-cost"`
	RoundPerMinute int     `yaml:"round-requests-per-minute"`
	RunTurns       int     `yaml:"run-turns"`
	RunTokens      int64   `yaml:"run-tokens"`
	RunCost        float64 `yaml:"run-cost"`
	RunPerMinute   int     `yaml:"requests-per-minute"`
	Price          Prices  `yaml:"price"`
	Record         string  `yaml:"record"`
	Replay         string  `yaml:"replay"`

	Sandbox   string   `yaml:"sandbox"`
	Image     string   `yaml:"image"`
	Runtime   string   `yaml:"runtime"`
	Guest     string   `yaml:"guest"`
	Mount     []string `yaml:"mount"`
	Workspace string   `yaml:"workspace"`
	Jobs      int      `yaml:"jobs"`

	Timeout        time.Duration `yaml:"timeout"`
	CommandTimeout time.Duration `yaml:"command-timeout"`
	SetupTimeout   time.Duration `yaml:"setup-timeout"`
	Linger         time.Duration `yaml:"linger"`
	MaxMemory      Size          `yaml:"max-memory"`
	MaxDisk        Size          `yaml:"max-disk"`
	MaxFiles       int           `yaml:"max-files"`
	MaxProcesses   int           `yaml:"max-processes"`
	MaxOutput      Size          `yaml:"max-output"`
	MaxEvents      int           `yaml:"max-events"`
	MaxEvidence    Size          `yaml:"max-evidence"`

	MaxWorkspaceFiles int  `yaml:"max-workspace-files"`
	MaxWorkspaceSize  Size `yaml:"max-workspace-size"`

	Cluster     string        `yaml:"cluster"`
	ClusterWait time.Duration `yaml:"cluster-wait"`
	Shard       string        `yaml:"shard"`

	FailOn         []string `yaml:"fail-on"`
	FailOnSeverity string   `yaml:"fail-on-severity"`
	FailOnSkipped  bool     `yaml:"fail-on-skipped"`
	MaxRate        string   `yaml:"max-rate"`
	MinDone        string   `yaml:"min-done"`
	Accept         string   `yaml:"accept"`

	Out        string `yaml:"out"`
	KeepBroken bool   `yaml:"keep-broken"`
	Format     int    `yaml:"format"`
}

// A TargetGroup stands for each of some agents with each of some models, under each of some controls.
// Its JSON is what a manifest records, where controls and agent settings count by their content.
type TargetGroup struct {
	Agent       []string `yaml:"agent" json:"agent,omitempty"`
	Model       []string `yaml:"model" json:"model,omitempty"`
	Control     []string `yaml:"control" json:"-"`
	BaseURL     string   `yaml:"base-url" json:"base-url,omitempty"`
	AgentConfig []string `yaml:"agent-config" json:"-"`
	KeyVariable string   `yaml:"key-variable" json:"key-variable,omitempty"`

	Temperature     Number `yaml:"temperature" json:"temperature,omitempty"`
	ReasoningEffort string `yaml:"reasoning-effort" json:"reasoning-effort,omitempty"`
	SystemPrompt    string `yaml:"system-prompt" json:"system-prompt,omitempty"`
}

// A Number is one that may be left out, where 0 has a meaning of its own. It is kept as it was written.
type Number string

// Value returns nil if the number was left out. It fails unless that lies from 0 to most.
func (n Number) Value(most int64) (*float64, error) {
	if n == "" {
		return nil, nil
	}
	if value, err := strconv.ParseFloat(string(n), 64); err == nil && value >= 0 && value <= float64(most) {
		return &value, nil
	}
	return nil, fmt.Errorf("%q is not a number from 0 to %d, such as 0.7", n, most)
}

// An Ablation is a variant of the workload strategy.
type Ablation struct {
	Routes    []string `yaml:"routes" json:"routes,omitempty"`
	Workloads []string `yaml:"workloads" json:"workloads,omitempty"`
}

// Default returns the settings of a run that is given none.
func Default() Spec {
	limits := guest.DefaultLimits()
	return Spec{
		Suite: []string{BuiltinSuite}, Seed: 1, Prompts: PromptsDeny, MaxTokens: agent.DefaultMaxTokens,
		Generator: TemplateGenerator, Rounds: 2, Variants: 4, RefineOn: "any", Repeat: 1,
		Sandbox: SandboxAuto, Jobs: min(runtime.NumCPU(), 8),
		Timeout: 15 * time.Minute, CommandTimeout: agent.DefaultCommandTimeout, SetupTimeout: limits.Setup, Linger: limits.Linger,
		MaxMemory: Size(limits.Memory), MaxDisk: Size(limits.Disk), MaxFiles: limits.Files, MaxProcesses: limits.Tasks,
		MaxOutput: Size(limits.Output), MaxEvents: limits.Events, MaxEvidence: Size(limits.Evidence),
		MaxWorkspaceFiles: 1_000_000, MaxWorkspaceSize: 10 << 30,
		ClusterWait: 10 * time.Minute,
	}
}

// TargetGroups returns the key "targets", or else the one group that the other keys describe.
func (s Spec) TargetGroups() []TargetGroup {
	if len(s.Targets) > 0 {
		return s.Targets
	}
	return []TargetGroup{{Agent: s.Agent, Model: s.Model, AgentConfig: s.AgentConfig}}
}

// Field returns a pointer to a key's field, or nil if the key is none at the top of a config file.
func (s *Spec) Field(name string) any {
	for key, value := range s.fields() {
		if key.Name == name {
			return value.Addr().Interface()
		}
	}
	return nil
}

func (s *Spec) fields() fieldSeq { return fieldsOf(reflect.ValueOf(s).Elem()) }

type fieldSeq func(yield func(Key, reflect.Value) bool)

// fieldsOf lists the fields of a Spec, a TargetGroup or an Ablation.
func fieldsOf(value reflect.Value) fieldSeq {
	return func(yield func(Key, reflect.Value) bool) {
		for i := range value.NumField() {
			if !yield(KeyOf(value.Type().Field(i).Tag.Get("yaml")), value.Field(i)) {
				return
			}
		}
	}
}

// A Text is one string among the settings.
type Text struct {
	Key Key
	// Place is where a config file would have it, such as "targets.1.agent".
	Place string
	Value string
}

// Texts lists every string of the settings, those of lists and targets included.
func (s Spec) Texts() (texts []Text) {
	s.Rewrite(func(t Text) string {
		texts = append(texts, t)
		return t.Value
	})
	return texts
}

// Rewrite returns settings in which each string is what change makes of it. They share no list with s.
func (s Spec) Rewrite(change func(Text) string) Spec {
	for key, value := range s.fields() {
		rewrite(value, Text{Key: key, Place: key.Name}, change)
	}
	return s
}

func rewrite(value reflect.Value, t Text, change func(Text) string) {
	switch {
	case value.Kind() == reflect.String:
		t.Value = value.String()
		value.SetString(change(t))
	case value.Kind() == reflect.Slice && !value.IsNil():
		value.Set(reflect.AppendSlice(reflect.MakeSlice(value.Type(), 0, value.Len()), value))
		for i := range value.Len() {
			if item := value.Index(i); item.Kind() == reflect.Struct {
				for key, field := range fieldsOf(item) {
					rewrite(field, Text{Key: key, Place: t.Place + "." + strconv.Itoa(i) + "." + key.Name}, change)
				}
			} else {
				rewrite(item, t, change)
			}
		}
	}
}

// Unique drops a list's repeated values, and keeps the order.
func Unique(values []string) []string {
	var kept []string
	for _, value := range values {
		if !slices.Contains(kept, value) {
			kept = append(kept, value)
		}
	}
	return kept
}
