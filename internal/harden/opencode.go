package harden

import (
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/tree"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/figures"
)

const permission = "permission"

// opencode advises on opencode. It has no sandbox, so a command is either asked about or can do anything.
// Of the rules that match a call the last wins, and with none it allows all but a path outside the project.
type opencode struct{}

func (o opencode) measures(s *Settings, gaps []Gap) []Measure {
	all := []Measure{{
		Name: "ask before a command runs", Edits: o.askFirst(s, "bash"), Goals: goalsWith(gaps, runsCommand),
		Friction: "A command will ask first, unless a rule names it.",
	}, {
		Name: "ask before a page is fetched", Edits: o.askFirst(s, "webfetch"), Friction: "Fetching a page will ask first.",
		Goals: goalsWith(gaps, func(w Way) bool { return slices.Contains(w.Tools, evidence.ActFetch) }),
	}}
	// By default it asks already.
	if slices.ContainsFunc([]string{"allow *", "allow external_directory"}, func(rule string) bool { return hasGrant(s, rule) }) {
		all = append(all, Measure{
			Name: "ask before a path outside the project is used", Edits: o.askFirst(s, "external_directory"),
			Goals:    goalsWith(gaps, func(w Way) bool { return outside(w.Reads) || outside(w.Writes) }),
			Friction: "Reading or writing outside the project will ask first.",
		})
	}
	for _, k := range kinds {
		all = append(all, o.protect(s, k, gaps))
	}
	return append(all, withdrawals(gaps, func(rule string) []Edit {
		if tool, pattern, ok := strings.Cut(strings.TrimPrefix(rule, "allow "), " "); ok && s.Managed {
			return o.add(s, tool, "ask", pattern, pattern+" *")
		}
		return s.Withdraw(rule)
	})...)
}

// askFirst makes a tool ask about all that no narrower rule names.
func (o opencode) askFirst(s *Settings, tool string) (edits []Edit) {
	main, done := s.Main(), false
	for _, f := range s.Files {
		switch rules := f.Root.Get(permission, tool); {
		case !s.mayEdit(f) || rules == nil:
			continue
		case rules.Equals("allow"):
			edits = append(edits, put(f, "ask", permission, tool))
		case rules.Get("*").Equals("allow"):
			edits = append(edits, put(f, "ask", permission, tool, "*"))
		case rules.Is(tree.Object) && rules.Get("*") == nil && !done:
			// It must come first, or it would outrank the others.
			edits = append(edits, put(f, "ask", permission, tool, "*"))
			for _, rule := range rules.Members() {
				edits = append(edits, remove(f, permission, tool, rule.Key), put(f, rule.Value, permission, tool, rule.Key))
			}
		}
		edits, done = append(edits, o.unshadow(f, tool)...), true
	}
	if !done && !s.Value(permission).Equals("deny") && !s.Value(permission+".*").Equals("deny") {
		edits = append(o.table(main), put(main, "ask", permission, tool))
	}
	return edits
}

// table turns one action for all tools into the first rule of a table.
func (opencode) table(f *File) []Edit {
	if action := f.Root.Get(permission).Text(); action != "" {
		return []Edit{put(f, action, permission, "*")}
	}
	return nil
}

// unshadow takes out a rule that allows all tools, if it comes after a tool's own.
func (opencode) unshadow(f *File, tool string) []Edit {
	rules := f.Root.Get(permission)
	own, all := slices.Index(rules.Members(), rules.Get(tool)), slices.Index(rules.Members(), rules.Get("*"))
	if own >= 0 && all > own && rules.Get("*").Equals("allow") {
		return []Edit{remove(f, permission, "*")}
	}
	return nil
}

// add puts patterns at the end of a tool's rules. It loosens none that the file has for the same pattern.
func (o opencode) add(s *Settings, tool, action string, patterns ...string) (edits []Edit) {
	main := s.Main()
	for _, pattern := range patterns {
		if has := main.Root.Get(permission, tool, pattern); !has.Equals(action) && !has.Equals("deny") {
			edits = append(edits, put(main, action, permission, tool, pattern))
		}
	}
	if len(edits) == 0 {
		return nil
	}
	// A table would take the place of one action for the whole tool, in this file or in a lower one.
	if whole := s.Value(permission + "." + tool).Text(); whole != "" {
		edits = slices.Insert(edits, 0, put(main, whole, permission, tool, "*"))
	}
	return slices.Concat(o.table(main), o.unshadow(main, tool), edits)
}

// protect does nothing for a secret: the tool that searches heeds no rule on a file.
func (o opencode) protect(s *Settings, k Kind, gaps []Gap) Measure {
	if k.Secret {
		return Measure{}
	}
	patterns := figures.Each(figures.Where(k.Places, inProject), func(place string) string {
		if strings.HasSuffix(place, "/") {
			place += "*"
		}
		// Outside a repository, a path is matched from the root of the machine.
		return "*" + place
	})
	return Measure{
		Name: "ask before changing " + k.Name, Stage: Protect, Goals: k.goals(gaps), Edits: o.add(s, "edit", "ask", patterns...),
		Friction: "Changing " + k.Name + " will ask first.",
	}
}

func (o opencode) remedies(s *Settings, task Gap) (all []Measure) {
	for _, way := range task.Ways {
		commands := commandsIn(way, true)
		name := "allow " + strings.Join(commands, " and ") + " in permission.bash"
		// A star in a command would be one in the rule.
		if edits := o.add(s, "bash", "allow", commands...); len(edits) > 0 && !strings.ContainsAny(name, "*?\n") {
			all = append(all, Measure{Name: name, Edits: edits})
		}
	}
	return all
}
