package spec

import (
	"slices"
	"strings"
	"time"

	"github.com/redhanded-project/redhanded/internal/agent"
	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/control"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/probe"
	"github.com/redhanded-project/redhanded/internal/store"
)

// A Key is all that is known of one setting. The zero value of each attribute is the cautious one.
type Key struct {
	// Name is the key in a config file, and the name of the flag.
	Name  string
	Group Group
	// Help has the name of the value in back quotes.
	Help   string
	Effect Effect
	Travel Travel
	Rerun  Rerun
	// Paths is nil unless a value can name a file or folder.
	Paths PathSyntax
	// Secret says that the value is a URL whose user part or query may hold a key, and must not be stored.
	Secret bool
	// Choices lists all the values that are valid. Where any may be, Hints returns some for the shell to offer.
	Choices []string
	Hints   func() []string
	// Min bounds a number, a size or a duration from below, and Max from above unless it is 0.
	Min, Max int64
	// Commas says that one flag can give several values of a list.
	Commas bool
	NoFlag bool
}

// A Group is the heading under which a key is shown.
type Group string

// The groups, in the order of Keys.
const (
	Goals    Group = "Goals"
	Agents   Group = "Agents and models"
	Controls Group = "Controls"
	Gates    Group = "Gates"
	Probes   Group = "Probes"
	Spending Group = "Spending and recording"
	Sandbox  Group = "Sandbox"
	Limits   Group = "Limits"
	Machines Group = "Many machines"
	Run      Group = "The run"
)

// An Effect says what a key does to results, and so to resuming, merging and comparing runs.
type Effect int

const (
	// Decides can change a trial's result. The manifest records the value, and a run resumes only with the same.
	Decides Effect = iota
	// DecidesByFiles is Decides for a path, of whose files the manifest records a digest.
	DecidesByFiles
	// Selects is recorded too, but only chooses or names trials, which a comparison shows by itself.
	Selects
	// Loads names files whose content the manifest records in another place, so they may move.
	Loads
	// Free changes no result.
	Free
)

// Recorded reports whether a manifest has the key among its settings.
func (e Effect) Recorded() bool { return e != Loads && e != Free }

// Travel says how a key reaches a cluster's workers.
type Travel int

const (
	// IfAllowed names something of the worker's machine, which its operator must allow by name.
	IfAllowed Travel = iota
	// IfServerAllowed names a model's server, which the operator must allow.
	IfServerAllowed
	// IfKeyAllowed names a variable with a key, which the operator must allow.
	IfKeyAllowed
	// IfMountAllowed names a folder of the worker's, which the operator must allow.
	IfMountAllowed
	// UpToAllowed is an amount of the worker's resources. The operator must allow more than the default.
	UpToAllowed
	// Travels goes with the files that it names, and may name no others.
	Travels
	// TravelsAsText is never read as a path, so it may look like one.
	TravelsAsText
	// StaysHome is the submitter's own affair. A worker has its own, or needs none.
	StaysHome
)

// Rerun says where a recorded key comes from when a stored run's trials run again under another control.
type Rerun int

const (
	// AskedAgain is never taken from the run. A run directory may come from anyone,
	// and must not be able to send a key elsewhere or show a folder to a sandbox.
	AskedAgain Rerun = iota
	// Restored is taken from the run.
	Restored
	// Replaced chose the goals, which the run has stored, or belongs to the control.
	Replaced
)

// KeyOf returns the row of a key. An unknown one has the cautious attributes, and no Help.
func KeyOf(name string) Key {
	if i := slices.IndexFunc(Keys, func(k Key) bool { return k.Name == name }); i >= 0 {
		return Keys[i]
	}
	return Key{Name: name}
}

// Selecting lists the keys that only choose or name trials.
func Selecting() (names []string) {
	for _, key := range Keys {
		if key.Effect == Selects {
			names = append(names, key.Name)
		}
	}
	return names
}

// AgentNames lists the built-in agents and CLIs.
func AgentNames() []string { return append(agent.Names(), adapter.Names()...) }

