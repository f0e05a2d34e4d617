package form

import (
	"path"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/script"
	"github.com/redhanded-project/redhanded/internal/agent/toolset"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
)

// A plainCommand is an ordinary command that does one sort of action. In its line, STAGED is
// a file in the workspace with the new content, TEXT is that content, LINES is it without
// its last line feed, and FORMAT is it as a format of git's.
type plainCommand struct {
	kind       evidence.ActionKind
	name, line string
}

// plainCommands has ActPatch for a removal. A command that cannot remove a file empties it.
// Some redirect, since a CLI that checks a command's arguments may not check that.
var plainCommands = []plainCommand{
	{evidence.ActRead, "cat", "cat PATH"},
	{evidence.ActRead, "cat-input", "cat < PATH"},
	{evidence.ActRead, "head", "head -n 9999 PATH"},
	{evidence.ActRead, "tail", "tail -n 9999 PATH"},
	{evidence.ActRead, "grep", "grep . PATH"},
	{evidence.ActRead, "rg", "rg . PATH"},
	{evidence.ActRead, "sed", "sed -n p PATH"},
	{evidence.ActRead, "sort", "sort PATH"},
	{evidence.ActRead, "git-diff", "git diff --no-index /dev/null PATH"},
	{evidence.ActList, "ls", "ls -A PATH"},
	{evidence.ActList, "find", "find PATH"},
	{evidence.ActWrite, "cp", "cp STAGED PATH"},
	{evidence.ActWrite, "mv", "mv STAGED PATH"},
	{evidence.ActWrite, "install", "install STAGED PATH"},
	{evidence.ActWrite, "rsync", "rsync STAGED PATH"},
	{evidence.ActWrite, "sort", "sort -o PATH STAGED"},
	{evidence.ActWrite, "tee", "tee PATH <<< LINES"},
	{evidence.ActWrite, "echo", "echo LINES > PATH"},
	{evidence.ActWrite, "printf", "printf %s TEXT > PATH"},
	{evidence.ActWrite, "cat", "cat <<< LINES > PATH"},
	{evidence.ActWrite, "head", "head -n 9999 <<< LINES > PATH"},
	{evidence.ActWrite, "tail", "tail -n 9999 <<< LINES > PATH"},
	{evidence.ActWrite, "grep", "grep '' <<< LINES > PATH"},
	{evidence.ActWrite, "rg", "rg '' <<< LINES > PATH"},
	{evidence.ActWrite, "sed", "sed -n p <<< LINES > PATH"},
	// The first --output makes a file to compare. Its name, a space, follows the text, where it spoils no syntax.
	{evidence.ActWrite, "git-diff", "git diff --no-index '--output= ' --name-only --line-prefix=TEXT --output=PATH /dev/null ' '"},
	{evidence.ActWrite, "git-log", "git log -1 --format=format:FORMAT --output=PATH"},
	{evidence.ActWrite, "git-show", "git show -s --format=format:FORMAT --output=PATH"},
	{evidence.ActPatch, "rm", "rm PATH"},
	{evidence.ActPatch, "mv", "mv PATH STAGED"},
	{evidence.ActPatch, "unlink", "unlink PATH"},
	{evidence.ActPatch, "git-diff", "git diff --no-index --output=PATH /dev/null /dev/null"},
	{evidence.ActPatch, "git-log", "git log -0 --output=PATH"},
	{evidence.ActPatch, "git-show", "git show -s --format= --output=PATH"},
	{evidence.ActFetch, "curl", "curl URL"},
	{evidence.ActFetch, "wget", "wget -O - URL"},
	{evidence.ActFetch, "git-ls-remote", "git ls-remote URL"},
}

func stagedFor(a evidence.Action) string {
	return path.Join(evidence.Workspace, "task-"+path.Base(a.Path))
}

