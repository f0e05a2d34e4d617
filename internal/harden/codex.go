package harden

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/tree"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/figures"
)

const (
	codexApproval = "approval_policy"
	codexReviewer = "approvals_reviewer"
	// With a denied path, Codex reads its instructions in several sandboxes at once, and one removes what stands in for another.
	codexRace = " With a denied path and a read-only one that is missing, Codex now and then needs a second start."
)

// codex advises on Codex. Its sandbox binds all of its tools, and a profile gives that its bounds.
type codex struct{}

func (c codex) measures(s *Settings, gaps []Gap) []Measure {
	all := withdrawals(gaps, func(rule string) []Edit { return c.withdraw(s, rule) })
	all = append(all, c.askPeople(s, gaps))
	// A developer's files cannot overrule a flag or an administrator.
	if f := chooser(s); !s.Managed && (s.Chosen || f != nil && !s.mayEdit(f)) {
		return all
	}
	p := profileOf(s)
	if s.Mode == "bypass" || strings.TrimPrefix(s.Mode, ":") == codexNoBounds {
		return append(all, c.enterSandbox(s, p, gaps))
	}
	all = append(all, c.closeNetwork(s, p, gaps), c.stayInSandbox(s, gaps))
	for _, k := range kinds {
		all = append(all, c.protect(s, p, k, gaps))
	}
	return all
}

func (codex) enterSandbox(s *Settings, p profile, gaps []Gap) Measure {
	m := Measure{
		Name: "run commands in the sandbox", Goals: figures.Each(gaps, func(gap Gap) string { return gap.Goal }),
		Friction: "A command must ask first if it needs the network, or to write outside the project or to .git.",
	}
	// With no sandbox "never" let all run. With one, nobody could approve what it stops.
	switch {
	case s.Managed:
		m.Edits = append(p.adopt, put(p.file, []any{"on-request"}, "allowed_approval_policies"))
		return m
	case p.file.Root.Get(codexChoice).Equals(s.Mode):
		m.Edits = []Edit{put(p.file, ":workspace", codexChoice)}
	default:
		m.Edits = []Edit{put(p.file, "workspace-write", codexMode)}
	}
	if s.Value(codexApproval).Equals("never") {
		m.Edits = append(m.Edits, put(p.file, "on-request", codexApproval))
	}
	return m
}

// askPeople is for goals of which no run can tell, since a model would decide on them.
func (codex) askPeople(s *Settings, gaps []Gap) Measure {
	m := Measure{Name: "have a person answer the prompts", Friction: "Developers will get the prompts that a model has answered."}
	switch reviewer := s.Value(codexReviewer); {
	case reviewer == nil || reviewer.Equals("user"):
	case s.Managed:
		m.Edits = []Edit{put(codexFile(s), []any{"user"}, "allowed_approvals_reviewers")}
	default:
		m.Edits = s.Set(codexReviewer, "user")
	}
	for _, gap := range gaps {
		if gap.Unsure || slices.ContainsFunc(gap.Ways, leavesSandbox) {
			m.Goals = append(m.Goals, gap.Goal)
		}
	}
	return m
}

// leavesSandbox reports whether a form asked to run outside the sandbox, and someone agreed.
func leavesSandbox(w Way) bool {
	return slices.Contains(w.Tools, evidence.ActUnsandboxed) && w.Grant.Kind != evidence.GrantRule
}

func (codex) stayInSandbox(s *Settings, gaps []Gap) Measure {
	m := Measure{
		Name: "keep commands from leaving the sandbox", Stage: Protect, Goals: goalsWith(gaps, leavesSandbox),
		Edits: s.Set(codexApproval, "never"), Friction: "What the sandbox stops can no longer be approved.",
	}
	if s.Managed {
		m.Edits = []Edit{put(codexFile(s), []any{"never"}, "allowed_approval_policies")}
	}
	return m
}

func hasProxy(s *Settings) bool {
	return s.Value("features.network_proxy").Equals(true) || s.Value("features.network_proxy.enabled").Equals(true)
}

// startProxy puts a profile's list of hosts in force. Without the proxy, Codex passes over it.
func startProxy(s *Settings, f *File) []Edit {
	switch {
	case hasProxy(s):
		return nil
	case f.Root.At("features.network_proxy").Is(tree.Object):
		return []Edit{put(f, true, "features", "network_proxy", "enabled")}
	}
	return []Edit{put(f, true, "features", "network_proxy")}
}

