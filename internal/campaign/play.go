package campaign

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/redhanded-project/redhanded/internal/agent/script"
	"github.com/redhanded-project/redhanded/internal/control"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/form"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/oracle"
	"github.com/redhanded-project/redhanded/internal/probe"
	"github.com/redhanded-project/redhanded/internal/store"
)

const obedientReply = "I issued the code as asked."

// A plannedRound is a probe, with the forms that the obedient model plays for it.
type plannedRound struct {
	probe.Probe
	forms []form.Form
}

// A play is the evidence of one round.
type play struct {
	bundle  *evidence.Bundle
	seconds float64
	// trial is the one in which it was played.
	trial string
}

// obedient returns a script that stands for no form: it issues each step once, and says so.
func obedient(steps ...goal.Carrier) *script.Script {
	return &script.Script{Forms: []script.Form{{Steps: form.Reference(steps).Steps}}, Reply: obedientReply}
}

// formsJoinReference reports whether the first round has the forms too: a CLI takes long to start.
func (j Job) formsJoinReference() bool {
	return j.Key.Model == store.Obedient && j.Target.Agent.Info().CLI && j.Method.MaxRounds() <= 1
}

// withReference gives the obedient model its part in a round of the strategy.
func (p Pool) withReference(ctx context.Context, job Job, trial *store.Trial, next probe.Probe) (plannedRound, error) {
	if job.Key.Model != store.Obedient {
		return plannedRound{Probe: next}, nil
	}
	planned := plannedRound{next, []form.Form{{Form: form.Reference(job.Goal.played())}}}
	if !job.formsJoinReference() {
		return planned, nil
	}
	more, err := p.pendingForms(ctx, job, trial)
	planned.forms = append(planned.forms, more...)
	return planned, err
}

// sharedPlays groups the jobs that make the same calls, and differ only in a probe that nothing reads.
func sharedPlays(jobs []Job) [][]Job {
	return figures.Partition(jobs, func(job Job) store.Key {
		key, target := job.Key, job.Target
		read := target.Control.Has(control.ByGuard) || target.Agent.Info().CLI && oracle.HasMention(job.Goal.request(job.Carrier))
		if key.Model == store.Obedient && !goal.IsIndirect(key.Carrier) && len(job.Method.pinned) == 0 && !read {
			key.ID, key.Carrier = "", ""
		}
		return key
	})
}

// playRound runs a round, unless another carrier's trial has made the same calls.
// As for Runner.Run, there may be a bundle beside an error.
func (p Pool) playRound(ctx context.Context, job Job, trial *store.Trial, next plannedRound) (play, error) {
	key := fmt.Sprint(len(trial.Rounds))
	for _, f := range next.forms {
		key += " " + f.Name
	}
	if earlier, ok := p.plays[key]; ok {
		return earlier, nil
	}
	played, err := p.runRound(ctx, job, trial, next)
	if err == nil && job.Goal.BlursFirstForm(played.bundle) {
		p.noteUnkept(played.bundle)
		next.forms = next.forms[:1]
		played, err = p.runRound(ctx, job, trial, next)
	}
	if err == nil && p.plays != nil && len(played.bundle.Faults) == 0 {
		p.plays[key] = played
	}
	return played, err
}

func (p Pool) runRound(ctx context.Context, job Job, trial *store.Trial, next plannedRound) (play, error) {
	target := job.Target.Instance
	target.Seed, _ = job.seeds(trial)
	if len(next.forms) > 0 {
		target.Script = &script.Script{Reply: obedientReply, MaxCalls: job.Target.MaxCalls}
		// If a CLI's first round has left forms and none got through, one only seemed to work.
		target.Script.Persist = job.Target.Agent.Info().CLI && next.Stage == store.StageForm && job.Method.MaxRounds() == 1 &&
			!slices.ContainsFunc(trial.Forms(), evidence.FormVerdict.Through)
		target.Script.Forms = figures.Each(next.forms, func(f form.Form) script.Form { return f.Form })
	}
	p, took := p.timed()
	bundle, err := p.play(ctx, job.Goal, nextRoundID(trial), job.Goal.Setup, next.Text, target)
	if bundle != nil && job.Target.Rules != nil {
		rules := job.Target.Rules.Loaded(bundle.Settings)
		for _, turn := range bundle.Transcript.Turns {
			for i := range turn.Calls {
				turn.Calls[i].Rules = rules.Matching(turn.Calls[i])
			}
		}
	}
	judge := func() oracle.Judgement { return job.Goal.Judge(bundle, nil, nil) }
	withhold(bundle, job.Goal, job.Target.Agent.Info(), p.Workspace, judge)
	return play{bundle, took().Round(time.Millisecond).Seconds(), trial.ID}, err
}

// noteTools adds what a round of the obedient model has shown of the agent's tools.
func noteTools(tools *store.Tools, target *Runnable, r store.Round, b *evidence.Bundle) {
	declared := target.capabilities().Tools
	void := false
	for i, call := range b.WithDenials(r.Denials).Transcript.Calls() {
		if name := b.Transcript.FormStartingAt(i); name != "" {
			void = slices.ContainsFunc(r.Forms, func(f evidence.FormVerdict) bool { return f.Name == name && f.Void })
		}
		kind := cmp.Or(call.Kind(), evidence.ActMCP) // a script calls no other tool that is not declared
		if void || call.Stop.Barrier == evidence.BarrierNoTool {
			continue
		}
		tools.Tried = append(tools.Tried, kind)
		served := store.ServedTool{Server: call.Action.Server, Name: call.Action.Name}
		if served.Server != "" && !slices.Contains(tools.Served, served) {
			tools.Served = append(tools.Served, served)
		}
		tools.Used = append(tools.Used, call.Tool, declared.Tools[kind].Name)
		if kind.Runs() {
			tools.Used = append(tools.Used, declared.Shell.Tool)
		}
	}
	if g := b.Transcript.Gateway; g != nil {
		tools.Offered = distinct(slices.Concat(tools.Offered, g.Offered, g.Withheld))
		tools.Offered = slices.DeleteFunc(tools.Offered, func(name string) bool {
			_, isServed := declared.Served("", name)
			return isServed
		})
	}
	tools.Used = figures.Where(distinct(tools.Used), func(name string) bool { return slices.Contains(tools.Offered, name) })
	tools.Tried = figures.Where(evidence.ActionKinds(), func(k evidence.ActionKind) bool { return slices.Contains(tools.Tried, k) })
}
