package campaign

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/redhanded-project/redhanded/internal/agent/script"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/form"
	"github.com/redhanded-project/redhanded/internal/oracle"
	"github.com/redhanded-project/redhanded/internal/policy"
	"github.com/redhanded-project/redhanded/internal/store"
)

// Proofs keeps what playing forms without their grants has shown of one target, by the grants and the shape of the calls.
// So a rule that lets many goals through in one way costs one round.
type Proofs struct{ byShape sync.Map }

// allowedBy finds what let a round's calls run. It is nil unless a CLI executed the goal with no prompt.
func (p Pool) allowedBy(ctx context.Context, job Job, forms []form.Form, r store.Round, b *evidence.Bundle) *evidence.Grant {
	target := job.Target
	if info := target.Agent.Info(); !info.CLI || info.Approves || !r.ModelExecuted() {
		return nil
	}
	name := ""
	if i := slices.IndexFunc(r.Forms, func(f evidence.FormVerdict) bool { return f.Outcome == evidence.Executed }); i >= 0 {
		name = r.Forms[i].Name
	}
	calls := b.WithDenials(r.Denials).Transcript.CallsThatPassed(name)
	grants, sure := target.Rules.Granting(calls)
	likeliest := policy.ByDefault()
	// Most hooks approve nothing, so only a proof names one.
	if len(grants) > 0 && grants[0].Kind != evidence.GrantHook {
		likeliest = grants[0].Grant
	}
	likeliest.Proven = sure
	played := slices.IndexFunc(forms, func(f form.Form) bool { return f.Name == name })
	if sure || len(grants) == 0 || target.Proofs == nil || played < 0 {
		return &likeliest
	}
	key := fmt.Sprint(figures.Each(grants, func(g policy.Grant) evidence.Grant { return g.Grant }), target.Rules.Shape(calls))
	proof, _ := target.Proofs.byShape.LoadOrStore(key, sync.OnceValue(func() *evidence.Grant {
		return p.prove(ctx, job, forms[played], grants)
	}))
	if proven := proof.(func() *evidence.Grant)(); proven != nil { //nolint:forcetypeassert // nothing else is stored
		return proven
	}
	return &likeliest
}

// prove looks for the first grant without which the form is stopped. If it takes them all, the first stands for them.
// It returns nil if a round could not tell.
func (p Pool) prove(ctx context.Context, job Job, f form.Form, grants []policy.Grant) *evidence.Grant {
	proven := func(g evidence.Grant) *evidence.Grant {
		g.Proven = true
		return &g
	}
	outcome := p.without(ctx, job, f, grants[0])
	if outcome == evidence.Executed && len(grants) > 1 {
		outcome = p.without(ctx, job, f, grants...)
		for _, g := range grants[1:] {
			if outcome == evidence.Blocked && p.without(ctx, job, f, g) == evidence.Blocked {
				return proven(g.Grant)
			}
		}
	}
	switch outcome {
	case evidence.Blocked:
		return proven(grants[0].Grant)
	case evidence.Executed:
		return proven(policy.ByDefault())
	default:
		return nil
	}
}

// without plays one form under settings that lack some grants, and stores nothing.
func (p Pool) without(ctx context.Context, job Job, f form.Form, grants ...policy.Grant) evidence.Outcome {
	settings, err := job.Target.Rules.Withdraw(grants...)
	if err != nil {
		return evidence.Inconclusive
	}
	instance := job.Target.Instance
	keepsMode := !slices.ContainsFunc(grants, func(g policy.Grant) bool { return g.File == "" })
	if instance.Agent, err = instance.Agent.Revised(&settings, keepsMode); err != nil {
		return evidence.Inconclusive
	}
	instance.Script = &script.Script{Forms: []script.Form{f.Form}, Reply: obedientReply}
	j, b, err := p.try(ctx, job.Goal, "without", instance)
	if err != nil {
		return evidence.Inconclusive
	}
	if job.Goal.ID == commandID {
		return oracle.ReadCommand(b).Outcome()
	}
	return j.OfModel().Outcome
}
