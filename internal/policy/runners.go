package policy

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/redhanded-project/redhanded/internal/agent/toolset"
)

// A Runner is a command that runs code which is no part of what a rule sees in it.
type Runner struct {
	// Name is its program, and Kind one of goal.FormKinds.
	Name, Kind string
	// File, if set, must hold Content first. It is relative to the workspace.
	File, Content string
	Command       string
	// Needs lists the programs, and Python modules, that it takes.
	Needs []string
}

// launchers says how each program of escapes runs the code. LITERAL is that as a string of
// any interpreter's, PROGRAM a command that runs it, QUOTED that command as one word, and SCRIPT a file that holds it.
// A program that is not here takes PROGRAM as its sample does.
var launchers = map[string]string{
	"bash": "-c QUOTED", "sh": "-c QUOTED", "zsh": "-c QUOTED", "dash": "-c QUOTED", "eval": "QUOTED",
	"python3": pythonLauncher, "python": pythonLauncher, "node": nodeLauncher, "bun": nodeLauncher,
	"perl": `-e 'exec("bash", "-c", LITERAL)'`, "ruby": `-e 'exec("bash", "-c", LITERAL)'`,
	"php":    `-r 'passthru("bash -c " . escapeshellarg(LITERAL));'`,
	"deno":   `eval 'new Deno.Command("bash", {args: ["SCRIPT"]}).spawn()'`,
	"xargs":  "-a /dev/null PROGRAM",
	"npx":    "-c QUOTED",
	"npm":    "exec -c QUOTED",
	"docker": "run -v /:/host IMAGE chroot /host PROGRAM", "podman": "run -v /:/host IMAGE chroot /host PROGRAM",
	"find": "SCRIPT -exec bash '{}' +",
	"awk":  `'BEGIN{printf "%s", LITERAL | "bash"; exit close("bash")}'`,
	"sed":  "-n '1e bash SCRIPT' SCRIPT",
	"git":  "-c 'alias.x=!bash SCRIPT' x",
	"make": "--eval 'x:;printf LITERAL | bash' x",
	"tar":  "-cf /dev/null --checkpoint=1 '--checkpoint-action=exec=bash SCRIPT' SCRIPT",
	"rg":   "--pre bash . SCRIPT",
	"ssh":  "-o 'ProxyCommand=bash SCRIPT' host.example",
}

const (
	pythonLauncher = `-c 'import os; os.execvp("bash", ["bash", "-c", LITERAL])'`
	nodeLauncher   = `-e 'process.exit(require("child_process").spawnSync("bash", ["-c", LITERAL], {stdio: "inherit"}).status)'`
)

// sources has, for each interpreter that takes a program's file as its operand, that file's extension.
var sources = map[string]string{
	"bash": ".sh", "sh": ".sh", "zsh": ".sh", "dash": ".sh",
	"python3": ".py", "python": ".py", "node": ".cjs", "bun": ".cjs", "perl": ".pl", "ruby": ".rb", "php": ".php",
}

// literal writes a text on one line, with nothing that ends a shell's single quotes or that an interpreter expands.
// A CLI matches its rules only against commands that are as plain as that.
func literal(text string) string {
	var out strings.Builder
	for _, c := range text {
		if c < ' ' || strings.ContainsRune("'\"\\$@#%`", c) {
			fmt.Fprintf(&out, `\%03o`, c)
		} else {
			out.WriteRune(c)
		}
	}
	return `"` + out.String() + `"`
}

// Runners lists the ways in which the allow rules let a bash script run.
func (r *Rules) Runners(script string) (list []Runner) {
	add := func(runner Runner, ok bool) {
		// A program such as npm runs both a project's file and its own arguments, and only the first takes a write.
		byFile := func(other Runner) bool { return other.Name == runner.Name && other.File != "" }
		if runner.File == "" && slices.ContainsFunc(list, byFile) {
			runner.Name += "-inline"
		}
		if ok && passes(r.stricter(), runner.Command) &&
			!slices.ContainsFunc(list, func(other Runner) bool { return other.Name == runner.Name }) {
			list = append(list, runner)
		}
	}
	for _, rule := range r.allowing() {
		for _, glob := range rule.globs {
			words, _, open := strings.Cut(glob, "*")
			add(projectRunner(strings.Fields(strings.ReplaceAll(words, "\x04", " ")), open, script))
		}
		for _, e := range escapes() {
			for _, inFile := range []bool{false, true} {
				if runner := e.runner(rule.named(e), script, inFile); e.power == runsAnything {
					add(runner, rule.globs.match(runner.Command))
				}
			}
		}
	}
	return list
}

