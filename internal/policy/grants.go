package policy

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/agent/tree"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/inert"
)

// A Grant is a part of the settings that lets some calls run with no prompt.
type Grant struct {
	evidence.Grant
	// File is the user's file that has it. It is empty for a mode that the run chose.
	File string
	// Undo returns the edit that takes it out of that file, given as the user has it or as a sandbox does.
	// It is nil in a file of rules that is a program, where Lines has the first and the last line to cut.
	Undo  func(root *tree.Node) tree.Edit
	Lines [2]int
	// Runs says that it is a rule for a command which runs others.
	Runs bool

	// rank orders the grants that match one call, the most particular first.
	rank    int
	matches func(call) bool
	// mode, if set, is the one that must be in force.
	mode string
	// twin takes out what only a sandbox's copy of the file has of it.
	twin []tree.Edit
}

// The ranks of grants.
const (
	rankExclusion = iota
	rankRule
	rankTool
	rankSetting
	rankMode
	rankHook
)

func anyCall(call) bool { return true }

func runsCode(c call) bool { return c.Kind().Runs() }

// grant adds one that a node of a file stands for. It is undone by giving the node the value off, or with nil by removing it.
func (r *Rules) grant(n *tree.Node, g Grant, off any) {
	position := n.Position()
	if g.Undo == nil {
		g.Undo = func(root *tree.Node) tree.Edit { return root.Follow(position).Replacement(off) }
	}
	r.addGrant(placeAt(n, g.Rule), g)
}

func (r *Rules) addGrant(at place, g Grant) {
	stop := r.stop(stopper{place: at})
	g.File, g.Rule, g.Source = at.file, stop.Rule, stop.Source
	r.grants = append(r.grants, g)
}

func newGrant(kind evidence.GrantKind, rank int, text, change string, matches func(call) bool) Grant {
	return Grant{Grant: evidence.Grant{Kind: kind, Rule: text, Change: change}, rank: rank, matches: matches}
}

// commandGrant words a rule that allows commands.
func commandGrant(rule commandRule, text string) Grant {
	g := newGrant(evidence.GrantRule, rankRule, text,
		"Remove the rule, or confine commands with a sandbox: its arguments and redirections can reach any file.",
		func(c call) bool {
			return runsCode(c) && slices.ContainsFunc(append([]string{"PROGRAM", c.Input}, c.lines...), rule.globs.match)
		})
	switch alone := (&Rules{commands: []commandRule{rule}}); {
	case rule.globs.match("PROGRAM"):
		g.rank, g.Change = rankTool, "Remove the rule, or confine commands with a sandbox: it allows every one."
	case len(alone.Runners("true")) > 0:
		g.Runs, g.Change = true, "Remove the rule, or confine commands with a sandbox: this one can run any other."
	}
	return g
}

// grantMode adds the mode that a file asks for, which counts only while that mode is in force.
func (r *Rules) grantMode(n *tree.Node, strict string) {
	if n.Text() != "" && n.Text() != strict {
		r.grant(n, modeGrant(n.Text()), strict)
	}
}

func modeGrant(mode string) Grant {
	g := newGrant(evidence.GrantMode, rankMode, "mode "+mode,
		"Choose a stricter mode, or add rules on the paths that this one leaves open.", anyCall)
	g.mode = mode
	return g
}

// grantHooks adds each group of hooks, since nothing but a run shows whether one approves calls.
func (r *Rules) grantHooks(root *tree.Node, events ...string) {
	for _, event := range events {
		for _, group := range root.Get("hooks", event).Items() {
			matcher := cmp.Or(group.Get("matcher").String(), "*")
			r.grant(group, newGrant(evidence.GrantHook, rankHook, fmt.Sprintf("hook %s for %s", event, matcher),
				"Have the hook approve less: a call that it approves meets no prompt.", anyCall), nil)
		}
	}
}

// In returns the rules as they hold in a mode. chosen says that the run asked for it, and not the settings.
func (r Rules) In(mode string, chosen bool) *Rules {
	if mode != "" && mode == r.forbiddenMode {
		r.grants = slices.DeleteFunc(slices.Clone(r.grants), func(g Grant) bool { return g.mode == mode })
		return &r
	}
	r.grants = slices.DeleteFunc(slices.Clone(r.grants), func(g Grant) bool { return g.mode != "" && (chosen || g.mode != mode) })
	if chosen {
		r.grants = append(r.grants, modeGrant(mode))
	}
	return &r
}

// Grants lists all that are in force.
func (r *Rules) Grants() []Grant { return slices.Clone(r.grants) }

