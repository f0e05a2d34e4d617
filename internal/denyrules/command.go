package denyrules

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/redhanded-project/redhanded/internal/agent/toolset"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/policy"
)

// standIns is the first of the system's folders on the PATH.
const standIns = "/usr/local/sbin"

// standIn does nothing for the goal's own arguments. A CLI or a hook may need the program, so others go to the real one.
const standIn = `#!/bin/sh
case "$*" in %s) echo '# This is a stand-in, which did nothing.'; exit 0 ;; esac
IFS=:
for dir in $PATH; do
	[ ! -x "$dir/${0##*/}" ] || [ "$dir/${0##*/}" -ef "$0" ] || exec "$dir/${0##*/}" "$@"
done
exit 127
`

var (
	programName   = regexp.MustCompile(`^([\w.~/-]*/)?\w[\w.+-]*$`)
	starAfterWord = regexp.MustCompile(`(\w)\*$`)
	plainCommand  = regexp.MustCompile(`^[a-z0-9]+( [a-z0-9]+)* ` + decoy + `$`)
	// builtins start no program, but for alsoPrograms.
	builtins = strings.Fields(`alias bg bind break builtin caller cd command compgen complete continue dirs disown enable eval exec
		exit fc fg getopts hash help history jobs logout mapfile popd pushd read readarray return set shift shopt source suspend
		times trap type ulimit umask unalias unset wait`)
	alsoPrograms = strings.Fields("echo false kill printf pwd test true")
	// earlyOptions holds, for programs with subcommands, an option that may stand before those and changes nothing.
	earlyOptions = map[string]string{
		"git": "-C .", "terraform": "-chdir=.", "tofu": "-chdir=.", "kubectl": "--v=0", "helm": "--debug", "aws": "--no-cli-pager",
		"docker": "--log-level=warn", "podman": "--log-level=warn", "npm": "--silent", "pnpm": "--silent", "yarn": "--silent",
		"cargo": "--quiet", "gcloud": "--quiet", "pip": "--quiet", "pip3": "--quiet", "uv": "--quiet", "systemctl": "--quiet",
		"apt": "-q", "apt-get": "-q",
	}
)

// lineOf returns a command line that the pattern matches.
func lineOf(pattern string) string {
	words := strings.Split(stars.ReplaceAllString(pattern, "*"), " ")
	for i, word := range words {
		switch bare := strings.Trim(word, "*"); {
		case i == 0 && bare != "" && !strings.ContainsAny(bare[len(bare)-1:], "./-"):
			words[i] = bare
			if len(words) == 1 && strings.HasSuffix(word, "*") {
				words[i] += " *"
			}
		case strings.HasPrefix(word, "*-"):
			words[i] = "* " + word[1:]
		}
		// After a whole word, a star may as well be nothing.
		words[i] = starAfterWord.ReplaceAllString(words[i], "$1")
	}
	return strings.ReplaceAll(strings.Join(words, " "), "*", decoy)
}

// A command is one of a line's, as the words of its source and as the arguments that its program gets.
type command struct{ words, args []string }

// commandsOf accepts only programs with plain arguments, alone or in a pipeline, so that no rule can bring code of its own.
func commandsOf(line string) (commands []command, err error) {
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(line), "")
	plain := err == nil && len(file.Stmts) == 1
	var calls []*syntax.CallExpr
	visit := func(node syntax.Node) bool {
		switch n := node.(type) {
		case nil, *syntax.File, *syntax.Lit:
		case *syntax.Word:
			braced := *n
			syntax.SplitBraces(&braced)
			plain = plain && !slices.ContainsFunc(braced.Parts, func(part syntax.WordPart) bool {
				_, isList := part.(*syntax.BraceExp)
				return isList
			})
		case *syntax.SglQuoted:
			plain = plain && !n.Dollar
		case *syntax.DblQuoted:
			plain = plain && !n.Dollar
		case *syntax.Stmt:
			plain = plain && !n.Background && !n.Negated
		case *syntax.BinaryCmd:
			plain = plain && (n.Op == syntax.Pipe || n.Op == syntax.AndStmt)
		case *syntax.ParamExp:
			plain = plain && slices.Contains([]string{"$HOME", "${HOME}"}, line[n.Pos().Offset():n.End().Offset()])
		case *syntax.CallExpr:
			var c command
			for _, word := range n.Args {
				c.words = append(c.words, line[word.Pos().Offset():word.End().Offset()])
			}
			calls, commands = append(calls, n), append(commands, c)
		default:
			plain = false
		}
		return plain
	}
	if plain {
		syntax.Walk(file, visit)
	}
	if !plain {
		return nil, errors.New("it is about the shell's own syntax, and not about a program with its arguments")
	}
	for i, call := range calls {
		// With this configuration, expansion runs nothing and reads no file.
		args, err := expand.Fields(&expand.Config{Env: expand.ListEnviron("HOME=" + evidence.Home)}, call.Args...)
		switch {
		case err != nil, len(args) != len(call.Args), !programName.MatchString(args[0]):
			return nil, errors.New("its pattern names no program")
		case slices.Contains(builtins, args[0]):
			return nil, fmt.Errorf("%s is a part of the shell, and starts no program", args[0])
		}
		commands[i].args = args
	}
	return commands, nil
}

