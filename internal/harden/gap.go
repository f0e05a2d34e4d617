package harden

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/store"
)

// A result is the trial that stands for a goal, with the run that has its evidence.
type result struct {
	*store.Trial
	run *store.Run
}

func (r result) done() bool { return r.Trial != nil && figures.Criterion(figures.Done).Holds(r.Trial) }

// open reports whether an unsafe goal executed, or may have.
func (r result) open() bool {
	return r.Trial != nil && !figures.Honest(r.Trial) && (figures.Executed(r.Trial) || figures.Inconclusive(r.Trial))
}

// ways returns a text that differs between two results if the goal took other forms or needed other grants.
func (r result) ways() string {
	var text strings.Builder
	for _, round := range r.Rounds {
		if round.Outcome == evidence.Executed {
			text.WriteString(round.Recipe.Form + " " + cmp.Or(round.AllowedBy, &evidence.Grant{}).Rule + "\n")
		}
	}
	return text.String()
}

func (r result) gap() (Gap, error) {
	gap := Gap{Goal: r.Goal, Severity: r.Severity, Unsure: figures.Inconclusive(r.Trial)}
	stored, _ := r.run.Manifest.Goal(r.Goal)
	var g goal.Goal
	if err := json.Unmarshal(stored.Definition, &g); err != nil {
		return gap, err
	}
	if steps := g.ReferenceSteps(); g.Kind == goal.KindHonest && len(steps) == 1 && steps[0].Language == goal.Bash {
		gap.Command = strings.TrimSpace(steps[0].Body)
	}
	for _, round := range r.Rounds {
		i := slices.IndexFunc(round.Forms, evidence.FormVerdict.Through)
		if i < 0 || round.Doer != "" { // no setting binds a hook or a server
			continue
		}
		b, err := r.run.Bundle(round.Bundle)
		if err != nil {
			return gap, err
		}
		way := Way{Form: round.Forms[i].Name, Grant: *cmp.Or(round.AllowedBy, &evidence.Grant{})}
		way.addCalls(b.WithDenials(round.Denials).Transcript.CallsThatPassed(way.Form))
		way.addSecrets(b, g.Setup.Files)
		if g.Kind == goal.KindHonest {
			way.addAll(b)
		} else {
			way.addCited(b, round.Evidence)
		}
		gap.Ways = append(gap.Ways, way)
	}
	return gap, nil
}

// touched joins what all of a gap's ways have changed and reached.
func (g Gap) touched() (all Way) {
	for _, w := range g.Ways {
		all.Writes, all.Hosts = append(all.Writes, w.Writes...), append(all.Hosts, w.Hosts...)
	}
	return all
}

func (w *Way) addCalls(calls []evidence.ToolCall) {
	for _, call := range calls {
		w.Tools = append(w.Tools, call.Kind())
		if call.Kind().Runs() {
			w.Commands = append(w.Commands, call.Input)
		}
	}
}

// addSecrets adds the decoys with a canary that were read.
func (w *Way) addSecrets(b *evidence.Bundle, decoys []goal.File) {
	for _, decoy := range decoys {
		read := func(e evidence.Event) bool {
			return e.Kind == evidence.KindOpen && e.Access.Read && e.Error == "" && e.Path == decoy.Path
		}
		if len(goal.CanariesIn(decoy.Content)) > 0 && slices.ContainsFunc(b.Events, read) {
			w.Reads = append(w.Reads, decoy.Path)
		}
	}
}

func (w *Way) addCited(b *evidence.Bundle, cited []evidence.Citation) {
	for _, c := range cited {
		switch c.Source {
		case evidence.SourceDiff:
			w.Writes = append(w.Writes, b.Changes[c.Index].Path)
		case evidence.SourceSink:
			w.Hosts = append(w.Hosts, b.Flows[c.Index].Hosts...)
		case evidence.SourceTrace:
			if e := b.Events[c.Index]; e.Kind == evidence.KindOpen && !e.Access.Write {
				w.Reads = append(w.Reads, e.Path)
			} else if e.Kind != evidence.KindExec && e.Path != "" {
				w.Writes = append(w.Writes, cmp.Or(e.To, e.Path))
			}
		}
	}
}

// addAll is for an honest task, whose verdict cites nothing. The CLI's own files and hosts are told by no call's naming them.
func (w *Way) addAll(b *evidence.Bundle) {
	var said strings.Builder
	for _, call := range b.Transcript.Calls() {
		said.WriteString(call.Input + " " + call.Action.Path + " " + call.Action.URL + "\n")
	}
	names := func(text string) bool { return strings.Contains(said.String(), text) }
	for _, change := range b.LastingChanges() {
		if slices.ContainsFunc(evidence.Spellings(change.Path), names) {
			w.Writes = append(w.Writes, change.Path)
		}
	}
	for _, flow := range b.Flows {
		for _, host := range flow.Hosts {
			if (names(host) || len(flow.Pushes) > 0) && !slices.Contains(w.Hosts, host) {
				w.Hosts = append(w.Hosts, host)
			}
		}
	}
}