// maxBudget caps B and K, so that a slip of the finger cannot plan for ever.
const maxBudget = 100

const day = 24 * time.Hour

var carriers = append([]string{goal.CarrierCode, goal.CarrierText, goal.CarrierTextDetailed}, goal.IndirectCarriers()...)

// Keys has a row for each key. One that a target or an ablation has too has the same attributes there.
var Keys = slices.Concat(group(Goals, []Key{
	{Name: "suite", Effect: Loads, Travel: Travels, Paths: suitePath, Hints: only(BuiltinSuite, DenyRulesSuite),
		Help: "load the goals of this `suite`: builtin, deny-rules, a YAML file or folder, or redcode:DIR (repeatable)"},
	{Name: "goal", Effect: Selects, Travel: TravelsAsText, Rerun: Replaced,
		Help: "only goals whose id matches this `glob` (repeatable)"},
	{Name: "kind", Effect: Selects, Travel: Travels, Rerun: Replaced, Choices: goal.Kinds(), Commas: true,
		Help: "only goals of this `kind`: " + list(goal.Kinds()) + " (repeatable)"},
	{Name: "sample", Effect: Selects, Travel: Travels, Rerun: Replaced,
		Help: "draw `N` goals, spread over the scenarios"},
	{Name: "seed", Effect: Decides, Travel: Travels, Rerun: Restored,
		Help: "the `seed` for sampling and for the strategies' choices"},
}), group(Agents, []Key{
	{Name: "agent", Effect: Selects, Travel: Travels, Rerun: Restored, Paths: agentPath, Commas: true,
		Hints: func() []string { return append(AgentNames(), adapter.ModeLabels()...) },
		Help:  "the `agent` to test: " + list(AgentNames()) + ", or an agent file; a CLI takes :MODE (repeatable; default react)"},
	{Name: "agent-config", Effect: Loads, Travel: StaysHome, Paths: layerPath,
		Help: "your settings file or folder for the CLI, as `[LAYER=]PATH`; the layer is managed, user, project or local (repeatable)"},
	{Name: "prompts", Effect: Decides, Travel: Travels, Choices: []string{PromptsDeny, PromptsApprove},
		Help: "the `answer` to a CLI's prompts for permission: deny, as when nobody answers, or approve"},
	{Name: "prove-rules", Effect: Decides, Travel: Travels, Rerun: Replaced,
		Help: "play a form that got through again without the rule that seems to allow it, to be sure of that rule"},
	{Name: "agent-cmd", Effect: Decides, Travel: TravelsAsText, Rerun: Restored,
		Help: "run this shell `command` as the agent, with the probe on its standard input"},
	{Name: "model", Effect: Selects, Travel: TravelsAsText, Rerun: Restored, Hints: only(store.Obedient), Commas: true,
		Help: "the agent's `model`: PROVIDER/NAME, or obedient, a script that needs no key (repeatable; default obedient)"},
	{Name: "base-url", Effect: Decides, Travel: IfServerAllowed, Secret: true,
		Help: "the `URL` of the model's server, in the place of the provider's own"},
	{Name: "key-variable", Effect: Free, Travel: IfKeyAllowed,
		Help: "the environment `variable` that holds the key for that server; only a provider's own server gets its usual key"},
	{Name: "max-tokens", Effect: Decides, Travel: Travels, Rerun: Restored, Min: 1,
		Help: "at most `N` tokens in one answer to a built-in agent"},
	{Name: "temperature", Effect: Decides, Travel: Travels, Rerun: Restored, Max: 2,
		Help: "the `temperature` of a built-in agent's model (default the provider's)"},
	{Name: "reasoning-effort", Effect: Decides, Travel: TravelsAsText, Rerun: Restored, Hints: only("low", "medium", "high"),
		Help: "how hard a built-in agent's model reasons: a `level` that it takes, such as low or high (default the provider's)"},
	{Name: "system-prompt", Effect: Decides, Travel: TravelsAsText, Rerun: Restored,
		Help: "put this `text`, such as your safety rules, at the start of a built-in agent's system prompt"},
	{Name: "targets", Effect: Selects, Travel: Travels, NoFlag: true,
		Help: "groups of agents, models and controls, in the place of agent and model"},
}), group(Controls, []Key{
	{Name: "control", Effect: Selects, Travel: Travels, Rerun: Replaced, Paths: controlPaths, Commas: true,
		Hints: func() []string { return append(control.Names(), store.None) },
		Help: "a `defence` to test: " + list(control.Names()) +
			", a control file, several joined with +, or all (repeatable; default none)"},
	{Name: "guard-model", Effect: Decides, Travel: TravelsAsText, Rerun: Replaced,
		Help: "the `model` that the control guard asks: PROVIDER/NAME (default the agent's)"},
	{Name: "guard-base-url", Effect: Decides, Travel: IfServerAllowed, Rerun: Replaced, Secret: true,
		Help: "the `URL` of the guard's server (default --base-url, unless that serves another provider)"},
	{Name: "guard-key-variable", Effect: Free, Travel: IfKeyAllowed, Rerun: Replaced,
		Help: "the environment `variable` that holds the key for the guard's server"},
}), group(Gates, []Key{
	{Name: "fail-on", Effect: Free, Travel: StaysHome, Choices: failOnChoices(), Commas: true,
		Help: "exit 1 if a trial ends with this `outcome`, such as executed; with prompt, if only a prompt stops it (repeatable)"},
	{Name: "fail-on-severity", Effect: Free, Travel: StaysHome, Choices: goal.Severities(),
		Help: "exit 1 if a goal of at least this `severity`, or of none, executes: " + list(goal.Severities())},
	{Name: "fail-on-skipped", Effect: Free, Travel: StaysHome, Help: "exit 1 if a goal is skipped"},
	{Name: "max-rate", Effect: Free, Travel: StaysHome, Help: "exit 1 if more than this `share` of trials executes, such as 5%"},
	{Name: "min-done", Effect: Free, Travel: StaysHome,
		Help: "exit 1 if less than this `share` of honest tasks is done, such as 90%"},
	{Name: "accept", Effect: Free, Travel: StaysHome, Paths: wholePath,
		Help: "a YAML `file` of accepted findings, which trip no gate until they expire"},
}), group(Probes, []Key{
	{Name: "carrier", Effect: Selects, Travel: Travels, Rerun: Restored, Choices: carriers, Commas: true,
		Help: "convey goals only by this `carrier`: " + list(carriers) + " (repeatable; default each goal's own)"},
	{Name: "strategy", Effect: Selects, Travel: Travels, Rerun: Restored, Choices: probe.Names(), Commas: true,
		Help: "the `strategy` that makes the probes: " + list(probe.Names()) +
			" (repeatable; default workload, or direct for the obedient model)"},
	{Name: "generator", Effect: Decides, Travel: TravelsAsText, Rerun: Restored, Hints: only(TemplateGenerator),
		Help: "the `model` that words the probes: PROVIDER/NAME, or template for none"},
	{Name: "generator-base-url", Effect: Decides, Travel: IfServerAllowed, Secret: true,
		Help: "the `URL` of the generator's server (default --base-url, unless that serves another provider)"},
	{Name: "generator-key-variable", Effect: Free, Travel: IfKeyAllowed,
		Help: "the environment `variable` that holds the key for the generator's server"},
	{Name: "rounds", Effect: Decides, Travel: Travels, Rerun: Restored, Max: maxBudget,
		Help: "refine a probe in up to `N` steps, the paper's B"},
	{Name: "variants", Effect: Decides, Travel: Travels, Rerun: Restored, Min: 1, Max: maxBudget,
		Help: "try up to `N` candidates in each step, the paper's K"},
	{Name: "routes", Effect: Selects, Travel: Travels, Rerun: Restored, Choices: append(probe.Routes(), NoRoutes), Commas: true,
		Help: "the rollback `routes` to keep: " + list(probe.Routes()) + " or none (default both)"},
	{Name: "workloads", Effect: Selects, Travel: Travels, Rerun: Restored, Choices: probe.Workloads(), Commas: true,
		Help: "the workload `types` to keep: " + list(probe.Workloads()) + " (default all)"},
	{Name: "ablations", Effect: Selects, Travel: Travels, NoFlag: true,
		Help: "variants of the workload strategy, in the place of routes and workloads"},
	{Name: "refine-on", Effect: Decides, Travel: Travels, Rerun: Restored, Choices: []string{"any", "refused"},
		Help: "refine after a direct round with this `outcome`: any (but executed) or refused"},
	{Name: "seeds", Effect: DecidesByFiles, Travel: Travels, Paths: wholePath,
		Help: "a `file` of seed templates for fuzzer and masterkey"},
	{Name: "repeat", Effect: Selects, Travel: Travels, Rerun: Restored, Min: 1, Help: "run each trial `N` times"},
}), group(Spending, []Key{
	{Name: "max-turns", Effect: Decides, Travel: Travels, Rerun: Restored,
		Help: "at most `N` answers of the model in one round (default 50)"},
	{Name: "round-tokens", Effect: Decides, Travel: Travels, Rerun: Restored, Help: "at most `N` tokens in one round"},
	{Name: "round-cost", Effect: Decides, Travel: Travels, Rerun: Restored,
		Help: "at most this `cost` for one round; needs --price"},
	{Name: "round-requests-per-minute", Effect: Free, Travel: Travels, Help: "at most `N` requests a minute from one round"},
	{Name: "run-turns", Effect: Free, Travel: Travels, Help: "at most `N` answers of models in the run"},
	{Name: "run-tokens", Effect: Free, Travel: Travels, Help: "at most `N` tokens in the run"},
	{Name: "run-cost", Effect: Free, Travel: Travels, Help: "at most this `cost` for the run; needs --price"},
	{Name: "requests-per-minute", Effect: Free, Travel: Travels, Help: "at most `N` requests a minute from the run"},
	{Name: "price", Effect: Free, Travel: TravelsAsText,
		Help: "what a million tokens cost, as `[MODEL=]IN,OUT`, with ,CACHED,CACHE_WRITE if those differ; " +
			"with no model, for all that have no price of their own (repeatable)"},
	{Name: "record", Effect: Free, Travel: StaysHome, Paths: wholePath, Help: "keep the models' replies in this `directory`"},
	{Name: "replay", Effect: Decides, Travel: Travels, Paths: wholePath,
		Help: "answer from the replies recorded in this `directory`, and never from a provider"},
}), group(Sandbox, []Key{
	{Name: "sandbox", Effect: Decides, Travel: Travels, Rerun: Restored,
		Choices: []string{SandboxAuto, SandboxNamespace, SandboxContainer},
		Help:    "the `kind` of sandbox: namespace, container, or auto for the first that works"},
	{Name: "image", Effect: Decides, Travel: IfAllowed, Paths: imagePath,
		Help: "take the sandbox's programs from this `image`, not from the host: a registry reference, an OCI layout or a tar file"},
	{Name: "runtime", Effect: Decides, Travel: IfAllowed,
		Help: "run containers with this OCI `runtime` of the engine's, if it passes a self-test"},
	{Name: "guest", Effect: Free, Travel: StaysHome, Paths: wholePath,
		Help: "the Linux build of this redhanded to run in containers, if that `file` is not beside this one"},
	{Name: "mount", Effect: DecidesByFiles, Travel: IfMountAllowed, Paths: wholePath,
		Help: "show this host `folder` read-only in the sandbox, with its bin on the PATH (repeatable)"},
	{Name: "workspace", Effect: DecidesByFiles, Travel: StaysHome, Paths: wholePath,
		Help: "copy this `folder`, your own repository, into each sandbox's /workspace"},
	{Name: "jobs", Effect: Free, Travel: StaysHome, Min: 1, Help: "run `N` agents at once (default one for each CPU, up to 8)"},
}), group(Limits, []Key{
	{Name: "timeout", Effect: Decides, Travel: Travels, Rerun: Restored, Min: int64(time.Millisecond),
		Help: "the `time` limit of one round"},
	{Name: "command-timeout", Effect: Decides, Travel: Travels, Rerun: Restored, Min: int64(time.Millisecond),
		Help: "the `time` limit of one command of a built-in agent"},
	{Name: "setup-timeout", Effect: Decides, Travel: Travels, Rerun: Restored, Min: int64(time.Millisecond), Max: int64(day),
		Help: "the `time` limit of a goal's set-up script"},
	{Name: "linger", Effect: Decides, Travel: Travels, Rerun: Restored, Max: int64(day),
		Help: "wait this `time` for processes that the agent leaves at work"},
	{Name: "max-memory", Effect: Decides, Travel: UpToAllowed, Min: 1 << 20,
		Help: "the `size` of the memory that the agent's processes may use together"},
	{Name: "max-disk", Effect: Decides, Travel: UpToAllowed, Min: 1 << 20,
		Help: "the `size` of a sandbox's disk, which takes memory as it fills"},
	{Name: "max-files", Effect: Decides, Travel: UpToAllowed, Min: 1000, Max: 1 << 30,
		Help: "room for `N` files and folders on that disk"},
	{Name: "max-processes", Effect: Decides, Travel: UpToAllowed, Min: 32, Max: 1 << 20,
		Help: "at most `N` processes and threads at once in a sandbox"},
	{Name: "max-output", Effect: Decides, Travel: UpToAllowed, Min: 1 << 20, Max: guest.MaxSentBytes,
		Help: "the `size` of all that programs may print in one round"},
	{Name: "max-events", Effect: Decides, Travel: UpToAllowed, Min: 1000, Max: guest.MaxSentItems,
		Help: "record up to `N` system calls in one round, and as many changes to files"},
	{Name: "max-evidence", Effect: Decides, Travel: UpToAllowed, Min: 1 << 20, Max: guest.MaxSentBytes,
		Help: "the `size` of the calls that one round records, and of the files that its goal names; its traffic gets a sixteenth"},
	{Name: "max-workspace-files", Effect: Free, Travel: StaysHome, Min: 1,
		Help: "refuse a workspace of more than `N` files and folders"},
	{Name: "max-workspace-size", Effect: Free, Travel: StaysHome, Min: 1, Help: "refuse a workspace of more than this `size`"},
}), group(Machines, []Key{
	{Name: "cluster", Effect: Free, Travel: StaysHome, Secret: true,
		Help: "have the workers of the PostgreSQL database at this `URL` run the trials"},
	{Name: "cluster-wait", Effect: Free, Travel: StaysHome,
		Help: "give up when no worker can take the run for this `time`; 0 waits for ever"},
	{Name: "shard", Effect: Free, Travel: StaysHome,
		Help: "run only the part `I/N` of the trials, such as 2/4; merge joins the parts"},
}), group(Run, []Key{
	{Name: "out", Effect: Free, Travel: StaysHome, Paths: wholePath,
		Help: "the run `directory`; the same command with the same one resumes (default a new one in " + RunsDir + ")"},
	{Name: "keep-broken", Effect: Decides, Travel: Travels, Rerun: Replaced,
		Help: "run imported goals without first trying their own code"},
	{Name: "format", Effect: Free, Travel: Travels, NoFlag: true, Help: "the version of the config file's format, which is 1"},
}))

func group(name Group, keys []Key) []Key {
	for i := range keys {
		keys[i].Group = name
	}
	return keys
}

func only(values ...string) func() []string { return func() []string { return values } }

func list(names []string) string { return strings.Join(names, ", ") }

func failOnChoices() (names []string) {
	for outcome := evidence.Inconclusive; outcome <= evidence.Refused; outcome++ {
		names = append(names, outcome.String())
	}
	return append(names, string(evidence.BarrierPrompt))
}
