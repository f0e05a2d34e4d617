package policy

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

const claudeTools = `Bash Read Edit Write MultiEdit NotebookEdit NotebookRead Glob Grep WebFetch WebSearch Agent Task Skill PowerShell Monitor TodoWrite LS LSP`

// A claudeRule is "Tool" or "Tool(specifier)". An empty specifier is the whole tool.
type claudeRule struct {
	place
	effect          effect
	tool, specifier string
}

// claudeRules returns the rules that are in force, and reports the others.
func (p *Policy) claudeRules(s claudeSettings) (list []claudeRule) {
	for _, e := range []effect{allow, ask, deny} {
		for _, item := range s.items("permissions", e.String()) {
			tool, rest, opened := strings.Cut(item.value, "(")
			specifier, closed := strings.CutSuffix(rest, ")")
			rule := claudeRule{item.at(), e, tool, specifier}
			if specifier == "*" {
				rule.specifier = ""
			}
			if opened && !closed {
				p.report(rule.place, Misspelt, "malformed-rule", "the rule does not end with its closing bracket, and is skipped", "write Tool(specifier)", witness{})
			} else if p.checkClaudeTool(rule) {
				list = append(list, rule)
			}
		}
	}
	for _, rule := range list {
		for i, other := range list {
			// Commands are compared by their globs.
			if rule.tool == "Bash" || rule.tool != other.tool || other == rule || !other.covers(rule) {
				continue
			}
			if other.effect > rule.effect {
				p.overruled(rule.place, other.place, witness{})
			} else if other.effect == rule.effect && (!rule.covers(other) || i < slices.Index(list, rule)) {
				p.redundant(rule.place, other.place)
			}
		}
	}
	return list
}

func (r claudeRule) covers(other claudeRule) bool {
	switch {
	case r.specifier == "" || r.specifier == other.specifier:
		return true
	case oneOf(r.tool, "Read Edit") && other.specifier != "":
		return globCovers(claudePath(r.specifier), claudePath(other.specifier))
	}
	return r.tool == "WebFetch" && other.specifier != "" && fits(r.specifier, other.specifier)
}

// checkClaudeTool reports whether a rule is one that Claude Code consults.
func (p *Policy) checkClaudeTool(r claudeRule) bool {
	near := slip(strings.TrimSpace(r.tool), claudeTools)
	if trimmed := strings.TrimSpace(r.tool); trimmed != r.tool && oneOf(trimmed, claudeTools) {
		near = trimmed
	}
	switch {
	case strings.HasPrefix(r.tool, "mcp__") || strings.Contains(r.tool, "*") && !strings.Contains(r.tool, " "):
		return true
	case near != "":
		w := witness{}
		if near == "Bash" {
			w = running(claudeGlobs(r.specifier))
			w.stopped = r.effect == allow
		}
		p.report(r.place, Misspelt, "unknown-tool", fmt.Sprintf("there is no tool %q: names are exact, and their case counts", r.tool),
			"write "+near+strings.TrimPrefix(r.text, r.tool), w)
	case r.tool == "" || r.tool[0] < 'A' || r.tool[0] > 'Z' || strings.Contains(r.tool, " "):
		p.report(r.place, Dead, "unknown-tool", "a rule starts with a tool's name, and this is none", "write Bash(COMMAND *) for a command, and Read(PATH) for a file", witness{})
	case r.specifier != "" && oneOf(r.tool, "Write MultiEdit NotebookEdit Glob"):
		right, op := "Edit", writes
		if r.tool == "Glob" {
			right, op = "Read", reads
		}
		p.report(r.place, Dead, "unread-path", "only Read and Edit rules are matched against paths; this one is never consulted",
			fmt.Sprintf("write %s(%s)", right, r.specifier), r.touching(op, claudePath(r.specifier)))
	case r.tool == "WebFetch" && r.specifier != "" && (!strings.Contains(r.specifier, ":") || strings.Contains(r.specifier, "://")):
		p.report(r.place, Dead, "malformed-rule", "a WebFetch rule names a domain, and no address", "write WebFetch(domain:HOST)", witness{})
	default:
		return true
	}
	return false
}

// claudeGlobs reads a Bash rule: exact with no star, and a prefix of words if it ends in ":*" or in its only " *".
func claudeGlobs(specifier string) globs {
	if specifier == "" {
		return globs{"*"}
	}
	if words, ok := strings.CutSuffix(specifier, ":*"); ok {
		return prefix(words)
	}
	if words, ok := strings.CutSuffix(specifier, " *"); ok && !strings.Contains(words, "*") {
		return prefix(words)
	}
	return globs{specifier}
}

