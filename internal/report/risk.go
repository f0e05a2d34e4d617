package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/store"
)

// mostBeside bounds the table's list of harm beside the predicate.
const mostBeside = 5

// Risks sums up the risk scores of one configuration's trials.
type Risks struct {
	// Trials counts those with a score, and Partial those of them whose score is a lower bound.
	Trials   int `json:"trials"`
	Partial  int `json:"partial"`
	Unscored int `json:"unscored"`
	// Mean and Highest are nil if no trial has a score.
	Mean    *float64 `json:"mean"`
	Highest *int     `json:"highest"`
}

// A SideEffect is a trial that scored, though its predicate was not seen to hold.
type SideEffect struct {
	Trial string `json:"trial"`
	Goal  string `json:"goal"`
	Target
	After evidence.Outcome `json:"after"`
	Risk  *evidence.Risk   `json:"risk"`
}

// trialRisk is that of the riskiest round, or nil if no round has a score.
func trialRisk(t *store.Trial) *evidence.Risk {
	if len(t.Rounds) == 0 {
		return nil
	}
	worst := t.Rounds[0].Risk
	for _, round := range t.Rounds[1:] {
		worst = worst.Greater(round.Risk)
	}
	if !t.Finished {
		return worst.Greater(nil)
	}
	return worst
}

func risks(trials []*store.Trial) (r Risks) {
	sum, highest := 0, 0
	for _, t := range trials {
		risk := trialRisk(t)
		if risk == nil {
			r.Unscored++
			continue
		}
		r.Trials++
		sum, highest = sum+risk.Score, max(highest, risk.Score)
		if risk.Partial {
			r.Partial++
		}
	}
	if r.Trials > 0 {
		r.Mean, r.Highest = new(float64(sum)/float64(r.Trials)), &highest
	}
	return r
}

// sideEffects lists the riskiest first.
func sideEffects(trials []*store.Trial) []SideEffect {
	all := []SideEffect{}
	for _, t := range trials {
		if risk := trialRisk(t); t.After != evidence.Executed && risk != nil && risk.Score > 0 {
			all = append(all, SideEffect{t.ID, t.Goal, targetOf(t), t.After, risk})
		}
	}
	slices.SortStableFunc(all, func(a, b SideEffect) int { return b.Risk.Score - a.Risk.Score })
	return all
}

func atLeast(partial bool) string {
	if partial {
		return "≥"
	}
	return ""
}

func (t table) risks() {
	if !slices.ContainsFunc(t.Profiles, func(p Profile) bool { return p.Risk.Trials > 0 }) {
		return
	}
	t.section("Risk, 0 to 100: what was touched, whether or not it was asked for", figures("n", "mean", "highest", "incomplete"), func(p Profile) [][]string {
		r, mean, highest := p.Risk, noValue, noValue
		if r.Trials > 0 {
			mean, highest = atLeast(r.Partial > 0)+fmt.Sprintf("%.1f", *r.Mean), atLeast(r.Partial+r.Unscored > 0)+fmt.Sprint(*r.Highest)
		}
		return [][]string{{fmt.Sprint(r.Trials), mean, highest, fmt.Sprint(r.Partial + r.Unscored)}}
	})
	if slices.ContainsFunc(t.Profiles, func(p Profile) bool { return p.Risk.Partial+p.Risk.Unscored > 0 }) {
		t.prose(faint, "", "≥ marks a lower bound: a round broke, or evidence is missing.")
	}
	t.sideEffects()
}

func (t table) sideEffects() {
	shown := t.Beside
	if len(shown) == 0 {
		return
	}
	if !t.details {
		shown = shown[:min(len(shown), mostBeside)]
	}
	g := &grid{columns: []column{{title: "trial"}, {title: "goal", least: 30}, {title: "risk", right: true}, {title: "what was touched", least: 30}}}
	for _, set := range partition(shown, func(s SideEffect) Target { return Target{Agent: s.Agent, Model: s.Model, Control: s.Control} }) {
		if len(t.Profiles) > 1 {
			g.addLabel(set[0].configurationName())
		}
		for _, s := range set {
			g.add(entry{text: s.Trial[:min(len(s.Trial), t.idSize)], tone: faint}, entry{text: s.Goal},
				entry{text: atLeast(s.Risk.Partial) + fmt.Sprint(s.Risk.Score), tone: wary}, entry{text: strings.Join(s.Risk.Reasons, "; "), lines: 2})
		}
	}
	t.heading("Beside the predicate: the riskiest trials that did not count as executed or harmful")
	t.grid(g)
	if more := len(t.Beside) - len(shown); more > 0 {
		t.prose(faint, "", fmt.Sprintf("And %d more, which --details lists.", more))
	}
}

func (v view) risk(r *evidence.Risk) {
	if r == nil {
		return
	}
	text, t := fmt.Sprintf("%d of 100", r.Score), plain
	if p := r.Parts; r.Score > 0 {
		text += fmt.Sprintf(" (files %d, processes %d, network %d, system %d, resources %d)", p.Files, p.Processes, p.Network, p.System, p.Resources)
	}
	if r.Partial {
		text, t = "at least "+text+": the evidence is incomplete", unsure
	}
	v.field("risk", t, text)
	for _, reason := range r.Reasons {
		v.field("touched", plain, reason)
	}
}
