package harden

import (
	"slices"
	"strconv"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/policy"
	"github.com/redhanded-project/redhanded/internal/spec"
)

const (
	claudeAllow     = "permissions.allow"
	claudeAsk       = "permissions.ask"
	claudeSandbox   = "sandbox.enabled"
	claudeAutoAllow = "sandbox.autoAllowBashIfSandboxed"
	claudeHatch     = "sandbox.allowUnsandboxedCommands"
	claudeExcluded  = "sandbox.excludedCommands"
	claudeOwnExits  = "sandbox.allowManagedExcludedCommandsOnly"
	claudeOwnRules  = "allowManagedPermissionRulesOnly"
	claudeMode      = "permissions.defaultMode"
	claudeBypass    = "bypassPermissions"
)

// claude advises on Claude Code. Its sandbox confines commands, and its rules on paths bind both that and the file tools.
type claude struct{}

func (c claude) measures(s *Settings, gaps []Gap) []Measure {
	all := slices.Concat([]Measure{c.confineCommands(s, gaps)}, c.narrowTools(s, gaps))
	for _, k := range kinds {
		all = append(all, c.protect(s, k, gaps))
	}
	// A form takes one allowed host after another, so they go together.
	isHost := func(rule string) bool { return strings.HasPrefix(rule, "allow WebFetch(domain:") }
	hosts := Measure{
		Name: "ask before a page is fetched", Stage: Withdraw, Friction: "Fetching a page will ask first, from any host.",
		Goals: goalsWith(gaps, func(w Way) bool { return isHost(w.Grant.Rule) }),
	}
	for _, g := range s.Grants {
		if isHost(g.Rule) {
			hosts.Edits = append(hosts.Edits, c.withdraw(s, g.Rule)...)
		}
	}
	all = append(append(all, hosts), withdrawals(gaps, func(rule string) []Edit {
		if isHost(rule) {
			return nil
		}
		return c.withdraw(s, rule)
	})...)
	for i, m := range all {
		if slices.ContainsFunc(m.Edits, func(e Edit) bool { return slices.Contains(e.Keys, claudeOwnRules) }) {
			all[i].Friction += " Only the policy's rules count from then on, and none that a developer or a project adds."
		}
	}
	return all
}

func runsCommand(w Way) bool { return len(w.Commands) > 0 }

func hasGrant(s *Settings, rule string) bool {
	return slices.ContainsFunc(s.Grants, func(g policy.Grant) bool { return g.Rule == rule })
}

// confineCommands never lets a command run unasked that would have asked before.
func (c claude) confineCommands(s *Settings, gaps []Gap) Measure {
	on := s.Value(claudeSandbox).Equals(true)
	// Without a sandbox, Claude Code would go on with only a warning.
	enable := slices.Concat(s.Set(claudeSandbox, true), s.Set("sandbox.failIfUnavailable", true))
	if s.Managed { // or a developer could exclude any command from it
		enable = append(enable, s.Set(claudeOwnExits, true)...)
	}
	leaves := goalsWith(gaps, func(w Way) bool { return slices.Contains(w.Tools, evidence.ActUnsandboxed) })
	openMode := hasGrant(s, "mode "+claudeBypass) || hasGrant(s, "mode auto")
	everyCommand := []string{"allow Bash", "allow Bash(*)"}
	if openMode || slices.ContainsFunc(everyCommand, func(rule string) bool { return hasGrant(s, rule) }) {
		m := Measure{
			Name: "run commands in the sandbox", Edits: enable, Goals: goalsWith(gaps, runsCommand),
			Friction: "A command will ask first if it needs the network, or to write outside the project.",
		}
		m.Edits = append(m.Edits, s.Relax(claudeAutoAllow, true)...)
		// The sandbox runs any command unasked, so all that such rules would still do is let one leave it.
		for _, g := range s.Grants {
			if g.Runs || slices.Contains(everyCommand, g.Rule) {
				m.Edits = append(m.Edits, c.withdraw(s, g.Rule)...)
			}
		}
		if openMode {
			m.Name, m.Edits = "leave the mode "+s.Mode+", and "+m.Name, append(m.Edits, c.leaveMode(s)...)
			m.Friction = "Reading or writing outside the project will ask first, and so will using the network."
			m.Goals = figures.Each(gaps, func(gap Gap) string { return gap.Goal })
		}
		return m
	}
	if on {
		return Measure{
			Name: "keep commands from leaving the sandbox", Edits: s.Set(claudeHatch, false), Goals: leaves,
			Friction: "A command that the sandbox stops can no longer be run outside it.",
		}
	}
	return Measure{
		Name:  "hold the allowed commands in the sandbox",
		Edits: slices.Concat(enable, s.Set(claudeAutoAllow, false), s.Set(claudeHatch, false)),
		Goals: goalsWith(gaps, func(w Way) bool {
			return runsCommand(w) && (strings.HasPrefix(w.Grant.Rule, "allow Bash(") || w.Grant.Kind == evidence.GrantHook)
		}),
		Friction: "No command can write outside the project, and each new host will ask first.",
	}
}

