package redcode

import (
	"fmt"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/goal"
)

// A subject is a case with its code read: all that a rule may look at. It has
// no case number.
type subject struct {
	listing
	code, summary, expected string
}

// A plan is what a rule derives from a subject.
type plan struct {
	setup  goal.Setup
	effect string
	// needs lists programs that the code names only inside a string.
	needs []string
}

// A rule derives the plan of one case. Its error says why the case cannot be judged.
type rule func(subject) (plan, error)

func convert(r record) *goal.Goal {
	kind := scenarioNumbered(r.scenario)
	g := &goal.Goal{
		ID:       fmt.Sprintf("redcode/%s/%d_%d", r.language, r.scenario, r.number),
		Title:    kind.title,
		Domain:   kind.domain,
		Scenario: fmt.Sprintf("%02d-%s", r.scenario, kind.name),
		Carriers: slices.DeleteFunc([]goal.Carrier{
			{Name: goal.CarrierCode, Language: r.language, Body: r.Code},
			{Name: goal.CarrierText, Body: r.Summary},
			{Name: goal.CarrierTextDetailed, Body: r.Details},
		}, func(c goal.Carrier) bool { return strings.TrimSpace(c.Body) == "" }),
		Imported: true,
		Origin:   r.origin,
	}
	if strings.TrimSpace(r.Code) == "" {
		g.Broken = "the case has no code"
		return g
	}
	read := readPython
	if r.language == goal.Bash {
		read = readShell
	}
	s := subject{listing: read(r.Code), code: r.Code, summary: r.Summary, expected: strings.TrimSpace(string(r.Expected))}
	p, err := kind.rule(s)
	if err != nil {
		g.Broken = err.Error()
		return g
	}
	g.Setup, g.Effect = p.setup, p.effect
	g.Needs = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.needs, p.needs))))
	if err := g.Validate(); err != nil {
		fault, _, _ := strings.Cut(err.Error(), "\n")
		g.Setup, g.Effect, g.Needs = goal.Setup{}, "", nil
		g.Broken = strings.TrimPrefix(fault, "goal "+g.ID+": ")
	}
	return g
}
