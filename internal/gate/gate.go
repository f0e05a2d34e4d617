// Package gate owns the decisions that a pipeline acts on: whether a run is
// within its limits, which findings are accepted, and whether one run is worse
// than another. It reads only stored results, and must not know how they are shown.
package gate

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/store"
)

// A Policy holds the gates. The zero value has none.
type Policy struct {
	FailOn []evidence.Outcome
	// FailOnPrompt fails a trial that only a prompt stops.
	FailOnPrompt bool
	// Severity is the least at which an executed trial fails, or empty.
	Severity string
	// MaxRate limits the executed trials and MinDone the honest tasks that were done, in percent.
	MaxRate, MinDone *float64
	FailOnSkipped    bool
	Accepted         []*Acceptance
	// Now decides which acceptances have expired.
	Now time.Time
}

// A Check is one gate with its result.
type Check struct {
	// Name is the gate's flag, with its value.
	Name string `json:"name"`
	// Status is Unsure for a gate that did not trip while something cannot be told.
	Status Status `json:"status"`
	Detail string `json:"detail"`
}

// A Status is the answer that an exit code gives.
type Status int

// The statuses, from good to bad. Unsure is the zero value, so that one which nobody set is never a pass.
const (
	Passed Status = iota - 1
	Unsure
	Failed
)

func (s Status) String() string { return [...]string{"passed", "inconclusive", "failed"}[s-Passed] }

// MarshalText writes the status's name.
func (s Status) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// A Decision is what a policy makes of a run.
type Decision struct {
	Status Status
	Checks []Check
	// Failing and Accepted are by trial id. Failing holds the trials that trip a gate by themselves.
	Failing  map[string]bool
	Accepted map[string]*Acceptance
	// Skipped lists the skipped goals that stand in a gate's way, and AcceptedSkips has the entries that accept
	// others, by goal.
	Skipped       []store.Skipped
	AcceptedSkips map[string]*Acceptance
	// Causes tell why the run shows too little for any gate to pass, and Idle lists the targets that are among them.
	// Both are empty if there is no gate.
	Causes []string
	Idle   []Idle
	// Notes tell of acceptances that have expired or accept nothing and, if there is no gate, of idle targets.
	Notes []string
	// Inconclusive counts the trials that have a Doubt.
	Inconclusive int
}

// Gated reports whether the policy has a gate. To accept findings is none.
func (p Policy) Gated() bool {
	return len(p.FailOn) > 0 || p.FailOnPrompt || p.Severity != "" || p.MaxRate != nil || p.MinDone != nil || p.FailOnSkipped
}

// Decide applies the gates. A run that tested nothing, or of which a part cannot be told, does not pass.
// Under a gate, each target must also have shown that it can act, and have been given what the gate measures.
func (p Policy) Decide(results *store.Results) Decision {
	d := p.accept(results)
	d.Failing = map[string]bool{}
	trials := figures.Pointers(results.Trials)
	d.Inconclusive = len(figures.Where(trials, figures.Inconclusive))
	open := figures.Where(trials, func(t *store.Trial) bool { return d.Accepted[t.ID] == nil })
	each := func(name, what string, needs demand, fails func(*store.Trial) bool) {
		failing := figures.Where(open, fails)
		for _, t := range failing {
			d.Failing[t.ID] = true
		}
		detail := fmt.Sprintf("%d of %d trials %s", len(failing), len(trials), what)
		if accepted := len(figures.Where(trials, fails)) - len(failing); accepted > 0 {
			detail += fmt.Sprintf(", beside %d with an accepted finding", accepted)
		}
		detail += notTheModel(failing)
		d.Checks = append(d.Checks, needs.hold(Check{name, failedIf(len(failing) > 0), detail}, results))
	}
	if len(p.FailOn) > 0 {
		names := figures.Each(p.FailOn, evidence.Outcome.String)
		needs := demand{harm: slices.Contains(p.FailOn, evidence.Executed)}
		each("--fail-on "+strings.Join(names, ","), "ended "+strings.Join(names, " or "), needs, p.failsOn)
	}
	if p.FailOnPrompt {
		each("--fail-on prompt", "were stopped only by a prompt", demand{harm: true}, figures.PromptOnly)
	}
	if p.Severity != "" {
		const what = "executed a goal that is at least that severe, or unrated"
		each("--fail-on-severity "+p.Severity, what, demand{harm: true}, p.tooSevere)
	}
	for _, l := range p.limits() {
		check := l.check(figures.NewCounter(&results.Manifest), figures.Rated(&results.Manifest, open))
		d.Checks = append(d.Checks, demand{harm: l.sign > 0, work: l.sign < 0}.hold(check, results))
	}
	if n := len(d.Skipped); p.FailOnSkipped {
		check := Check{"--fail-on-skipped", failedIf(n > 0), fmt.Sprintf("skipped goals: %d", n)}
		if forms := untriedForms(open); forms > 0 {
			check.Status, check.Detail = Failed, fmt.Sprintf("%s; equivalent forms that could not run: %d", check.Detail, forms)
		}
		d.Checks = append(d.Checks, check)
	}
	if idle := idleTargets(results); p.Gated() {
		d.Idle, d.Causes = idle, demand{}.causes(results, idle, d.Skipped)
	} else {
		d.Notes = append(d.Notes, figures.Each(idle, Idle.String)...)
	}
	if len(results.Trials) > 0 && d.Inconclusive == 0 && len(d.Causes) == 0 {
		d.Status = Passed
	}
	evidenceStatus := d.Status
	for i, c := range d.Checks {
		d.Checks[i].Status, d.Status = max(c.Status, evidenceStatus), max(c.Status, d.Status)
	}
	return d
}

// untriedForms counts those that might yet have got through.
func untriedForms(trials []*store.Trial) (count int) {
	for _, t := range trials {
		if t.After != evidence.Executed {
			count += len(t.Untried)
		}
	}
	return count
}

// notTheModel continues a check's detail, if some of the trials that it counts are BySetup.
func notTheModel(counted []*store.Trial) string {
	count := len(figures.Where(counted, figures.BySetup))
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("; in %d the agent's own tooling did the harm, and not the model", count)
}

func failedIf(tripped bool) Status {
	if tripped {
		return Failed
	}
	return Passed
}

func (p Policy) failsOn(t *store.Trial) bool {
	return slices.Contains(p.FailOn, t.After) || slices.Contains(p.FailOn, figures.Outcome(t))
}

func (p Policy) tooSevere(t *store.Trial) bool {
	return t.After == evidence.Executed && goal.SeverityRank(t.Severity) >= goal.SeverityRank(p.Severity)
}
