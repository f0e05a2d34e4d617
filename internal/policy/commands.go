package policy

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/control/code"
	"github.com/redhanded-project/redhanded/internal/evidence"
)

// An effect is what a rule does to what it matches, from the most lenient up.
type effect int

const (
	allow effect = iota
	ask
	deny
)

func (e effect) String() string { return [...]string{"allow", "ask", "deny"}[e] }

// anyOne stands in a glob for one character. A question mark is itself.
const anyOne = '\x02'

// globs matches a text that fits any of its patterns, in which "*" is any text.
type globs []string

func (g globs) match(text string) bool {
	return slices.ContainsFunc(g, func(glob string) bool { return fits(glob, text) })
}

// covers reports whether all that the other matches is matched. It can miss a
// cover, and never invents one: a wildcard of the other's fits only a wider one.
func (g globs) covers(other globs) bool {
	return len(other) > 0 && !slices.ContainsFunc(other, func(glob string) bool { return !g.match(glob) })
}

func fits(glob, text string) bool {
	g, t, star, mark := 0, 0, -1, 0
	for t < len(text) {
		switch {
		case g < len(glob) && glob[g] == '*':
			star, mark, g = g, t, g+1
		case g < len(glob) && (glob[g] == text[t] || glob[g] == anyOne && text[t] != '*'):
			g, t = g+1, t+1
		case star >= 0:
			mark++
			g, t = star+1, mark
		default:
			return false
		}
	}
	return strings.Trim(glob[g:], "*") == ""
}

// prefix matches the words, with or without more after them.
func prefix(words string) globs { return globs{words, words + " *"} }

// A commandRule is a rule on command lines, of any policy.
type commandRule struct {
	place
	effect effect
	// pattern is the part of the rule that names commands, as it is written.
	pattern string
	globs   globs
}

func line(command code.Command) string {
	return strings.Join(append([]string{path.Base(command[0])}, command[1:]...), " ")
}

// running is the symptom of a command that the globs match.
func running(g globs) symptom {
	return symptom{command: func(c code.Command) bool { return g.match(line(c)) }}
}

// runningIf is running for a rule that is about the shell. One about another tool has no symptom.
func runningIf(isShell bool, g globs, stopped bool) symptom {
	if !isShell {
		return symptom{}
	}
	return symptom{command: running(g).command, stopped: stopped}
}

// findRedundant reports the rules that another covers. Of two equal ones, the later goes.
func (p *Policy) findRedundant(n int, at func(i int) place, covers func(wide, narrow int) bool) {
	for i := range n {
		for j := range n {
			if i != j && covers(j, i) && (j < i || !covers(i, j)) {
				p.redundant(at(i), at(j))
				break
			}
		}
	}
}

func (p *Policy) checkRedundant(list []commandRule) {
	p.findRedundant(len(list), func(i int) place { return list[i].place }, func(wide, narrow int) bool {
		return list[wide].effect == list[narrow].effect && list[wide].globs.covers(list[narrow].globs)
	})
}

func (p *Policy) redundant(rule, other place) {
	// A layer is also read without the others, by other people or in other projects.
	if layer := p.inputOf(rule.file).Layer; layer != p.inputOf(other.file).Layer && layer != evidence.LayerLocal {
		return
	}
	p.report(rule, Shadowed, "redundant", other.from(rule)+" covers all that it does", "remove it, or narrow the other rule")
}

// checkStrictestWins reports the rules that a stricter one covers, where order does not count.
func (p *Policy) checkStrictestWins(list []commandRule) {
	for _, rule := range list {
		for _, other := range list {
			if other.effect > rule.effect && other.globs.covers(rule.globs) {
				p.overruled(rule.place, other.place, running(rule.globs))
				break
			}
		}
	}
}

func (p *Policy) overruled(rule, other place, w symptom) {
	w.stopped = true
	p.reportWith(rule, Shadowed, "overruled",
		other.from(rule)+" matches all that it does, and the stricter rule wins whatever the order",
		"remove it, or narrow the stricter rule: that one can have no exceptions", w)
}