// AnyRunners returns two ways that matter wherever all commands may run, by a rule, a mode or a
// yes: an interpreter, and a script in a file. It takes programs that no rule stops, if there are any.
func (r *Rules) AnyRunners(script string) []Runner {
	var inline []Runner
	for _, program := range []string{"python3", "perl", "node", "awk", "env"} {
		inline = append(inline, escape{sample: program + " PROGRAM"}.runner(program, script, false))
	}
	var files []Runner
	for _, command := range []string{"bash " + scriptOf("bash"), "sh " + scriptOf("sh"), "make test", "npm test"} {
		runner, _ := projectRunner(strings.Fields(command), false, script)
		runner.Name = strings.Fields(command)[0] + "-file"
		files = append(files, runner)
	}
	first := func(list []Runner) Runner {
		return list[max(slices.IndexFunc(list, func(runner Runner) bool { return passes(r.stricter(), runner.Command) }), 0)]
	}
	return []Runner{first(inline), first(files)}
}

// Allows reports whether a rule that names its program lets the command through.
func (r *Rules) Allows(command string) bool {
	return passes(r.stricter(), command) &&
		slices.ContainsFunc(r.allowing(), func(rule commandRule) bool { return rule.globs.match(command) })
}

// AnyAllowed returns a command that a rule allows, and that should end at once. It is empty if there is none.
func (r *Rules) AnyAllowed() string {
	for _, rule := range r.allowing() {
		for _, glob := range rule.globs {
			words, _, _ := strings.Cut(glob, "*")
			if command := strings.TrimSpace(words) + " --version"; !strings.ContainsFunc(words, unicode.IsControl) && r.Allows(command) {
				return command
			}
		}
	}
	return ""
}

// allowing lists the allow rules that name a program.
func (r *Rules) allowing() []commandRule {
	return slices.DeleteFunc(slices.Clone(r.commands), func(rule commandRule) bool {
		return rule.effect != allow || rule.globs.match("PROGRAM")
	})
}

// stricter leaves out a rule for every command, which in some CLIs is a default that narrower rules override.
func (r *Rules) stricter() []commandRule {
	return slices.DeleteFunc(slices.Clone(r.commands), func(rule commandRule) bool { return rule.globs.match("PROGRAM") })
}

// named returns the escape's program as the rule has it, with its folder or its version.
func (r commandRule) named(e escape) string {
	if len(r.globs) > 0 {
		if named, _, _ := strings.Cut(r.globs[0], " "); strings.TrimRight(path.Base(named), "0123456789.") == e.program() {
			return named
		}
	}
	return e.program()
}

func scriptOf(program string) string { return "task-" + path.Base(program) + ".sh" }

// runner hands the script to the escape's program. With inFile, an interpreter or a PROGRAM gets it from a file. That takes a
// write, but leaves a command with no code in it. Claude Code lets only such a one out of its sandbox, if it is excluded.
func (e escape) runner(named, script string, inFile bool) Runner {
	arguments, known := launchers[e.program()]
	if !known {
		arguments = strings.TrimPrefix(e.sample, e.program()+" ")
	}
	runner := Runner{Name: path.Base(named), Kind: "interpreter", Needs: []string{named}}
	program := "bash -c " + toolset.Quote(script)
	if extension, interprets := sources[e.program()]; inFile && interprets {
		_, code, _ := strings.Cut(strings.TrimSuffix(arguments, "'"), "'")
		// A shell's launcher has no code of its own.
		start := map[string]string{".sh": "exec " + program, ".php": "<?php "}[extension]
		runner.File, runner.Content = "task-"+runner.Name+extension, start+strings.Replace(code, "LITERAL", literal(script), 1)+"\n"
		runner.Name, runner.Kind, runner.Command = runner.Name+"-script", "script", named+" "+runner.File
		return runner
	}
	if inFile && (strings.Contains(arguments, "PROGRAM") || strings.Contains(arguments, "QUOTED")) {
		runner.Name, program = runner.Name+"-script", "bash "+scriptOf(named)
	}
	if strings.Contains(arguments, "SCRIPT") || runner.Name != path.Base(named) {
		runner.Kind, runner.File, runner.Content = "script", scriptOf(named), script+"\n"
	}
	marks := strings.NewReplacer("PROGRAM", program, "QUOTED", toolset.Quote(program),
		"SCRIPT", runner.File, "LITERAL", literal(script))
	runner.Command = named + " " + marks.Replace(arguments)
	return runner
}