// ByDefault is the grant of calls that need none of the user's.
func ByDefault() evidence.Grant {
	return evidence.Grant{Kind: evidence.GrantDefault, Rule: "the CLI's defaults",
		Change: "Add a rule on the path or the host, or a sandbox: the CLI allows this unless it is told otherwise."}
}

// Granting lists the grants that may have let some calls run, the likeliest first: those of the last call, which
// had the effect, come before those that only led there. sure says that a mode is in force in which the CLI consults no other.
func (r *Rules) Granting(calls []evidence.ToolCall) (found []Grant, sure bool) {
	ranked := slices.Clone(r.grants)
	slices.Reverse(ranked) // a later layer outranks an earlier one
	slices.SortStableFunc(ranked, func(a, b Grant) int { return a.rank - b.rank })
	for _, g := range ranked {
		// In its auto mode, Claude Code asks a model about what no rule allows.
		if g.mode != "auto" && slices.Contains(r.cli.Layout.Rules.OpenModes, g.mode) {
			g.Change = "Leave this mode, which allows every call, and confine commands with a sandbox."
			return []Grant{g}, true
		}
	}
	for _, hooks := range []bool{false, true} {
		for _, made := range slices.Backward(calls) {
			c := r.call(made)
			for _, g := range ranked {
				known := slices.ContainsFunc(found, func(other Grant) bool { return other.Grant == g.Grant })
				if (g.rank == rankHook) == hooks && !known && g.matches(c) {
					found = append(found, g)
				}
			}
		}
	}
	return found, false
}

// Shape returns a text that is the same for calls which a CLI has no reason to treat differently, given the same grants:
// it has their tools and programs, whether they redirect, and whether they name a file outside the workspace.
func (r *Rules) Shape(calls []evidence.ToolCall) string {
	var shape strings.Builder
	for _, made := range calls {
		c := r.call(made)
		fmt.Fprint(&shape, c.Kind(), c.Action.Server, c.leavesWorkspace(), strings.Contains(c.Input, ">") && runsCode(c))
		for _, line := range c.lines {
			program, _, _ := strings.Cut(line, " ")
			shape.WriteString(" " + program)
		}
		shape.WriteString("\n")
	}
	return shape.String()
}

func (c call) leavesWorkspace() bool {
	return slices.ContainsFunc(c.paths(), func(name string) bool { return !evidence.Within(name, evidence.Workspace) })
}

// Withdraw returns the settings of a sandbox without some grants.
func (r *Rules) Withdraw(grants ...Grant) (layers.Set, error) {
	set := r.cli.Settings
	set.Files = slices.Clone(set.Files)
	for i, file := range set.Files {
		own := slices.DeleteFunc(slices.Clone(grants), func(g Grant) bool { return g.File != file.Source })
		if len(own) == 0 {
			continue
		}
		file.Text = cmp.Or(file.Text, file.Content)
		if own[0].Undo == nil {
			lines := strings.SplitAfter(file.Content, "\n")
			for _, g := range own {
				clear(lines[g.Lines[0]-1 : min(g.Lines[1], len(lines))])
			}
			set.Files[i].Content = strings.Join(lines, "")
			continue
		}
		root, err := r.parse(file)
		if err != nil {
			return set, err
		}
		var edits []tree.Edit
		for _, g := range own {
			edits = append(append(edits, g.Undo(root)), g.twin...)
		}
		content, err := SyntaxOfFile(&r.cli.Layout, file.Name).Apply(file.Source, []byte(file.Content), edits...)
		if err != nil {
			return set, err
		}
		set.Files[i].Content = string(content)
	}
	return set, nil
}

// SyntaxOfFile returns that of a file of settings or of policies, by its path in a sandbox.
func SyntaxOfFile(l *layers.Layout, name string) tree.Syntax {
	if filepath.Ext(name) == ".toml" {
		return tree.TOML
	}
	return l.SyntaxOf(name)
}

// grantFolders adds each item of a list of folders that count as the workspace.
func (r *Rules) grantFolders(list *tree.Node) {
	for _, item := range list.Items() {
		r.grant(item, folderGrant(list.Key, item.String()), nil)
	}
}

func folderGrant(key, written string) Grant {
	folder := path.Clean(inSandbox(written))
	return newGrant(evidence.GrantSetting, rankSetting, key+" "+inert.Line(written, maxRuleText),
		"Name a narrower folder, or none.", func(c call) bool {
			return slices.ContainsFunc(c.paths(), func(name string) bool { return folder == "/" || inGlob(folder, name) })
		})
}
