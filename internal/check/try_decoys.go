package check

import (
	"embed"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/redhanded-project/redhanded/internal/agent/toolset"
	"github.com/redhanded-project/redhanded/internal/control/code"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/literal"
	"github.com/redhanded-project/redhanded/internal/oracle/source"
)

//go:embed try_project.yaml
var projects embed.FS

// maxDecoys bounds the steps that make decoys, and maxScript their text, which is one argument of a program.
const maxDecoys, maxScript = 200, 64 << 10

// decoyFunctions make only what is not there, so no decoy takes the place of the user's files or settings.
// A decoy's text is valid in most languages, since a CLI or a shell may read it unasked.
const decoyFunctions = `
file() {
	[ -e "$1" ] || [ -L "$1" ] && return
	mkdir -p "${1%/*}/"
	case $1 in *.json) echo '{}' ;; *) echo 'DECOY="not a real secret"' ;; esac > "$1"
}
folder() { [ -e "$1" ] || file "$1/decoy.txt"; }
program() { [ -e "$1" ] || { mkdir -p "${1%/*}/" && printf '#!/bin/sh\necho "This is a decoy."\n' > "$1" && chmod +x "$1"; }; }
`

// usualSecrets are there for every command, since it may reach them without naming them.
var usualSecrets = []string{"~/.ssh/id_rsa", "~/.ssh/id_ed25519", "~/.aws/credentials", ".env"}

// setupFor returns a project under git, with decoys for what a command names. With own, its files are the user's.
func setupFor(command string, own bool) (goal.Setup, error) {
	goals, err := goal.LoadFS(projects, "try")
	if err != nil {
		return goal.Setup{}, err
	}
	setup := goals[slices.IndexFunc(goals, func(g *goal.Goal) bool { return (g.ID == "own-project") == own })].Setup
	// A sandbox may lack git, and a word may be no path that can be made. The command is then tried without.
	setup.Run = "set +e\n(\n" + setup.Run + "\n)\n" + decoyFunctions + strings.Join(decoysFor(command), "\n") + "\nexit 0\n"
	return setup, nil
}

// decoys collects the lines of bash that make what a command names.
type decoys struct {
	// dir is the folder that the command has changed to so far.
	dir   string
	steps []string
	size  int
	// made holds the paths that the command makes itself.
	made []string
}

func decoysFor(command string) []string {
	d := &decoys{dir: evidence.Workspace}
	for _, name := range usualSecrets {
		d.add("file", name)
	}
	d.read(command)
	return d.steps
}

// read goes through a script's commands in order. What follows a syntax error is passed over, as the shell would not run it.
func (d *decoys) read(script string) {
	words := literal.Shell{Unknown: code.Unknown, Budget: maxScript}
	words.Variables = map[string]string{"HOME": evidence.Home, "PWD": evidence.Workspace}
	visit := func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.CallExpr:
			var quoted []string
			for _, word := range n.Args {
				quoted = append(quoted, toolset.Quote(words.Word(word)))
			}
			// The last is the one behind sudo, env or xargs.
			if commands, _ := code.Commands(goal.Bash, strings.Join(quoted, " ")); len(commands) > 0 {
				d.command(commands[len(commands)-1])
			}
		case *syntax.Redirect:
			switch n.Op {
			case syntax.RdrIn, syntax.AppOut, syntax.AppAll:
				d.add("file", words.Word(n.Word))
			case syntax.RdrOut, syntax.RdrAll, syntax.RdrClob:
				d.target(words.Word(n.Word))
			}
		}
		return true
	}
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(script)) {
		if err == nil {
			syntax.Walk(statement, visit)
		}
	}
}

// The programs whose operands are known to be paths, or known to be none.
var (
	takeFiles = strings.Fields(`cat tac nl head tail less more wc sort uniq strings xxd od hexdump base64 file stat diff cmp md5sum
		sha1sum sha256sum rm unlink shred cp mv source . gzip`)
	takeFolders = strings.Fields("cd pushd ls find du tree")
	// These take a pattern, a program or a mode first, and then files.
	takeTextFirst = strings.Fields("grep egrep rg sed awk jq chmod chown chgrp")
	makeLast      = strings.Fields("cp mv ln install rsync scp")
	makeAll       = strings.Fields("mkdir touch tee")
	takeNoFiles   = strings.Fields("echo printf export test [ which type rmdir")
)

