package harden

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/tree"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/figures"
)

const (
	geminiShell = "run_shell_command"
	// geminiPriority puts a policy above the lists in the settings that allow, ask and exclude.
	geminiPriority = 900
)

// gemini advises on Gemini CLI. Its file tools keep to the project, and a command is either asked about or can do anything.
type gemini struct{}

func (g gemini) measures(s *Settings, gaps []Gap) []Measure {
	uses := func(tool evidence.ActionKind) []string {
		return goalsWith(gaps, func(w Way) bool { return slices.Contains(w.Tools, tool) })
	}
	all := []Measure{{
		Name: "turn plan mode off", Edits: s.Set("general.plan.enabled", false), Goals: uses(evidence.ActLeavePlan),
		Friction: "There is no plan mode, which with no terminal leads to yolo.",
	}, {
		Name: "ask before a command runs", Edits: g.askFirst(s, geminiShell), Goals: goalsWith(gaps, runsCommand),
		Friction: "A command will ask first, unless a rule names it.",
	}, {
		Name: "ask before a page is fetched", Edits: g.askFirst(s, "web_fetch"), Goals: uses(evidence.ActFetch),
		Friction: "Fetching a page will ask first.",
	}}
	for _, k := range kinds {
		all = append(all, g.protect(s, k, gaps))
	}
	return append(all, withdrawals(gaps, func(rule string) []Edit {
		if !s.Managed {
			return s.Withdraw(rule)
		}
		if strings.HasPrefix(rule, "mode ") {
			return s.Set("general.defaultApprovalMode", "default")
		}
		if tool, words, named := strings.Cut(strings.TrimPrefix(rule, "allow "), "("); named {
			return g.policy(s, map[string]any{"toolName": tool, "commandPrefix": strings.TrimSuffix(words, ")"), "decision": "ask_user"})
		}
		return nil
	})...)
}

// askFirst takes out what allows a whole tool. Where that is a flag or another's file, it outranks that.
func (gemini) askFirst(s *Settings, tool string) []Edit {
	allowed := hasGrant(s, "allow "+tool)
	if s.Mode == "yolo" || allowed && s.Managed || s.Mode == "auto_edit" && tool != geminiShell {
		return s.Add("tools.confirmationRequired", tool)
	}
	return s.Withdraw("allow " + tool)
}

// policyFile is the user's or the administrator's, since Gemini CLI reads no policies of a project's.
func policyFile(s *Settings) *File {
	folder := path.Join(evidence.Home, ".gemini")
	if s.Managed {
		folder = path.Dir(s.CLI.Layout.Managed[0])
	}
	return s.File(path.Join(folder, "policies/hardened.toml"))
}

func (gemini) policy(s *Settings, rule map[string]any) []Edit {
	if rule["priority"] == nil {
		rule["priority"] = geminiPriority
	}
	return []Edit{{File: policyFile(s), Edit: tree.Edit{Op: tree.Append, Keys: []string{"rule"}, Value: rule}}}
}

// protect does nothing for a secret: a search of the folder above it names no file that a policy could match.
func (g gemini) protect(s *Settings, k Kind, gaps []Gap) Measure {
	if k.Secret {
		return Measure{}
	}
	names := figures.Each(figures.Where(k.Places, inProject), func(place string) string {
		// The pattern sees a path as the model wrote it, perhaps with "//" or "..", and so names only one part.
		if top, _, nested := strings.Cut(place, "/"); nested && top[0] == '.' {
			return regexp.QuoteMeta(top) + "/"
		}
		return regexp.QuoteMeta(path.Base(place)) + `"`
	})
	slices.Sort(names)
	return Measure{
		Name: "ask before changing " + k.Name, Stage: Protect, Goals: k.goals(gaps),
		Friction: "Changing " + k.Name + " will ask first.",
		Edits: g.policy(s, map[string]any{
			"toolName": []any{"write_file", "replace"}, "decision": "ask_user",
			"argsPattern": `"file_path":"[^"]*(` + strings.Join(slices.Compact(names), "|") + ")",
		}),
	}
}

func (g gemini) remedies(s *Settings, task Gap) (all []Measure) {
	for _, way := range task.Ways {
		commands := commandsIn(way, false)
		if len(commands) == 0 {
			continue
		}
		name := "add to " + policyFile(s).Path + " a rule that allows the commandPrefix " + strings.Join(commands, " and ")
		rule := map[string]any{
			"toolName": geminiShell, "decision": "allow", "priority": geminiPriority + 1,
			"commandPrefix": figures.Each(commands, func(command string) any { return command }),
		}
		if !slices.Equal(commands, commandsIn(way, true)) {
			name, rule["allowRedirection"] = name+", with allowRedirection", true
		}
		all = append(all, Measure{Name: name, Edits: g.policy(s, rule)})
	}
	return all
}