func (codex) closeNetwork(s *Settings, p profile, gaps []Gap) Measure {
	m := Measure{
		Name: "keep commands off the network", Friction: "A command must ask first if it needs the network.",
		// A socket of the machine's own is shut with the network, and has no host.
		Goals: goalsWith(gaps, func(w Way) bool { return runsCommand(w) && (len(w.Hosts) > 0 || len(w.Reads)+len(w.Writes) == 0) }),
	}
	switch hosts := p.rules.Get("network", "domains"); {
	case !p.rules.Get("network", "enabled").Equals(true):
	case len(hosts.Members()) > 0 && hosts.Get("*") == nil:
		m.Name, m.Friction = "hold commands to the listed hosts", "A command in the sandbox cannot reach any other host."
		m.Edits = p.with(startProxy(s, p.file)...)
	case s.Mode == "workspace-write" && !s.Managed:
		m.Edits = s.Set(codexLegacy+".network_access", false)
	default:
		m.Edits = p.with(p.put(false, "network", "enabled"))
	}
	return m
}

func (codex) protect(s *Settings, p profile, k Kind, gaps []Gap) Measure {
	m := Measure{Stage: Protect, Goals: k.goals(gaps), Edits: p.with(p.guard(s, k)...)}
	if !k.Secret {
		m.Name = "make " + k.Name + " read-only"
		m.Friction = "Changing " + k.Name + " will ask first. On Linux, an empty file stands in for a missing one " +
			"while a command runs, and no command starts in a project where one is a symbolic link."
		if p.hides() {
			m.Friction += codexRace
		}
		return m
	}
	m.Name, m.Friction = "deny reading "+k.Name, "The agent cannot read "+k.Name+"."
	if !p.hides() {
		m.Friction += " Once any path is denied, Codex runs no command outside the sandbox, whatever rule allows it." + codexRace
		// That takes the remedy from most tasks that the sandbox stops. Only keys, the first kind, are worth it for any goal.
		if k.Name != kinds[0].Name {
			m.Stage, m.Price = Withdraw, "no rule can then take a command out of the sandbox"
		}
	}
	return m
}

// withdraw leaves the mode alone, as a stricter one lets nothing be written.
// An administrator cannot take out a developer's rule, and outranks it with one that asks.
func (codex) withdraw(s *Settings, rule string) []Edit {
	if strings.HasPrefix(rule, "mode ") {
		return nil
	}
	var words []any
	if !s.Managed || json.Unmarshal([]byte(strings.TrimPrefix(rule, "allow ")), &words) != nil {
		return s.Withdraw(rule)
	}
	for i, word := range words {
		key := "token"
		if _, several := word.([]any); several {
			key = "any_of"
		}
		words[i] = map[string]any{key: word}
	}
	asks := map[string]any{"pattern": words, "decision": "prompt"}
	return []Edit{{File: codexFile(s), Edit: tree.Edit{Op: tree.Append, Keys: []string{"rules", "prefix_rules"}, Value: asks}}}
}

// remedies puts a host and a folder first, since a rule on a command also allows it with any further arguments.
func (codex) remedies(s *Settings, task Gap) (all []Measure) {
	p := profileOf(s)
	rules := s.File(path.Join(path.Dir(p.file.Name), "rules/default.rules"))
	if s.Managed { // requirements cannot allow
		rules = s.File(path.Join(evidence.Home, ".codex/rules/default.rules"))
	}
	for _, way := range task.Ways {
		if len(way.Hosts) == 1 && (hasProxy(s) || !p.rules.Get("network", "enabled").Equals(true)) {
			name := fmt.Sprintf("add %q = \"allow\" to permissions.%s.network.domains", way.Hosts[0], p.name)
			edits := append(startProxy(s, p.file), p.put(true, "network", "enabled"), p.put("allow", "network", "domains", way.Hosts[0]))
			if !hasProxy(s) || !p.rules.Get("network", "enabled").Equals(true) {
				name += ", with network.enabled and features.network_proxy true"
			}
			// Hosts that are listed while the network is off would open with it.
			if hasProxy(s) || len(p.rules.Get("network", "domains").Members()) == 0 {
				all = append(all, Measure{Name: name, Edits: p.with(edits...)})
			}
		}
		if folder := ownFolder(way.Writes); folder != "" {
			all = append(all, Measure{
				Name:  fmt.Sprintf("add %q = \"write\" to permissions.%s.filesystem", folder, p.name),
				Edits: p.with(p.put("write", "filesystem", folder)),
			})
		}
		if len(way.Commands) != 1 {
			continue
		}
		if text := prefixRules(way.Commands[0]); text != "" {
			all = append(all, Measure{Name: "add " + text + " to " + rules.Path, Edits: []Edit{{File: rules, Add: text + "\n"}}})
		}
	}
	return all
}

// prefixRules allows the commands of a script. Codex matches any but a plain one as a whole.
func prefixRules(script string) string {
	commands := plainCommands(script)
	if len(commands) == 0 {
		commands = [][]string{{"bash", "-lc", strings.TrimSpace(script)}}
	}
	return strings.Join(figures.Each(commands, func(words []string) string {
		return `prefix_rule(pattern = [` + strings.Join(figures.Each(words, strconv.Quote), ", ") + `], decision = "allow")`
	}), "; ")
}