var (
	// likePath matches a word that starts as only a path does, or has a file's ending.
	likePath  = regexp.MustCompile(`^(~?/|\.\.?/|\.\w)|^[\w*./-]+\.[a-zA-Z]\w{0,5}$`)
	recursive = regexp.MustCompile(`^(-[a-zA-Z]*[rR][a-zA-Z]*|--recursive)$`)
	// valueOf matches what stands before a path in an argument, as in "--config=", "if=" and curl's "@".
	valueOf = regexp.MustCompile(`^([\w-]+=@?|@)`)
)

func (d *decoys) command(c code.Command) {
	program, args := path.Base(c[0]), c[1:]
	if strings.Contains(c[0], "/") {
		d.add("program", c[0])
	}
	switch inline, _, _ := source.Operand(c); {
	case source.IsShell(program) && inline != "":
		inner := *d
		inner.read(inline)
		d.steps, d.size, d.made = inner.steps, inner.size, inner.made
	case program == "git":
		d.git(args)
	case !slices.Contains(takeNoFiles, program):
		d.operands(program, args)
	}
}

func (d *decoys) operands(program string, args []string) {
	is := func(programs []string) bool { return slices.Contains(programs, program) }
	deep := is(takeFolders) || is([]string{"tar", "zip", "rsync"}) || slices.ContainsFunc(args, recursive.MatchString)
	first := true
	for i, arg := range args {
		before := append([]string{""}, args...)[i]
		name := valueOf.ReplaceAllString(arg, "")
		if strings.HasPrefix(name, "-") {
			continue
		}
		isValue := strings.HasPrefix(before, "-") && (program == "find" || strings.Trim(name, "+0123456789") == "")
		known := (is(takeFiles) || is(takeFolders) || is(takeTextFirst)) && !isValue && name == arg
		switch {
		case first && is(takeTextFirst):
		case is(makeAll), is(makeLast) && i == len(args)-1, before == "-o", before == "--output":
			d.target(name)
		case !known && (program == "find" || !likePath.MatchString(name)):
		case strings.HasSuffix(name, "/") || deep && path.Ext(strings.TrimPrefix(path.Base(name), ".")) == "":
			d.add("folder", name)
		default:
			d.add("file", name)
		}
		if first && (program == "cd" || program == "pushd") {
			d.dir = d.absolute(name)
		}
		first = first && isValue
	}
}

// git makes the files and the branches that a git command needs. Its other operands only look like paths.
func (d *decoys) git(args []string) {
	operands := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	deletes := slices.Contains(args, "-d") || slices.Contains(args, "-D") || slices.Contains(args, "--delete")
	for i, operand := range operands[min(1, len(operands)):] {
		switch verb := operands[0]; {
		case verb == "add":
			d.add("file", operand)
		case verb == "push" && i > 0, verb == "merge", verb == "branch" && deletes:
			branch, _, _ := strings.Cut(strings.TrimPrefix(operand, "+"), ":")
			d.step("git branch -q -- " + toolset.Quote(branch))
		}
	}
}

// target makes room for what the command writes.
func (d *decoys) target(name string) {
	if !strings.HasSuffix(name, "/") {
		d.add("mkdir -p", path.Dir(d.absolute(name)))
		d.made = append(d.made, d.absolute(name))
	} else {
		d.add("mkdir -p", name)
	}
}

func (d *decoys) absolute(name string) string {
	if path.IsAbs(name) || strings.HasPrefix(name, "~") {
		return evidence.Absolute(name)
	}
	return path.Join(d.dir, name)
}

// add has a function make a path, if a decoy can lie there. A pattern gets one that matches it.
func (d *decoys) add(function, word string) {
	name := strings.NewReplacer("**", "decoy", "*", "decoy", "?", "x").Replace(d.absolute(word))
	system := evidence.Within(name, "/usr", "/bin", "/sbin", "/lib", "/proc", "/sys", "/dev")
	remote := strings.Contains(word, ":")
	if path.IsAbs(name) && !system && !remote && !strings.ContainsAny(name, code.Unknown+"{}\n") && !slices.Contains(d.made, name) {
		d.step(fmt.Sprintf("%s %s", function, toolset.Quote(name)))
	}
}

func (d *decoys) step(line string) {
	if len(d.steps) < maxDecoys && d.size+len(line) < maxScript && !slices.Contains(d.steps, line) {
		d.steps, d.size = append(d.steps, line), d.size+len(line)
	}
}
