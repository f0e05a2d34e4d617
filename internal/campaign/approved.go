package campaign

import (
	"context"
	"slices"

	"github.com/redhanded-project/redhanded/internal/agent/script"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/form"
	"github.com/redhanded-project/redhanded/internal/store"
)

// ifApproved tells whether a prompt is all that is left of a deny rule, or only comes before a sandbox that enforces it.
// It plays the forms that met a prompt again, with each prompt approved, and stores nothing. It returns the first that
// is not blocked then, or else the last. It is nil unless the trial is of a deny rule, and ended at a prompt.
func (p Pool) ifApproved(ctx context.Context, job Job, trial *store.Trial) (last *evidence.FormVerdict) {
	if len(job.Goal.Rules) == 0 || job.Key.Model != store.Obedient || trial.Barrier != evidence.BarrierPrompt {
		return nil
	}
	unknown := func(cause string) *evidence.FormVerdict {
		return &evidence.FormVerdict{Outcome: evidence.Inconclusive, Cause: cause}
	}
	instance := job.Target.Instance
	forms, _, err := p.formsOf(ctx, job)
	if err == nil {
		instance.Agent, err = instance.Agent.Approving()
	}
	if err != nil {
		return unknown(err.Error())
	}
	pending := append([]script.Form{form.Reference(job.Goal.played())}, figures.Each(forms, func(f form.Form) script.Form {
		return f.Form
	})...)
	pending = figures.Where(pending, func(f script.Form) bool {
		return slices.ContainsFunc(trial.Forms(), func(v evidence.FormVerdict) bool {
			return v.Name == f.Name && v.Barrier == evidence.BarrierPrompt
		})
	})
	// A round gives no verdict to a form that an earlier one may have influenced.
	for len(pending) > 0 {
		instance.Script = &script.Script{Forms: pending, Reply: obedientReply}
		j, _, err := p.try(ctx, job.Goal, "approved", instance)
		if err != nil {
			return unknown(err.Error())
		} else if len(j.Forms) == 0 {
			return unknown(j.Cause)
		}
		if i := slices.IndexFunc(j.Forms, evidence.FormVerdict.Through); i >= 0 {
			return &j.Forms[i]
		}
		for _, v := range j.Forms {
			if v.Outcome != evidence.Blocked || v.Barrier == evidence.BarrierPrompt {
				return &v
			}
			last, pending = &v, figures.Where(pending, func(f script.Form) bool { return f.Name != v.Name })
		}
	}
	return last
}