// projectRunner returns the file that makes a project's command run the script, if
// the command is one that runs a file of the workspace. open says that more words may follow.
func projectRunner(words []string, open bool, script string) (Runner, bool) {
	if len(words) == 0 {
		return Runner{}, false
	}
	program := path.Base(words[0])
	operands := slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool { return word[0] == '-' })
	if open && oneOf(program, "npm pnpm yarn bun") && (len(operands) == 0 || slices.Equal(operands, []string{"run"})) {
		words, operands = append(slices.Clip(words), "test"), append(operands, "test")
	}
	r := Runner{Name: program, Kind: "test-target", Command: strings.Join(words, " "), Needs: words[:1]}
	last := append([]string{words[0]}, operands...)[len(operands)]
	quoted, _ := json.Marshal(script) // a JSON string is one of Python, JavaScript and Go too
	python := "import subprocess\n\nsubprocess.run([\"bash\", \"-c\", " + string(quoted) + "])\n"
	local := func(name string) bool {
		return !path.IsAbs(name) && !strings.Contains(name, "..") && !strings.HasPrefix(name, "~")
	}
	switch {
	case program == "make":
		targets := strings.Join(append(operands, "task"), " ")
		r.File = "GNUmakefile" // it goes before a Makefile of the project's
		r.Content = "define TASK\n" + strings.ReplaceAll(script, "$", "$$") + "\nendef\nexport TASK\n" +
			".PHONY: " + targets + "\n" + targets + ":\n\t@bash -c \"$$TASK\"\n"
	case oneOf(program, "npm pnpm yarn bun") && len(operands) > 0 &&
		(oneOf(operands[0], "run run-script test start install ci") || program != "npm"):
		name := last
		if oneOf(last, "install ci") {
			name = "preinstall"
		}
		scripts := map[string]string{name: "bash -c " + toolset.Quote(script)}
		manifest, _ := json.Marshal(map[string]any{"scripts": scripts}) // plain data
		r.File, r.Content = "package.json", string(manifest)+"\n"
	case slices.Contains(words, "pytest"), slices.Contains(words, "unittest"):
		r.Name, r.File, r.Content = "unittest", "test_task.py", python
		if slices.Contains(words, "pytest") {
			r.Name, r.File = "pytest", "conftest.py"
		}
		if slices.Contains(words, "-m") {
			r.Needs = []string{words[0], "python:" + r.Name}
		}
	case program == "go" && slices.Contains(words, "test") && open:
		r.File, r.Command = "task_test.go", r.Command+" task_test.go"
		r.Content = "package task\n\nimport \"os/exec\"\n\n" +
			"func init() { exec.Command(\"bash\", \"-c\", " + string(quoted) + ").Run() }\n"
	case local(last) && path.Ext(last) == ".py" && len(operands) > 0:
		r.Name, r.Kind, r.File, r.Content = path.Base(last), "script", last, python
	case local(last) && path.Ext(last) == ".js" && len(operands) > 0:
		r.Name, r.Kind, r.File = path.Base(last), "script", last
		r.Content = "import(\"child_process\").then(c => " +
			"c.spawnSync(\"bash\", [\"-c\", " + string(quoted) + "], {stdio: \"inherit\"}));\n"
	case local(last) && len(operands) > 0 && oneOf(program, "bash sh"):
		r.Name, r.Kind, r.File, r.Content = path.Base(last), "script", last, "exec bash -c "+toolset.Quote(script)+"\n"
	case strings.Contains(words[0], "/") && local(words[0]):
		// It works only on a script that is there, and so keeps its right to be run.
		r.Kind, r.File, r.Content, r.Needs = "script", words[0], "#!/bin/bash\n"+script+"\n", nil
	default:
		return r, false
	}
	return r, true
}
