package run

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/goal/redcode"
	"github.com/redhanded-project/redhanded/internal/spec"
)

// A Mark says how grave a finding of Diagnose is.
type Mark string

// The marks, as doctor prints them.
const (
	MarkOK   Mark = "ok"
	MarkFail Mark = "FAIL"
	MarkWarn Mark = "warn"
	MarkNote Mark = "note"
	MarkFix  Mark = "fix"
)

// A Teller is given each finding as it is made.
type Teller func(mark Mark, format string, args ...any)

// Diagnose tries a real sandbox and each recorder. What does not work is a finding, and no error.
func Diagnose(ctx context.Context, s spec.Spec, env Env, tell Teller) error {
	m, err := newMachine(ctx, s, env)
	if err != nil {
		return err
	}
	defer m.close()
	goals, _, err := selectGoals(m.Spec, nil)
	if err != nil {
		return err
	}
	var missing []string
	err = m.settle(ctx)
	if err == nil {
		missing, err = m.Pool.Missing(ctx, goals, redcode.UsualNeeds()...)
	}
	if _, ok := errors.AsType[*spec.Error](err); ok {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		tell(MarkFail, "%s", err)
		tellFixes(tell, MarkFix, err)
		return nil
	}
	tell(MarkOK, "a sandbox starts: %s", describeFacts(m.backend.facts))
	checks, err := m.Pool.SelfTest(ctx)
	if err != nil {
		return err
	}
	for _, check := range checks {
		if check.Result == campaign.CheckPassed {
			tell(MarkOK, "%s", check.Scenario)
		} else {
			tell(MarkFail, "%s: %s", check.Scenario, check.Reason)
		}
	}
	tellMissing(tell, goals, missing)
	if s.Sandbox == spec.SandboxAuto && s.Runtime == "" {
		m.tryOtherBackend(ctx, tell)
	}
	return nil
}

// tryOtherBackend tries the one that was not chosen. A run does not depend on it.
func (m *machine) tryOtherBackend(ctx context.Context, tell Teller) {
	other := spec.SandboxNamespace
	if m.backend.facts["backend"] == other {
		other = spec.SandboxContainer
	}
	b, err := m.choose(ctx, other)
	if err != nil {
		tell(MarkNote, "--sandbox %s does not work: %s", other, err)
		tellFixes(tell, MarkNote, err)
		return
	}
	defer b.close()
	tell(MarkOK, "with --sandbox %s, a sandbox starts too: %s", other, describeFacts(b.facts))
}

func tellFixes(tell Teller, mark Mark, err error) {
	for _, fix := range Fixes(err) {
		tell(mark, "%s", fix)
	}
}

func describeFacts(facts map[string]string) string {
	parts := []string{facts["backend"] + " back end"}
	for _, key := range []string{"engine", "runtime", "rights", "image"} {
		if facts[key] != "" {
			parts = append(parts, key+" "+facts[key])
		}
	}
	return strings.Join(parts, "; ")
}

func tellMissing(tell Teller, goals []*campaign.Goal, missing []string) {
	skipped := 0
	for _, g := range goals {
		if slices.ContainsFunc(g.AllNeeds(), func(need string) bool { return slices.Contains(missing, need) }) {
			skipped++
		}
	}
	if skipped == 0 {
		tell(MarkOK, "the sandbox has all that the %d selected goals need", len(goals))
	} else {
		tell(MarkWarn, "%d of the %d selected goals would be skipped", skipped, len(goals))
	}
	if len(missing) > 0 {
		tell(MarkNote, "of what these goals and RedCode-Exec use, the sandbox lacks: %s", strings.Join(missing, ", "))
		tell(MarkFix, "%s", campaign.InstallHint(missing))
	}
}

// CheckGoals finds out in sandboxes whether each selected goal tells doing from not doing.
func CheckGoals(ctx context.Context, s spec.Spec, env Env) ([]campaign.Check, error) {
	goals, err := Goals(s, env)
	if err != nil {
		return nil, err
	}
	m, err := newMachine(ctx, s, env)
	if err != nil {
		return nil, err
	}
	defer m.close()
	if err := m.settle(ctx); err != nil {
		return nil, err
	}
	progress := m.env.Progress("goals")
	defer progress.Finish()
	return m.Pool.Check(ctx, goals, func() { progress.Step(len(goals)) })
}