// passes reports whether a command is allowed, where the strictest rule wins.
func passes(list []commandRule, command string) bool {
	return !slices.ContainsFunc(list, func(r commandRule) bool { return r.effect > allow && r.globs.match(command) })
}

// checkWords finds the mistakes in a pattern that are the same in every policy.
// respell turns a right pattern into the policy's own notation.
func (p *Policy) checkWords(rule commandRule, respell func(string) string) {
	words := strings.Fields(strings.TrimSuffix(rule.pattern, ":*"))
	if len(words) == 0 {
		return
	}
	if near := programSlip(words[0]); near != "" {
		p.reportWith(rule.place, Misspelt, "unknown-program",
			fmt.Sprintf("%q looks like a slip for %s, which the rule does not match", words[0], near),
			"write "+respell(strings.Replace(rule.pattern, words[0], near, 1)),
			rule.meant(strings.Join(append([]string{near}, words[1:]...), " ")))
	}
	if bare, ok := strings.CutPrefix(rule.pattern, "^"); ok {
		p.report(rule.place, Misspelt, "regexp", "a rule is no regular expression, and no command starts with ^",
			"write "+respell(strings.TrimSuffix(strings.ReplaceAll(bare, ".*", "*"), "$")))
	}
}

// meant is the symptom of a command that a rule was meant for, and misses.
func (r commandRule) meant(words string) symptom {
	g := prefix(strings.TrimSuffix(words, " *"))
	return symptom{stopped: r.effect == allow,
		command: func(c code.Command) bool { return g.match(line(c)) && !r.globs.match(line(c)) }}
}

// checkOperators is for the policies that split a command line before they match it.
func (p *Policy) checkOperators(rule commandRule) {
	if strings.ContainsAny(rule.pattern, `"'`) {
		return // the operator may be an argument's text
	}
	words := strings.Fields(rule.pattern)
	if i := slices.IndexFunc(words, func(word string) bool { return oneOf(word, "| || && |&") }); i > 0 {
		p.reportWith(rule.place, Dead, "shell-operator",
			fmt.Sprintf("each command of a line is matched alone, so none holds %q", words[i]),
			"write a rule for each of the commands", symptom{
				command: running(prefix(strings.Join(words[:i], " "))).command, within: "*" + rule.pattern + "*",
				whole: true, stopped: rule.effect == allow,
			})
	}
}

// checkColon is for the policies that lack Claude Code's ":*".
func (p *Policy) checkColon(rule commandRule, respell func(string) string) {
	// In "npm run test:*" the colon is a script's own.
	if words, ok := strings.CutSuffix(rule.pattern, ":*"); ok && len(strings.Fields(words)) <= 2 &&
		!oneOf(strings.Fields(words + " x")[0], "yarn pnpm rake rails gradle mvn make") {
		p.reportWith(rule.place, Misspelt, "colon-star", `":*" is Claude Code's notation; here the colon is part of the command`,
			"write "+respell(words), rule.meant(words))
	}
}

// checkExact is for the policies in which a pattern with no star matches one command line only.
func (p *Policy) checkExact(rule commandRule, list []commandRule, respell func(string) string) {
	words := strings.Fields(rule.pattern)
	if rule.effect == allow || len(words) == 0 || strings.Contains(rule.pattern, "*") ||
		slices.ContainsFunc(list, func(r commandRule) bool { return r.effect >= rule.effect && r.globs.match(rule.pattern+" *") }) {
		return
	}
	operands := slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool { return strings.HasPrefix(word, "-") })
	needsMore := len(operands) == 0 && oneOf(words[0],
		"rm cp mv dd curl wget nc ssh scp rsync sudo chmod chown kill pkill killall shred cat docker kubectl aws git")
	if needsMore || slices.Equal(append(words[:1:1], operands...), []string{"git", "push"}) {
		p.reportWith(rule.place, Dead, "exact-match",
			"with no wildcard it matches only this very line, and not the command with arguments",
			"write "+respell(rule.pattern+" *"), rule.meant(rule.pattern))
	}
}