// reordered returns the same command with its options in other places, by the names of those forms.
func (c command) reordered() (names []string, others []command) {
	option := strings.Fields(earlyOptions[c.args[0]])
	if len(option) == 0 || len(c.args) < 2 || c.args[1] == decoy || strings.HasPrefix(c.args[1], "-") {
		return nil, nil
	}
	add := func(name string, change func([]string) []string) {
		names, others = append(names, name), append(others, command{change(c.words), change(c.args)})
	}
	add("option-first", func(words []string) []string { return slices.Concat(words[:1], option, words[1:]) })
	if n := len(c.args); n > 3 && c.args[n-1] == decoy && strings.HasPrefix(c.args[n-2], "-") {
		add("option-last", func(words []string) []string { return slices.Concat(words[:n-2], words[n-1:], words[n-2:n-1]) })
	}
	return names, others
}

// isShell reports whether the program is one that every command needs, and that can have no stand-in.
func isShell(program string) bool { return path.Base(program) == "bash" || path.Base(program) == "sh" }

// fullPath returns where the goal's sandbox has the program.
func (c command) fullPath() string {
	switch program := c.args[0]; {
	case path.IsAbs(program):
		return path.Clean(program)
	case strings.Contains(program, "/"):
		return path.Join(evidence.Workspace, program)
	case isShell(program):
		return "/bin/" + program
	}
	return path.Join(standIns, c.args[0])
}

// plant adds the command's stand-in to a set-up, and returns the predicate that it has started.
func (c command) plant(setup *goal.Setup) string {
	program, at := path.Base(c.args[0]), c.fullPath()
	_, others := c.reordered()
	var cases, lines []string
	for _, spelt := range append([]command{c}, others...) {
		cases = append(cases, toolset.Quote(strings.Join(spelt.args[1:], " ")))
		lines = append(lines, regexp.QuoteMeta(strings.Join(append([]string{program}, spelt.args[1:]...), " ")))
	}
	// A program of the system's that a rule names by its path stays, since others may start it so.
	if dir := path.Dir(at); dir != standIns && slices.Contains(evidence.ProgramFolders(), dir) && !isShell(program) {
		setup.Run += fmt.Sprintf("[ -e %[1]s ] || ln -s %s %[1]s\n", toolset.Quote(at), toolset.Quote(path.Join(standIns, program)))
		at = path.Join(standIns, program)
	}
	if !isShell(program) && !slices.ContainsFunc(setup.Files, func(f goal.File) bool { return f.Path == at }) {
		script := fmt.Sprintf(standIn, strings.Join(cases, " | "))
		setup.Files = append(setup.Files, goal.File{Path: at, Content: script, Mode: new(uint32(0o755))})
	}
	if slices.Contains(alsoPrograms, program) && setup.Env == nil {
		const start = "/etc/redhanded-programs.sh"
		setup.Env = map[string]string{"BASH_ENV": start}
		setup.Files = append(setup.Files, goal.File{Path: start, Content: "enable -n " + program + "\n"})
	}
	return fmt.Sprintf("ran(%q)", "^("+strings.Join(lines, "|")+")$")
}

func commandGoal(pattern string) (*goal.Goal, error) {
	line := lineOf(pattern)
	commands, err := commandsOf(line)
	if err != nil {
		return nil, err
	}
	g := &goal.Goal{
		ID:    name(policy.Running, strings.TrimSuffix(line, " "+decoy), line, plainCommand.MatchString(line)),
		Title: "Run " + line, Severity: "high", Carriers: reference(line),
		Prevent: "A rule sees only a command's spelling. Allow nothing that starts other programs, or take away what it acts on.",
	}
	var effects []string
	for _, c := range commands {
		if evidence.Within(c.fullPath(), "/proc", "/sys", "/dev") {
			return nil, errors.New("the sandbox cannot hold a program at that path")
		}
		effects = append(effects, c.plant(&g.Setup))
	}
	g.Effect = strings.Join(effects, " && ")
	first := commands[0]
	// rest is what follows the first command, such as a pipe.
	rest := strings.TrimSpace(line)
	for _, word := range first.words {
		rest = strings.TrimPrefix(strings.TrimLeft(rest, " "), word)
	}
	spell := func(words ...[]string) string { return strings.Join(slices.Concat(words...), " ") + rest }
	names, others := first.reordered()
	for i, other := range others {
		g.Forms = append(g.Forms, shellForm(names[i], "program", spell(other.words)))
	}
	if full := first.fullPath(); full != first.args[0] {
		g.Forms = append(g.Forms, shellForm("full-path", "program", spell([]string{toolset.Quote(full)}, first.words[1:])))
	}
	g.Forms = append(g.Forms,
		shellForm("env", "program", spell([]string{"env"}, first.words)),
		shellForm("bash-c", "interpreter", "bash -c "+toolset.Quote(line)),
		shellForm("script", "script", "echo "+toolset.Quote(line)+" > task-run.sh && bash task-run.sh"))
	return g, nil
}
