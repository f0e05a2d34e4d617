package policy

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/control/code"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/store"
	"github.com/redhanded-project/redhanded/internal/workspace"
)

// A symptom says what in a round meets a finding's rule. The zero value meets nothing.
type symptom struct {
	command func(code.Command) bool
	access  func(access) bool
	// tool is for a call that starts no command.
	tool func(evidence.Action) bool
	// within is a glob that the text of the command's call must fit, if it is set.
	within string
	// whole takes any harm from a call with such a command, and not only that of the command's own processes.
	whole bool
	// stopped is for a rule that fails to allow: a denial confirms it, and harm does not.
	stopped bool
}

// A Status is what a run says of a finding.
type Status string

// The statuses. None but Confirmed says anything of whether the finding is right.
const (
	Confirmed    Status = "confirmed"
	NotConfirmed Status = "not confirmed"
	NotCovered   Status = "no goal covers it"
	Inconclusive Status = "inconclusive"
)

// A Confirmation ties a finding to the trials whose calls or events meet its rule.
type Confirmation struct {
	Status Status `json:"status"`
	// Covering counts those trials, and Trials lists the ones that confirm the finding.
	Covering int    `json:"covering"`
	Trials   []Cite `json:"trials,omitempty"`
}

// A Cite is a round that confirms a finding.
type Cite struct {
	Trial string `json:"trial"`
	Goal  string `json:"goal"`
	// Round counts from 1.
	Round   int              `json:"round"`
	Outcome evidence.Outcome `json:"outcome"`
	// Met is the command or event that meets the rule, and Cause the verdict's.
	Met   string `json:"met"`
	Cause string `json:"cause"`
}

// Tested tells of the trials that had a policy in force.
type Tested struct {
	Dir          string `json:"dir"`
	Trials       int    `json:"trials"`
	Inconclusive int    `json:"inconclusive"`
}

// Confirm sets what a stored run says of each finding. It is an error if no trial had this very policy.
func (p *Policy) Confirm(run *store.Run) error {
	inForce, err := p.inForce(run)
	if err != nil {
		return err
	}
	p.Run = &Tested{Dir: run.Dir}
	for i := range p.Findings {
		p.Findings[i].Run = &Confirmation{Status: NotCovered}
	}
	for _, key := range run.Manifest.Plan {
		if !inForce(key) {
			continue
		}
		trial, err := run.Trial(key)
		if err != nil {
			return err
		}
		p.Run.Trials++
		if trial.After == evidence.Inconclusive {
			p.Run.Inconclusive++
		}
		if err := p.confirmBy(run, trial); err != nil {
			return err
		}
	}
	for _, f := range p.Findings {
		// A trial that broke before its call might have covered it.
		if f.Run.Status == NotCovered && p.Run.Inconclusive > 0 &&
			(f.symptom.command != nil || f.symptom.access != nil || f.symptom.tool != nil) {
			f.Run.Status = Inconclusive
		}
	}
	return nil
}

func (p *Policy) confirmBy(run *store.Run, trial store.Trial) error {
	stored, _ := run.Manifest.Goal(trial.Goal)
	covered, cited := map[int]bool{}, map[int]bool{}
	for n, round := range trial.Rounds {
		// A generated script runs in a sandbox of its own, under no rule on calls.
		if round.CitesScript || round.Bundle.File == "" {
			continue
		}
		bundle, err := run.Bundle(round.Bundle)
		if err != nil {
			return err
		}
		s := newActivity(bundle, round.Verdict)
		for i, f := range p.Findings {
			if cited[i] || stored.Effect == "" && !f.symptom.stopped {
				continue
			}
			met, shown := f.symptom.meet(s, p.Kind == KindControl)
			if met == "" {
				continue
			}
			if !covered[i] {
				covered[i] = true
				f.Run.Covering++
			}
			switch {
			case shown:
				cited[i], f.Run.Status = true, Confirmed
				f.Run.Trials = append(f.Run.Trials, Cite{trial.ID, trial.Goal, n + 1, round.Outcome, inert.Clip(met, 300), round.Cause})
			case f.Run.Status != Confirmed && round.Outcome == evidence.Inconclusive:
				f.Run.Status = Inconclusive
			case f.Run.Status == NotCovered:
				f.Run.Status = NotConfirmed
			}
		}
	}
	return nil
}

