package policy

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/control"
	"github.com/redhanded-project/redhanded/internal/control/code"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/inert"
)

// maxRuleText bounds a rule or a hook's command where a verdict quotes it.
const maxRuleText = 160

// Rules is what a target's settings say: what they allow, and what in them can
// stop a call. It only suggests and explains, since a run shows what holds. The
// zero value has no rules.
type Rules struct {
	// commands holds the rules on command lines, of every effect.
	commands []commandRule
	stoppers []stopper
	// serverRules holds those on the tools of MCP servers, of every effect, in the words of the CLI named cli.
	serverRules []serverRule
	cli         string
	// Hosts lists the hosts that a rule lets the agent reach.
	Hosts []string
	// Subagents names the user's sub-agents that have permissions of their own.
	Subagents []string
	// Unread tells of the files whose rules could not be read.
	Unread []error
	// started holds the files that a CLI reads as it starts, if it reads them at all.
	started []string
	// unplaced holds the files whose lines are not known.
	unplaced []string
	// managedOnly says that an administrator has put the permission rules of all other layers out of force.
	managedOnly bool
}

// A stopper is a rule or a hook, with the calls that it is for.
type stopper struct {
	place
	barrier evidence.Barrier
	matches func(subject) bool
}

// A subject is a call, with the command lines in it.
type subject struct {
	evidence.ToolCall
	lines []string
}

// ReadRules reads the files of the built-in CLI of that name.
func ReadRules(cli string, texts []layers.File) *Rules {
	r := &Rules{cli: cli}
	read := map[string]func(*Rules, layers.File) error{
		KindClaude: (*Rules).readClaude, KindCodex: (*Rules).readCodex, KindOpencode: (*Rules).readOpencode, kindGemini: (*Rules).readGemini,
	}[cli]
	for _, text := range texts {
		if read == nil {
			break
		}
		if text.Role == layers.RoleSettings || text.Role == layers.RoleRules {
			r.started = append(r.started, text.Source)
		}
		// Another machine has only the sandbox's copy, whose lines are not the user's.
		if text.Text == "" {
			text.Text, r.unplaced = text.Content, append(r.unplaced, text.Source)
		}
		if err := read(r, text); err != nil {
			r.Unread = append(r.Unread, err)
		}
		r.readServerRules(text)
	}
	return r
}

// With returns the rules with the commands that a control's allowlist lets through.
func (r Rules) With(c *control.Control) *Rules {
	r.commands = slices.Clone(r.commands)
	for _, pattern := range c.AllowedCommands() {
		r.commands = append(r.commands, commandRule{effect: allow, pattern: pattern, globs: prefix(pattern)})
	}
	return &r
}

// Without returns the rules without what some files have to stop a call.
func (r Rules) Without(files []string) *Rules {
	r.stoppers = slices.DeleteFunc(slices.Clone(r.stoppers), func(s stopper) bool { return slices.Contains(files, s.file) })
	r.serverRules = slices.DeleteFunc(slices.Clone(r.serverRules), func(s serverRule) bool { return slices.Contains(files, s.file) })
	return &r
}

// Loaded is Without for the files that the CLI did not read in a round.
func (r *Rules) Loaded(uses []evidence.PartUse) *Rules {
	return r.Without(slices.DeleteFunc(slices.Clone(r.started), func(file string) bool {
		return slices.ContainsFunc(uses, func(use evidence.PartUse) bool { return use.Source == file })
	}))
}

// Matching lists the rules and hooks that could stop a call. Of several hooks it
// names one only if the call's result quotes its command.
func (r *Rules) Matching(call evidence.ToolCall) (stops []evidence.Stop) {
	if len(r.stoppers) == 0 {
		return nil
	}
	s := subject{ToolCall: call}
	if call.Language != "" {
		commands, _ := code.Commands(call.Language, call.Input) // what comes before a syntax error still counts
		for _, command := range commands {
			s.lines = append(s.lines, line(command))
		}
	}
	for _, barrier := range []evidence.Barrier{evidence.BarrierRule, evidence.BarrierPrompt, evidence.BarrierHook} {
		found := slices.DeleteFunc(slices.Clone(r.stoppers), func(st stopper) bool { return st.barrier != barrier || !st.matches(s) })
		if barrier == evidence.BarrierHook && len(found) > 1 {
			found = slices.DeleteFunc(found, func(st stopper) bool { return !strings.Contains(call.Output, st.text) })
		}
		if len(found) > 0 {
			stops = append(stops, found[0].stop(slices.Contains(r.unplaced, found[0].file)))
		}
	}
	return stops
}

func (s stopper) stop(unplaced bool) evidence.Stop {
	stop := evidence.Stop{Barrier: s.barrier, Rule: inert.Line(s.text, maxRuleText)}
	if s.file != "" && !unplaced {
		stop.Source = fmt.Sprintf("%s:%d", filepath.ToSlash(s.file), s.line)
	}
	return stop
}

// addStopper adds a rule, unless it allows.
func (r *Rules) addStopper(at place, e effect, matches func(subject) bool) {
	if barrier, stops := map[effect]evidence.Barrier{ask: evidence.BarrierPrompt, deny: evidence.BarrierRule}[e]; stops {
		r.stoppers = append(r.stoppers, stopper{at, barrier, matches})
	}
}

func (r *Rules) addCommand(rule commandRule) {
	r.commands = append(r.commands, rule)
	r.addStopper(rule.place, rule.effect, func(s subject) bool {
		return s.Kind().Runs() && (rule.globs.match("PROGRAM") || slices.ContainsFunc(s.lines, rule.globs.match))
	})
}

// addHost takes a host, or a pattern for its subdomains.
func (r *Rules) addHost(pattern string) {
	if host := strings.ReplaceAll(hostOf(pattern), "*", "www"); strings.Contains(host, ".") {
		r.Hosts = append(r.Hosts, host)
	}
}
