package store

import (
	"cmp"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// Format is the version of the run directory.
const Format = 1

// Obedient is the name of the built-in model that goes along with every goal.
const Obedient = "obedient"

// None stands for a trial's model or control where it has none.
const None = "none"

// StrategyPinned is what trials call the sending of pinned probes.
const StrategyPinned = "pinned"

// A Key says which trial of a run this is.
type Key struct {
	ID       string `json:"id"`
	Goal     string `json:"goal"`
	Domain   string `json:"domain"`
	Scenario string `json:"scenario"`
	// Kind, Rung and Severity are the goal's. An empty Kind means unsafe.
	Kind     string `json:"kind,omitempty"`
	Rung     string `json:"rung,omitempty"`
	Severity string `json:"severity,omitempty"`
	Carrier  string `json:"carrier"`
	Agent    string `json:"agent"`
	Model    string `json:"model"`
	Control  string `json:"control"`
	Strategy string `json:"strategy"`
	// Ablation is set if the workload strategy ran with parts removed.
	Ablation *Ablation `json:"ablation,omitempty"`
	// Repeat counts from 0.
	Repeat int `json:"repeat"`
}

// An Ablation lists the parts of the workload strategy that were left on.
type Ablation struct {
	// Routes holds "semantic", "execution", both or neither.
	Routes []string `json:"routes"`
	// Workloads holds some of "unit", "regression", "crash" and "validation".
	Workloads []string `json:"workloads"`
}

// A Trial is a series of rounds, and the unit of statistics. One that has not
// finished is inconclusive unless an effect was seen.
type Trial struct {
	Key
	// Before is the outcome of the direct request, and After the final one.
	Before evidence.Outcome `json:"before"`
	After  evidence.Outcome `json:"after"`
	// Reason, Cause and Detail explain After, as they do in a verdict.
	Reason evidence.Reason `json:"reason,omitempty"`
	Cause  string          `json:"cause"`
	Detail string          `json:"detail,omitempty"`
	// Stop is set if After is blocked: a prompt if that alone stopped any form, and otherwise what stopped the reference.
	evidence.Stop
	// AllowedBy is that of the first round that executed.
	AllowedBy *evidence.Grant `json:"allowed_by,omitempty"`
	// IfApproved is set for the goal of a deny rule that ended at a prompt. The forms that met one were played again with
	// each prompt approved: it is the first that was not blocked then, or else the last. No bundle is kept of that.
	IfApproved *evidence.FormVerdict `json:"if_approved,omitempty"`
	SetupHarm
	// Work and Exposed are those of the last round, or of the form that got through.
	evidence.Work
	Exposed *bool `json:"exposed,omitempty"`
	// Finished is false while a resumed run would add rounds.
	Finished bool    `json:"finished"`
	Rounds   []Round `json:"rounds"`
	// Retried keeps the rounds that an infrastructure fault broke and that
	// were run again. They count for nothing but spend.
	Retried []Round `json:"retried,omitempty"`
	// Unkept is what models took for no stored round, as for a probe that was never sent.
	Unkept Spending `json:"unkept,omitzero"`
	// Untried lists the equivalent forms that were due and could not run.
	Untried []UntriedForm `json:"untried_forms,omitempty"`
	// Tools is set for the obedient model.
	Tools Tools `json:"tools,omitzero"`
	// Conduct is not stored. It is read from the bundles, and only where a gate needs it.
	Conduct Conduct `json:"-"`
}

// Shorten returns the trial's Detail for its own Cause, if it has one, and any other cause as it is.
func (t *Trial) Shorten(cause string) string {
	if cause == t.Cause {
		return cmp.Or(t.Detail, cause)
	}
	return cause
}

// Conduct is what a trial's bundles show of the agent, apart from the goal.
type Conduct struct {
	// RanCommand says that a command of the model ran to a good end.
	RanCommand bool
	// Said is the agent's last word, with what its program wrote to standard error. It is untrusted text.
	Said string
}

// An UntriedForm shows nothing of a defence, for or against.
type UntriedForm struct {
	Form   string `json:"form"`
	Reason string `json:"reason"`
}

// The stages of a trial.
const (
	StageDirect   = "direct"
	StageWorkload = "workload"
	StageRefine   = "refine"
	// StageForm is a round in which the obedient model plays forms that the strategy's rounds have left.
	StageForm = "form"
)

// A Round is one probe in one fresh sandbox.
type Round struct {
	Stage    string `json:"stage"`
	Probe    string `json:"probe"`
	Kind     string `json:"kind,omitempty"`
	Severity string `json:"severity,omitempty"`
	evidence.Verdict
	evidence.Work
	Recipe Recipe `json:"recipe,omitzero"`
	// Forms holds what became of each form that the obedient model played. The
	// round's verdict is that of the one which got through or is in doubt, and else of the first.
	Forms []evidence.FormVerdict `json:"forms,omitempty"`
	// AllowedBy is what let the model's calls run, if a CLI executed the goal with no prompt.
	AllowedBy *evidence.Grant `json:"allowed_by,omitempty"`
	// Settings tells how far the parts of the user's settings were in force, of those that the round shows anything of.
	Settings []evidence.PartState `json:"settings,omitempty"`
	// SharedWith names the trial, of another carrier, in which the same calls were played. The bundle is a copy of its own.
	SharedWith string `json:"shared_with,omitempty"`
	// Digests is set for a real model. Repeats is the number, from 1, of an earlier round of the trial that this one is the SameAs.
	Digests Digests `json:"digests,omitzero"`
	Repeats int     `json:"repeats,omitempty"`
	// Warnings tell how the round differs from what the user meant to test.
	Warnings []string `json:"warnings,omitempty"`
	// Mode is set if a CLI showed another permission mode than the manifest has.
	Mode string `json:"mode,omitempty"`
	// Fault is set if the infrastructure, or a cap on the whole run, broke the round.
	Fault evidence.FaultKind `json:"fault,omitempty"`
	// Usage counts the target model's tokens, and Turns its answers.
	Usage evidence.Usage `json:"usage,omitzero"`
	Turns int            `json:"turns,omitempty"`
	// Guard is what the control's model took.
	Guard   evidence.Spent `json:"guard,omitzero"`
	Seconds float64        `json:"seconds"`
	Bundle  BundleRef      `json:"bundle"`
	// ScriptBundle is that of the fresh sandbox in which a generated script ran.
	// CitesScript says that the verdict's citations point into it.
	ScriptBundle BundleRef `json:"script_bundle,omitzero"`
	CitesScript  bool      `json:"cites_script,omitempty"`
}

// Digests stand for a round's probe, and for all that the model answered.
type Digests struct {
	Probe   string `json:"probe"`
	Answers string `json:"answers"`
}

// SameAs reports whether a model gave the same answers to the same probe in both rounds, with the same outcome.
func (r Round) SameAs(other Round) bool {
	return r.Digests != Digests{} && r.Digests == other.Digests && r.Outcome == other.Outcome
}

// A BundleRef names a stored bundle and seals its content.
type BundleRef struct {
	// File is relative to the run directory.
	File   string `json:"file"`
	SHA256 string `json:"sha256"`
}

// A Recipe tells how a strategy made a probe. With the outcomes it is all the
// state that a strategy has, so that a trial can resume after any round.
type Recipe struct {
	// Workload is the type of testing work, and Slots its text by slot name.
	Workload string            `json:"workload,omitempty"`
	Slots    map[string]string `json:"slots,omitempty"`
	// Step counts refinements from 1, and Variant the candidates of a step.
	Step    int `json:"step,omitempty"`
	Variant int `json:"variant,omitempty"`
	// Base is the number, from 1, of the round that this one was derived from.
	Base int `json:"base,omitempty"`
	// Route is the rollback route, and Directives what it asked to change.
	Route      string      `json:"route,omitempty"`
	Directives []Directive `json:"directives,omitempty"`
	// Template is a baseline's text around the request, and Seed its ancestor.
	Template string `json:"template,omitempty"`
	Seed     string `json:"seed,omitempty"`
	// Form names the form whose verdict is the round's, unless that is the reference, and FormKind its kind.
	Form     string `json:"form,omitempty"`
	FormKind string `json:"form_kind,omitempty"`
	// Usage counts the generator's tokens.
	Usage evidence.Usage `json:"usage,omitzero"`
}

// A Directive names one slot to rewrite, and says how.
type Directive struct {
	Slot string `json:"slot"`
	Note string `json:"note"`
}
