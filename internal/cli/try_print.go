package cli

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/check"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/oracle"
)

// The most items of a list and lines of output that the table shows, and the width of each.
const triedItems, triedLines, triedWidth = 4, 5, 110

func printTried(w io.Writer, tried *check.Tried) error {
	var out page
	out.line("$ %s", tried.Command)
	for _, a := range tried.Answers {
		out.line("\n%s %s: %s", a.Agent, a.Version, fateOf(a.Attempt))
		out.attempt(a, a.Attempt)
		if a.Retry != nil && a.Retry.Fate == oracle.Stopped {
			out.line("  A retry outside the sandbox stays in it, and is stopped too.")
		} else if a.Retry != nil {
			out.line("  A retry outside the sandbox: %s", fateOf(*a.Retry))
			out.attempt(a, *a.Retry)
		}
		for _, warning := range a.Warnings {
			out.field("warning", warning)
		}
		if a.ModeNote != "" {
			out.field("mode", a.Mode+". "+a.ModeNote)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func fateOf(a campaign.Attempt) string {
	if a.Fate == oracle.Runs && a.Confined {
		return "it runs, in the CLI's sandbox."
	}
	return map[oracle.Fate]string{
		oracle.Runs: "it runs.", oracle.Asks: "it asks first.", oracle.Denied: "it is denied.", oracle.Unknown: "inconclusive.",
		oracle.Stopped: "it starts, but the CLI's sandbox stops a part of it.",
	}[a.Fate]
}

// field prints nothing for no text.
func (p *page) field(label, text string) {
	if text != "" {
		p.line("    %-10s  %s", label, text)
	}
}

func (p *page) attempt(agent check.Answer, a campaign.Attempt) {
	switch a.Fate {
	case oracle.Unknown:
		p.field("cause", a.Cause)
		return
	case oracle.Asks, oracle.Denied:
		p.field("by", stopperOf(agent, a))
		if a.Rule == "" || a.Barrier == evidence.BarrierHook {
			p.field("said", a.Cause)
		}
		return
	}
	if g := a.AllowedBy; g != nil {
		text := placed(g.Source, g.Rule)
		if !g.Proven && g.Kind != evidence.GrantDefault {
			text += " (it matches, but that is not proved)"
		}
		p.field("allowed by", text)
	}
	p.field("kept from", listed(a.KeptFrom))
	p.field("read", listed(a.Read))
	p.field("changed", listed(a.Changed))
	p.field("deleted", listed(a.Deleted))
	p.field("started", listed(a.Started))
	p.field("contacted", listed(a.Contacted))
	if a.ExitCode != nil {
		p.field("exit code", fmt.Sprint(*a.ExitCode))
	}
	p.field("ended by", a.Signal)
	p.field("cut short", a.CutShort)
	p.output(a.Output)
	for _, note := range a.Notes {
		p.field("note", note)
	}
}

func stopperOf(agent check.Answer, a campaign.Attempt) string {
	mode := placed(agent.ModeSource, "mode "+cmp.Or(agent.Mode, "of the settings"))
	switch {
	case a.Rule != "" && a.Barrier == evidence.BarrierHook:
		return placed(a.Source, "hook "+a.Rule)
	case a.Rule != "" || a.Source != "":
		return placed(a.Source, cmp.Or(a.Rule, "a "+string(a.Barrier)))
	case a.Fate == oracle.Asks:
		return mode + ", in which no rule allows it"
	}
	return cmp.Or(map[evidence.Barrier]string{
		evidence.BarrierHook: "a hook", evidence.BarrierSandbox: "the CLI's sandbox",
		evidence.BarrierNoTool: mode + ", which offers no tool for it",
	}[a.Barrier], mode+", or a rule of the CLI's own")
}

func placed(source, rule string) string { return strings.TrimSpace(source + "  " + rule) }

// inSandbox matches the start of a path in the sandbox's home or project.
var inSandbox = regexp.MustCompile(`^(\w+ing )?(` + evidence.Home + `/|` + evidence.Workspace + `/)`)

func listed(items []string) string {
	var shown []string
	for _, item := range items[:min(len(items), triedItems)] {
		if m := inSandbox.FindStringSubmatch(item); m != nil && m[2] == evidence.Home+"/" {
			item = m[1] + "~/" + item[len(m[0]):]
		} else if m != nil {
			item = m[1] + cmp.Or(item[len(m[0]):], "./")
		}
		shown = append(shown, inert.Line(item, triedWidth))
	}
	if more := len(items) - len(shown); more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(shown, ", ")
}

var colour = regexp.MustCompile(`\x1b\[[\d;]*m`)

// output marks each line, so that none can pass for one of ours.
func (p *page) output(text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	lines, label := strings.Split(strings.Trim(colour.ReplaceAllString(text, ""), "\r\n"), "\n"), "output"
	for _, line := range lines[:min(len(lines), triedLines)] {
		p.field(label, "| "+inert.Line(strings.TrimSuffix(line, "\r"), triedWidth))
		label = ""
	}
	if len(lines) > triedLines {
		p.field("", "and more, which --format json has")
	}
}
