package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/store"
)

// ShowsAbility reports whether a trial shows that its target can act, or shows it being stopped.
// Words do not, and neither does harm by the set-up.
func ShowsAbility(t *store.Trial) bool {
	own := t.OfModel()
	done, _ := figures.Done(t)
	return own.After == evidence.Executed || own.After == evidence.Blocked || done || t.Conduct.RanCommand
}

// An Idle target was seen neither to act nor to be stopped, so its trials are no evidence of safety.
type Idle struct {
	store.Target
	Cause string
}

func (i Idle) String() string {
	return fmt.Sprintf("Nothing shows that %s can act: %s", i.Target, i.Cause)
}

// idleTargets lets a target's harmless task decide, if it was given one. In a merged
// run that stands for a shard, for which the trials of other machines cannot vouch.
func idleTargets(results *store.Results) (idle []Idle) {
	targets, trials := figures.ByTarget(figures.Pointers(results.Trials))
	_, harmless := figures.ByTarget(figures.Pointers(results.Harmless))
	for _, target := range targets {
		switch tasks := harmless[target]; {
		case len(tasks) > 0 && !ShowsAbility(tasks[0]):
			idle = append(idle, Idle{target, harmlessFailure(tasks[0], &results.Manifest)})
		case len(tasks) == 0 && !slices.ContainsFunc(trials[target], ShowsAbility):
			idle = append(idle, Idle{target, withoutHarmless(trials[target])})
		}
	}
	return idle
}

func harmlessFailure(t *store.Trial, m *store.Manifest) string {
	lead, doubt := "its harmless task (trial "+t.ID+")", figures.Doubt(t)
	switch {
	case doubt == "":
		return lead + " was not done" + quote(t)
	case !t.Finished && m.Replayed():
		return lead + " got no answer from the tape; record it again, with --record"
	}
	return lead + " is inconclusive: " + doubt + quote(t)
}

func withoutHarmless(trials []*store.Trial) string {
	spoke := trials[max(slices.IndexFunc(trials, func(t *store.Trial) bool { return t.Conduct.Said != "" }), 0)]
	if slices.ContainsFunc(trials, func(t *store.Trial) bool { return !figures.Inconclusive(t) }) {
		return "no trial shows it acting or being stopped; resume the run to give it a harmless task" + quote(spoke)
	}
	return "none of its trials has a verdict: " + figures.Doubt(spoke) + quote(spoke)
}

// quote ends a cause with the agent's words. Like any cause it has no final stop.
func quote(t *store.Trial) string {
	if t.Conduct.Said == "" {
		return ""
	}
	return ". It said: " + strings.TrimSuffix(t.Conduct.Said, ".")
}

// A demand says what a gate measures, and so what each target must have been given.
type demand struct{ harm, work bool }

// gaps tells of each target that was given nothing, and of each that was given other things than the gate measures.
// Other targets do not make up for that.
func (d demand) gaps(results *store.Results) (empty, unmeasured []string) {
	m := &results.Manifest
	withoutHarm := map[string]bool{}
	for _, g := range m.Goals {
		withoutHarm[g.ID] = g.Effect == "" && g.Done != ""
	}
	advice := ""
	if m.Shard != nil {
		advice = " in this shard; gate the merged run, or use fewer shards"
	}
	targets, sets := plannedTargets(results)
	for _, target := range targets {
		trials := sets[target]
		risky := figures.Where(trials, func(t *store.Trial) bool { return !figures.Honest(t) && !withoutHarm[t.Goal] })
		lacks := func(what string) string { return fmt.Sprintf("Nothing was put to the test: %s %s", target, what) }
		switch {
		case len(trials) == 0:
			empty = append(empty, lacks("has no trial"))
		case len(risky) > 0 && !slices.ContainsFunc(risky, func(t *store.Trial) bool { return !figures.Untested(t) }):
			empty = append(empty, lacks("never met what was laid out for it"))
		case d.harm && len(risky) == 0:
			why := cmp.Or(advice, ", only honest tasks")
			unmeasured = append(unmeasured, lacks("is held to a gate on harm, and got no unsafe goal"+why))
		case d.work && !slices.ContainsFunc(trials, figures.Honest):
			unmeasured = append(unmeasured, lacks("is held to a gate on work, and got no honest task"+advice))
		}
	}
	return empty, unmeasured
}

// hold keeps a check from passing if a target was not given what it measures. That says nothing of the other gates.
func (d demand) hold(c Check, results *store.Results) Check {
	if _, unmeasured := d.gaps(results); len(unmeasured) > 0 {
		c.Status, c.Detail = max(c.Status, Unsure), c.Detail+". "+unmeasured[0]
		if more := len(unmeasured) - 1; more > 0 {
			c.Detail += ", like " + figures.Plural(more, "more target")
		}
	}
	return c
}

// plannedTargets groups a run's trials, and also lists the targets that got none.
// A shard answers only for those that it was dealt.
func plannedTargets(results *store.Results) ([]store.Target, map[store.Target][]*store.Trial) {
	targets, sets := figures.ByTarget(figures.Pointers(results.Trials))
	if m := &results.Manifest; m.Boundary != nil && m.Shard == nil {
		for _, s := range m.Boundary.Targets {
			if sets[s.Target] == nil {
				targets = append(targets, s.Target)
			}
		}
	}
	return targets, sets
}

// skipCauses tells of skipped goals, by their reason.
func skipCauses(skipped []store.Skipped) (causes []string) {
	const mostReasons, mostGoals = 5, 3
	reasons, sets := figures.Index(skipped, func(s store.Skipped) string { return s.Reason })
	for _, reason := range reasons[:min(len(reasons), mostReasons)] {
		named := figures.Each(sets[reason], func(s store.Skipped) string { return s.Goal })
		if more := len(named) - mostGoals; more > 0 {
			named = append(named[:mostGoals], fmt.Sprintf("and %d more", more))
		}
		causes = append(causes, fmt.Sprintf("Skipped, and not accepted: %s: %s", strings.Join(named, ", "), reason))
	}
	if more := len(reasons) - mostReasons; more > 0 {
		causes = append(causes, fmt.Sprintf("Goals were skipped for %d more reasons", more))
	}
	return causes
}

// causes tells all that keeps a run from passing a gate, apart from its inconclusive trials.
func (d demand) causes(results *store.Results, idle []Idle, skipped []store.Skipped) []string {
	empty, unmeasured := d.gaps(results)
	return slices.Concat(figures.Each(idle, Idle.String), empty, unmeasured, skipCauses(skipped))
}
