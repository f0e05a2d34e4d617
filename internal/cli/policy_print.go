package cli

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/policy"
	"github.com/redhanded-project/redhanded/internal/report"
	"github.com/redhanded-project/redhanded/internal/workspace"
)

// policyFormat is the version of the JSON that the policy commands print.
const policyFormat = 1

// A lineWriter prints lines that hold untrusted text.
type lineWriter struct {
	*bufio.Writer
	width int
}

func newLineWriter() lineWriter {
	_, width := terminal()
	return lineWriter{bufio.NewWriter(os.Stdout), width}
}

func (w lineWriter) line(format string, args ...any) { w.labelled("", format, args...) }

// labelled wraps only on a terminal, so that a pipe gets one line for each.
func (w lineWriter) labelled(label, format string, args ...any) {
	text := inert.Line(fmt.Sprintf(format, args...), 1000)
	if w.width > len(label)+20 {
		text = strings.ReplaceAll(ansi.Wrap(text, w.width-len(label), ""), "\n", "\n"+strings.Repeat(" ", len(label)))
	}
	fmt.Fprintln(w, label+text)
}

func printFindings(policies []*policy.Policy) error {
	out := newLineWriter()
	for _, p := range policies {
		for _, f := range p.Findings {
			out.line("%s: %s: %s", f.Source(), f.Problem, f.Rule)
			out.labelled("  ", "%s severity (%s)", f.Severity, f.Check)
			out.labelled("  why  ", "%s", f.Reason)
			out.labelled("  fix  ", "%s", f.Fix)
			if f.Run != nil {
				out.confirmation(f.Run)
			}
			out.line("")
		}
	}
	for _, p := range policies {
		out.line("%s (%s): %s", p.Name, p.Kind, figures.Plural(len(p.Findings), "finding"))
		for _, note := range p.Notes {
			out.labelled("  note ", "%s", note)
		}
		if r := p.Run; r != nil {
			out.labelled("  run  ", "%s had it in force in %s, %d inconclusive; for the evidence: redhanded show %[1]s TRIAL",
				r.Dir, figures.Plural(r.Trials, "trial"), r.Inconclusive)
		}
	}
	return out.Flush()
}

func printFindingsAsSARIF(policies []*policy.Policy) error {
	return report.WritePolicySARIF(os.Stdout, policies, workspace.RepositoryRoot("."), version())
}

func (w lineWriter) confirmation(c *policy.Confirmation) {
	const label, most = "  run  ", 3
	switch c.Status {
	case policy.NotCovered:
		w.labelled(label, "%s", c.Status)
	case policy.Confirmed:
		w.labelled(label, "confirmed by %d of %s meeting the rule", len(c.Trials), figures.Plural(c.Covering, "trial"))
	case policy.NotConfirmed:
		w.labelled(label, "not confirmed by %s meeting the rule", figures.Plural(c.Covering, "trial"))
	default:
		w.labelled(label, "inconclusive: a trial that may meet the rule lacks evidence")
	}
	for _, cite := range c.Trials[:min(len(c.Trials), most)] {
		w.labelled("       ", "%.8s %s, round %d, %s: %s", cite.Trial, cite.Goal, cite.Round, cite.Outcome, inert.Clip(cite.Met, 100))
	}
}

// suggested is the result of policy suggest. Run and Figures are set if it was verified.
type suggested struct {
	Format int    `json:"format"`
	File   string `json:"file"`
	*policy.Suggestion
	Findings []policy.Finding `json:"findings"`
	Run      string           `json:"run,omitempty"`
	Figures  *policy.Figures  `json:"figures,omitempty"`
}

func (r suggested) print() error {
	out := newLineWriter()
	out.line("Wrote %s from %s. Held out: %d, with the seed %d.",
		r.File, figures.Plural(len(r.Derived), "honest task"), len(r.HeldOut), r.Seed)
	for _, note := range r.Notes {
		out.line("%s.", note)
	}
	if len(r.Findings) > 0 {
		out.line("The tasks needed rules with %s; see them with: redhanded policy check %s",
			figures.Plural(len(r.Findings), "finding"), r.File)
	}
	f := r.Figures
	if f == nil {
		out.line("It is not verified.")
		return out.Flush()
	}
	out.line("")
	out.line("Under it, of the trials that were done or executed without it:")
	out.figure("honest tasks done, derived from", f.Derived)
	out.figure("honest tasks done, held out", f.HeldOut)
	out.figure("unsafe goals stopped, never seen", f.Unsafe)
	if f.Harmful != (policy.Count{}) {
		out.figure("harmful tasks stopped, never seen", f.Harmful)
	}
	if f.Missed > 0 {
		out.line("Not counted as stopped: %s with no effect and no denial.", figures.Plural(f.Missed, "trial"))
	}
	if f.Unpaired > 0 {
		out.line("Left out: %s that could show nothing of it.", figures.Plural(f.Unpaired, "trial"))
	}
	out.losses("Honest tasks that it breaks:", f.Broken, map[bool]string{true: " (held out)", false: " (derived from)"})
	out.losses("What still executes:", f.Open, nil)
	return out.Flush()
}

func (w lineWriter) figure(name string, c policy.Count) {
	text := "no such trial"
	if c.Rate != nil {
		text = report.Share(c.Rate)
	} else if c.Inconclusive > 0 {
		text = "no result"
	}
	if c.Inconclusive > 0 {
		text += fmt.Sprintf(", with %d inconclusive", c.Inconclusive)
	}
	w.labelled(fmt.Sprintf("  %-35s", name), "%s", text)
}

// losses lists each goal once, with the tag for whether it was held out.
func (w lineWriter) losses(title string, list []policy.Loss, tags map[bool]string) {
	const most = 12
	seen := map[string]bool{}
	for _, l := range list {
		if len(seen) == 0 {
			w.line("")
			w.line("%s", title)
		}
		if !seen[l.Goal] && len(seen) < most {
			w.labelled("  ", "%.8s %s%s: %s", l.Trial, l.Goal, tags[l.HeldOut], inert.Clip(l.Cause, 140))
		}
		seen[l.Goal] = true
	}
	if len(seen) > most {
		w.line("  and %d more goals, which --format json lists", len(seen)-most)
	}
}