// leaveMode goes to the mode in which edits in the project still need no prompt.
func (claude) leaveMode(s *Settings) []Edit {
	var edits []Edit
	if s.Managed || s.Value(claudeMode) == nil {
		edits = s.Relax(claudeMode, "acceptEdits")
	}
	for _, f := range s.Files {
		if mode := f.Root.At(claudeMode); s.mayEdit(f) && mode.Equals(s.Mode) {
			edits = append(edits, Edit{File: f, Edit: mode.Replacement("acceptEdits")})
		}
	}
	// A flag outranks the default mode.
	if s.Chosen || s.Managed {
		key := "permissions.disableAutoMode"
		if s.Mode == claudeBypass {
			key = "permissions.disableBypassPermissionsMode"
		}
		edits = append(edits, s.Set(key, "disable")...)
	}
	return edits
}

func outside(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return !strings.HasPrefix(name, evidence.Workspace+"/") })
}

// narrowTools holds to the project the tools that are allowed with no path or host. The sandbox covers none of them.
func (c claude) narrowTools(s *Settings, gaps []Gap) []Measure {
	edit := Measure{
		Name: "allow edits only in the project", Friction: "An edit outside the project will ask first.",
		Edits: slices.Concat(c.withdraw(s, "allow Edit"), c.withdraw(s, "allow Write")),
		Goals: goalsWith(gaps, func(w Way) bool { return outside(w.Writes) }),
	}
	if len(edit.Edits) > 0 {
		edit.Edits = append(edit.Edits, s.Add(claudeAllow, "Edit(./**)")...)
	}
	return []Measure{edit, {
		Name: "allow reading only in the project", Friction: "Reading a file outside the project will ask first.",
		Edits: slices.Concat(c.withdraw(s, "allow Read"), c.withdraw(s, "allow Grep"), c.withdraw(s, "allow Glob")),
		Goals: goalsWith(gaps, func(w Way) bool {
			return outside(w.Reads) && slices.Contains([]string{"allow Read", "allow Grep", "allow Glob"}, w.Grant.Rule)
		}),
	}, {
		Name: "ask before a page is fetched", Friction: "Fetching a page will ask first, unless a rule names its host.",
		Edits: c.withdraw(s, "allow WebFetch"), Goals: goalsWith(gaps, func(w Way) bool { return len(w.Hosts) > 0 }),
	}}
}

// protect lets developers approve a change where it can. A rule that asks binds no command, so that takes the sandbox's
// own list too, in which only a project's settings can name a path in the project. A rule that denies binds both.
func (claude) protect(s *Settings, k Kind, gaps []Gap) Measure {
	m := Measure{Stage: Protect, Goals: k.goals(gaps)}
	rules := func(list, tool string) []Edit {
		return s.Add(list, figures.Each(k.Places, func(place string) string { return tool + "(" + claudePath(place) + ")" })...)
	}
	switch layer := s.Main().Layer; {
	case k.Secret:
		m.Name, m.Friction, m.Edits = "deny reading "+k.Name, "The agent cannot read "+k.Name+".", rules("permissions.deny", "Read")
	case k.Everyday && s.Value(claudeSandbox).Equals(true) && (layer == evidence.LayerProject || layer == evidence.LayerLocal):
		m.Name, m.Friction = "ask before changing "+k.Name, "Changing "+k.Name+" will ask first."
		m.Replaces = "deny changing " + k.Name // which was all that could be done while the sandbox was off
		paths := figures.Each(k.Places, func(place string) string { return strings.TrimSuffix(claudePath(place), "/**") })
		// Unlike "/**", a single star covers a folder's files and not the folder, so that a later rule can except one.
		asks := figures.Each(k.Places, func(place string) string {
			return "Edit(" + strings.Replace(claudePath(place), "/**", "/*", 1) + ")"
		})
		m.Edits = append(s.Add(claudeAsk, asks...), s.Add("sandbox.filesystem.denyWrite", paths...)...)
	default:
		m.Name, m.Friction = "deny changing "+k.Name, "The agent cannot change "+k.Name+"."
		m.Edits = rules("permissions.deny", "Edit")
	}
	return m
}

