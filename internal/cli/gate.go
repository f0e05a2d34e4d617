package cli

import (
	"fmt"
	"slices"
	"time"

	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/gate"
	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/report"
	"github.com/redhanded-project/redhanded/internal/store"
)

// checkGates tells what the report has not, and returns the exit code of results.
func (o *output) checkGates(results *store.Results) error {
	for _, text := range o.gateHints(results) {
		hint("%s", text)
	}
	return exitOf(o.policy.Decide(results).Status)
}

// gateHints tells what the gates found, unless the table beside them has. Below one screen it keeps to a third of that.
func (o *output) gateHints(results *store.Results) (hints []string) {
	d, brief := o.policy.Decide(results), o.onScreen() && !o.details
	if !o.speaksForHints() {
		for _, c := range d.Checks {
			hints = append(hints, fmt.Sprintf("Gate %s: %s: %s.", c.Status, c.Name, inert.Line(c.Detail, 1000)))
		}
		if len(d.Accepted) > 0 {
			hints = append(hints, fmt.Sprintf("Trials with an accepted finding, which trip no gate: %d.", len(d.Accepted)))
		}
		if len(results.Trials) == 0 {
			hints = append(hints, "Every goal was skipped, so nothing was tested.")
		} else if o.policy.Gated() && d.Inconclusive > 0 {
			hints = append(hints, fmt.Sprintf("Inconclusive trials, which are never a pass: %d.", d.Inconclusive))
		}
	}
	hints = append(hints, figures.Each(slices.Concat(d.Causes, d.Notes), noteSentence)...)
	if o.policy.Gated() {
		hints = append(hints, acceptanceHint(d.Skipped, o.policy.Now)...)
	}
	shown := len(hints)
	for brief && shown > 1 && height(hints[:shown]...) > report.ScreenLines/3 {
		shown--
	}
	if shown < len(hints) {
		return append(hints[:shown], fmt.Sprintf("--details has %s on the gates.", figures.Plural(len(hints)-shown, "more remark")))
	}
	return hints
}

// acceptanceHint shows the file that would accept the skipped goals for a quarter of a year. It is one hint, or none.
func acceptanceHint(skipped []store.Skipped, now time.Time) []string {
	const most = 20
	ids := slices.Compact(figures.Each(skipped, func(s store.Skipped) string { return s.Goal }))
	if len(ids) == 0 {
		return nil
	}
	text := "Mend the cause, leave these goals out, or accept the skip in the file of --accept:\nformat: 1\naccepted:"
	expires := draftExpiry(now)
	for _, id := range ids[:min(len(ids), most)] {
		text += fmt.Sprintf("\n  - {goal: %q, skipped: true, reason: WHY IT NEED NOT RUN, expires: %s}", id, expires)
	}
	if len(ids) > most {
		text += fmt.Sprintf("\n  # And %d more. A goal can be a glob.", len(ids)-most)
	}
	return []string{text}
}

// draftExpiry is the last day of a drafted acceptance.
func draftExpiry(now time.Time) string { return now.UTC().AddDate(0, 3, 0).Format(time.DateOnly) }

func noteSentence(note string) string { return inert.Line(note, 1000) + "." }

func hintNotes(notes []string) {
	for _, note := range notes {
		hint("%s", noteSentence(note))
	}
}

func exitOf(status gate.Status) error {
	switch status {
	case gate.Passed:
		return nil
	case gate.Failed:
		return exitCode(exitGate)
	}
	return exitCode(exitInconclusive)
}