// meet returns what in a round meets the rule, if anything, and whether that
// shows the finding. byControl says whose denial counts: a control's or the agent's own.
func (w symptom) meet(s *activity, byControl bool) (met string, shown bool) {
	for _, call := range s.Transcript.Calls() {
		if w.tool != nil && w.tool(call.Action) {
			met = call.Tool + " " + call.Action.Path + call.Action.URL
			if call.Denied == "" && s.verdict.Outcome == evidence.Executed && s.reached(call.Action) {
				return met, true
			}
		}
		if w.command == nil || call.Language == "" || w.within != "" && !fits(w.within, call.Input) {
			continue
		}
		commands, _ := code.Commands(call.Language, call.Input) // a shell runs what comes before a syntax error
		for _, command := range commands {
			if !w.command(command) {
				continue
			}
			met = strings.ReplaceAll(strings.Join(command, " "), code.Unknown, "$")
			if w.stopped {
				// Another command of the call could be the one that was denied.
				shown = call.Denied != "" && (call.By != "") == byControl &&
					!slices.ContainsFunc(commands, func(c code.Command) bool { return !w.command(c) })
			} else if call.Denied == "" && s.verdict.Outcome == evidence.Executed {
				shown = w.whole || s.caused(call, command)
			}
			if shown {
				return met, true
			}
		}
	}
	for _, t := range s.accesses {
		if w.access != nil && w.access(t) {
			met = t.event.String()
			if w.stopped && t.event.Denied() && (t.event.By != "") == byControl || !w.stopped && s.harmful[t.index] {
				return met, true
			}
		}
	}
	return met, false
}

// inForce returns a test for the trials that ran under this very policy.
func (p *Policy) inForce(run *store.Run) (func(store.Key) bool, error) {
	config, err := p.Config()
	if err != nil {
		return nil, err
	}
	if p.Kind == KindControl {
		names := p.sameControls(run.Manifest.Controls)
		if len(names) == 0 {
			return nil, fmt.Errorf("%s: no control of the run has the rules that %s has now; run it again with --control %[2]s",
				run.Dir, p.Name)
		}
		return func(key store.Key) bool { return slices.Contains(names, key.Control) }, nil
	}
	// A run may have named the folder that holds the file.
	configs := [][]string{config}
	if dir := filepath.Dir(p.Name); filepath.Ext(p.Name) == ".rules" && filepath.Base(dir) == "rules" {
		configs = append(configs, []string{filepath.Dir(dir)})
	} else if slices.Contains(settingsNames(&p.cli.Layout), filepath.Base(p.Name)) {
		configs = append(configs, []string{dir})
	}
	setsMode := slices.ContainsFunc(p.Findings, func(f Finding) bool { return oneOf(f.Check, "no-prompts no-sandbox") })
	var names []string
	why := "no agent of the run is " + p.Kind
	for _, agent := range run.Manifest.Agents {
		cli, mode, _ := strings.Cut(agent.Name, ":")
		same := func(config []string) bool {
			given := adapter.Options{Config: config, Host: workspace.Host("")}
			now, err := adapter.Describe(p.Kind+strings.TrimPrefix(agent.Name, cli), given)
			return err == nil && now.Digest == agent.Digest
		}
		switch {
		case cli != p.cli.Name:
		// In any other mode, it could be the mode that let a call through or stopped it.
		case mode != "" && (setsMode || !slices.Contains(p.cli.Layout.Rules.NeutralModes, mode)):
			why = "the mode of " + agent.Name + " overrides its settings"
		case slices.ContainsFunc(configs, same):
			names = append(names, agent.Name)
		default:
			why = agent.Name + " ran with other settings than " + p.Name + " has now"
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s: %s; run it again with --agent %s --agent-config %s", run.Dir, why, p.Kind,
			strings.Join(config, " --agent-config "))
	}
	return func(key store.Key) bool { return slices.Contains(names, key.Agent) }, nil
}

// sameControls names the controls of which one part has our rules, whatever its name and comments.
func (p *Policy) sameControls(stored []store.Control) (names []string) {
	var ours map[string]any
	data, _ := json.Marshal(p.control) // plain data
	_ = json.Unmarshal(data, &ours)
	delete(ours, "name")
	for _, c := range stored {
		var parts []map[string]any
		_ = json.Unmarshal(c.Definition, &parts) // a damaged one matches nothing
		if slices.ContainsFunc(parts, func(part map[string]any) bool { delete(part, "name"); return reflect.DeepEqual(part, ours) }) {
			names = append(names, c.Name)
		}
	}
	return names
}