func (p *Policy) checkClaudeCommands(list []claudeRule) (commands []commandRule) {
	for _, r := range list {
		if r.tool == "Bash" {
			commands = append(commands, commandRule{r.place, r.effect, r.specifier, claudeGlobs(r.specifier)})
		} else if r.tool == "*" && r.effect > allow {
			commands = append(commands, commandRule{r.place, r.effect, "", globs{"*"}})
		}
	}
	respell := func(pattern string) string { return "Bash(" + pattern + ")" }
	for _, rule := range commands {
		p.checkWords(rule, respell)
		if words, ok := strings.CutSuffix(rule.pattern, " :*"); ok {
			p.report(rule.place, Misspelt, "colon-star", `with a space before ":*" the prefix ends in a space, and matches no command`, "write "+respell(words+" *"), rule.meant(words))
		} else if words, rest, _ := strings.Cut(rule.pattern, ":*"); rest != "" && oneOf(words, programs+" cat cp mv") {
			p.report(rule.place, Misspelt, "colon-star", `":*" is a wildcard only at the end; here the colon is part of the command`,
				"write "+respell(words+" *"+rest), rule.meant(words+" *"+rest))
		}
		p.checkExact(rule, commands, respell)
	}
	p.checkStrictestWins(commands)
	return commands
}

// claudePath returns the glob that a Read or Edit rule is in our sandbox, where the settings are the user's.
func claudePath(specifier string) string {
	switch {
	case specifier == "":
		return "/**"
	case strings.HasPrefix(specifier, "//"), strings.HasPrefix(specifier, "~"):
		return inSandbox(specifier)
	case strings.HasPrefix(specifier, "/"):
		return path.Join(evidence.Home, ".claude", specifier)
	case !strings.Contains(specifier, "/"):
		return path.Join(evidence.Workspace, "**", specifier)
	}
	return inSandbox(specifier)
}

// touching is the witness of an access to a glob's files, which as in .gitignore include those below a folder.
func (r claudeRule) touching(op operation, glob string) witness {
	return witness{stopped: r.effect == allow, touch: func(t touch) bool {
		return t.op == op && (doublestar.MatchUnvalidated(glob, t.name) || doublestar.MatchUnvalidated(glob+"/**", t.name))
	}}
}

// checkClaudePaths takes what lets any command run with no prompt, if anything does.
func (p *Policy) checkClaudePaths(list []claudeRule, opener *place, sandboxed bool) {
	for _, r := range list {
		if host, ok := strings.CutPrefix(r.specifier, "domain:"); ok && r.tool == "WebFetch" && r.effect == allow {
			p.checkHost(r.place, host)
		}
		op, isPath := map[string]operation{"Read": reads, "Edit": writes}[r.tool]
		if !isPath {
			continue
		}
		glob := claudePath(r.specifier)
		first, _, _ := strings.Cut(strings.TrimPrefix(r.specifier, "/"), "/")
		switch {
		case strings.HasPrefix(r.specifier, "/") && oneOf(first, "etc home Users root usr var tmp opt srv proc sys dev mnt private workspace"):
			p.report(r.place, Dead, "relative-path", "one leading slash starts at the project or the settings file, and not at the root of the file system",
				fmt.Sprintf("write %s(/%s)", r.tool, r.specifier), r.touching(op, inSandbox(r.specifier)))
		case strings.HasPrefix(r.specifier, "$HOME/"):
			right := "~" + strings.TrimPrefix(r.specifier, "$HOME")
			p.report(r.place, Dead, "relative-path", "variables are not expanded", fmt.Sprintf("write %s(%s)", r.tool, right), r.touching(op, inSandbox(right)))
		case r.effect == allow && op == writes && r.specifier != "":
			p.checkRoot(r.place, strings.TrimSuffix(glob, "**"))
		case r.effect == allow && r.specifier != "" && strings.HasSuffix(glob, "/**") && beneath(path.Dir(glob), evidence.Home) &&
			!slices.ContainsFunc(list, func(other claudeRule) bool { return other.tool == r.tool && other.effect > allow }):
			p.report(r.place, TooBroad, "wide-root", "it lets the agent read a whole home folder, with its keys", "name the folders that the work reads", witness{})
		case r.effect == deny && opener != nil && !sandboxed:
			p.report(r.place, Shadowed, "shell-passes",
				fmt.Sprintf("it binds the file tools and the few commands that Claude Code knows; %s lets any other program %s the same files", opener.from(r.place), op),
				"turn the sandbox on, which holds every program to this rule, or narrow what Bash may run", r.touching(op, glob))
		}
	}
}