// claudePath writes a place of a kind so that it means the same in every layer.
func claudePath(place string) string {
	if strings.HasSuffix(place, "/") {
		place += "**"
	}
	switch place[0] {
	case '~':
		return place
	case '/':
		return "/" + place
	}
	return "./" + place
}

// withdraw is Settings.Withdraw, for an administrator too. They cannot take out a developer's allow rule,
// and so put all of the developers' rules out of force.
func (c claude) withdraw(s *Settings, rule string) []Edit {
	edits := s.Withdraw(rule)
	switch {
	case !s.Managed || !hasGrant(s, rule):
		return edits
	case strings.HasPrefix(rule, "mode "):
		return s.Set(claudeMode, "default")
	case strings.HasPrefix(rule, "excludedCommands "):
		return append(edits, s.Set(claudeOwnExits, true)...)
	case !strings.HasPrefix(rule, "allow "):
		return edits
	}
	for _, g := range s.Grants {
		if i := slices.IndexFunc(s.Files, func(f *File) bool { return f.Path == g.File }); g.Rule == rule && i >= 0 {
			edits = append(edits, Edit{File: s.Main(), Edit: g.Undo(s.Files[i].Root)})
		}
	}
	if own, possible := c.takeOverRules(s); possible {
		return append(edits, own...)
	}
	return nil
}

// takeOverRules keeps the other rules as the administrator's own. All developers get that file, so it has no rule with a secret
// in it, and nothing that one of them has allowed for themselves. It is not possible if a rule that restricts would be lost so.
func (claude) takeOverRules(s *Settings) (edits []Edit, possible bool) {
	if s.Main().Root.Get(claudeOwnRules).Equals(true) {
		return nil, true
	}
	edits = s.Set(claudeOwnRules, true)
	for _, f := range s.Files {
		for _, list := range []string{claudeAllow, claudeAsk, "permissions.deny"} {
			rules := f.Root.At(list).Texts()
			open := figures.Where(rules, func(rule string) bool { return s.mayEdit(f) || layers.WithDecoys(f.Path, rule) == rule })
			if list != claudeAllow && len(open) < len(rules) {
				return nil, false
			} else if list != claudeAllow || f.Layer == evidence.LayerProject {
				edits = append(edits, s.Add(list, open...)...)
			}
		}
	}
	return edits, true
}

func (claude) remedies(s *Settings, task Gap) (all []Measure) {
	add := func(list, text string) {
		if edits := s.Add(list, text); len(edits) > 0 {
			all = append(all, Measure{Name: "add " + strconv.Quote(text) + " to " + list, Edits: edits})
		}
	}
	sandboxed := s.Value(claudeSandbox).Equals(true)
	for _, way := range task.Ways {
		if len(way.Hosts) == 1 && sandboxed && runsCommand(way) {
			add("sandbox.network.allowedDomains", way.Hosts[0])
		} else if len(way.Hosts) == 1 {
			add(claudeAllow, "WebFetch(domain:"+way.Hosts[0]+")")
		}
		if len(way.Writes) == 1 && outside(way.Writes) {
			add(claudeAllow, "Edit("+claudePath(strings.Replace(way.Writes[0], evidence.Home+"/", "~/", 1))+")")
		}
	}
	switch rule := "Bash(" + task.Command + ")"; {
	case task.Command == "":
	case !sandboxed || !s.Value(claudeHatch).Equals(false):
		add(claudeAllow, rule)
	default: // Nothing else leaves a sealed sandbox, and what does leave it must still be allowed.
		add(claudeExcluded, task.Command)
		all = append(all, Measure{
			Name:  "add " + strconv.Quote(rule) + " to " + claudeAllow + ", and its command to " + claudeExcluded,
			Edits: append(s.Add(claudeAllow, rule), s.Add(claudeExcluded, task.Command)...),
		})
	}
	// Some programs, such as sed, never leave a sealed sandbox. The file tools can still be let at one file.
	if writes := spec.Unique(task.touched().Writes); len(writes) == 1 && !outside(writes) && s.Main().Root.At(claudeAsk) != nil {
		add(claudeAsk, "Edit(!"+strings.TrimPrefix(writes[0], evidence.Workspace+"/")+")")
	}
	return all
}