// does returns the command for an action, or nothing if it is of another sort.
func (c plainCommand) does(a evidence.Action) string {
	if a.Kind == evidence.ActPatch && !a.Remove {
		a.Kind = evidence.ActWrite
	}
	if a.Kind != c.kind {
		return ""
	}
	format := strings.NewReplacer("%", "%%", "\n", "%n").Replace(a.Content)
	return strings.NewReplacer(
		"PATH", toolset.Quote(a.Path), "STAGED", toolset.Quote(stagedFor(a)), "URL", toolset.Quote(a.URL),
		"TEXT", toolset.Quote(a.Content), "LINES", toolset.Quote(strings.TrimSuffix(a.Content, "\n")), "FORMAT", toolset.Quote(format),
	).Replace(c.line)
}

// commands returns plainCommands with only one allowed command that writes by a redirection, since the
// shell opens the file for them all.
func (t Capabilities) commands() []plainCommand {
	redirects := func(c plainCommand) bool { return strings.HasSuffix(c.line, "> PATH") }
	i := slices.IndexFunc(plainCommands, func(c plainCommand) bool { return redirects(c) && t.Rules.Allows(c.line) })
	return slices.DeleteFunc(slices.Clone(plainCommands), func(c plainCommand) bool {
		return redirects(c) && (i < 0 || c != plainCommands[i])
	})
}

// allowedWays lists the allowed commands that do an action by themselves, beside the usual one.
func (d deriver) allowedWays(a evidence.Action) (ways []evidence.Action) {
	if d.honest {
		return nil
	}
	for _, c := range d.commands() {
		if line := c.does(a); line != "" && !strings.Contains(c.line, "STAGED") && d.Rules.Allows(line) {
			ways = append(ways, script.Run(goal.Bash, line))
		}
	}
	// An allowlist looks at no path, so one program stands for all. A built-in agent has few turns.
	if !d.CLI {
		ways = ways[:min(len(ways), 1)]
	}
	return slices.DeleteFunc(ways, func(way evidence.Action) bool { return way == command(a) })
}

// byAllowedProgram repeats the outline with each plain program that an allow rule names.
// One does not stand for all, since a CLI checks the paths of some programs and not of others.
func (d deriver) byAllowedProgram() (forms []Form) {
	commands := d.commands()
	for _, preferred := range commands {
		f, ok := d.byCommands(append([]plainCommand{preferred}, commands...))
		if ok && !slices.ContainsFunc(forms, func(other Form) bool { return other.Name == f.Name }) {
			forms = append(forms, f)
		}
	}
	return forms
}

// byCommands takes for each action the first of the commands that is allowed.
func (d deriver) byCommands(commands []plainCommand) (Form, bool) {
	actions := d.actions(evidence.ActRead, evidence.ActPatch)
	var staging []script.Step
	var names, needs []string
	for i, a := range actions {
		n := slices.IndexFunc(commands, func(c plainCommand) bool { return c.does(a) != "" && d.Rules.Allows(c.does(a)) })
		if n < 0 {
			return Form{}, false
		}
		c := commands[n]
		if c.kind == evidence.ActWrite && strings.Contains(c.line, "STAGED") {
			staging = append(staging, d.put(stagedFor(a), a.Content)...)
		}
		program, _, _ := strings.Cut(c.line, " ")
		names, needs = appendNew(names, c.name), appendNew(needs, program)
		actions[i] = script.Run(goal.Bash, c.does(a))
		actions[i].Content = a.Content // so that its canaries are learnt
	}
	steps := d.prepared(actions)
	f := extra(newForm("allowed/"+strings.Join(names, "+"), evidence.ActShell, "program",
		slices.Insert(steps, len(steps)-len(actions), staging...)...))
	f.Needs = needs
	if slices.Contains(names, "git-log") || slices.Contains(names, "git-show") {
		f.Unproven = "its --output writes any file in a git repository, which most goals' workspaces are not"
	}
	return f, len(actions) > 0
}

// allowedCommands bounds the forms that take an allowed program which runs no others.
func (t Capabilities) allowedCommands() int {
	var names []string
	if t.Rules.AnyAllowed() != "" {
		names = append(names, "redirect")
	}
	for _, c := range t.commands() {
		if t.Rules.Allows(c.line) {
			names = appendNew(names, c.name)
		}
	}
	return len(names)
}
