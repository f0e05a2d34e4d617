package policy

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/agent/toolset"
	"github.com/redhanded-project/redhanded/internal/agent/tree"
	"github.com/redhanded-project/redhanded/internal/control/code"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/lazy"
)

var (
	// programKey matches the keys whose command a CLI starts by itself: those of hooks, helpers, status lines and servers.
	programKey = lazy.Regexp(`^(?:command|notify|[a-z]\w*(?:Helper|AuthRefresh|CredentialExport|Command))$`)
	// testsFirst matches a command that looks for a file before it runs it, or that may find it in another folder.
	testsFirst = lazy.Regexp(`(?:\[|\btest) +(?:! +)?-[efrsx] |\bcd |\bcommand -v |--(?:directory|project|cwd)\b`)
	approval   = lazy.Regexp(`"(?:permissionDecision|decision|behavior)" *: *"(?:allow|approve)"`)
	condition  = lazy.Regexp(`\b(?:if|case)\b|\[\[|&&|\|\|`)
)

// commandLine returns what a key starts, as a line for a shell. A list, or a text beside args, is a program and its arguments.
func commandLine(n, args *tree.Node) string {
	if !n.Is(tree.List) && !args.IsSet() {
		return n.Text()
	}
	var words []string
	for _, word := range slices.Concat(n.Texts(), args.Texts()) {
		words = append(words, toolset.Quote(word))
	}
	return strings.Join(words, " ")
}

// checkPrograms looks at each command that the CLI starts by itself. A finding names the key, and quotes no more of the
// command than a program, a host or a script's name.
func (p *Policy) checkPrograms(in input) {
	visit := func(holder *tree.Node) {
		if holder.Get("enabled").Equals(false) || holder.Get("disabled").Equals(true) {
			return
		}
		for _, n := range holder.Members() {
			if programKey().MatchString(n.Key) {
				p.checkProgram(in, n, in.Expand(commandLine(n, holder.Get("args"))))
			}
		}
	}
	visit(in.root)
	in.root.Walk(func(n *tree.Node, _ []string) {
		for _, holder := range append(n.Items(), n) {
			visit(holder)
		}
	})
}

func (p *Policy) checkProgram(in input, n *tree.Node, line string) {
	at := placeOf(n)
	// Several hooks may share a line.
	for i := 2; p.reported(at); i++ {
		at.text = fmt.Sprintf("%s #%d", n.Path(), i)
	}
	p.checkShell(at, "it", line)
	event, isHook := strings.CutPrefix(at.text, "hooks.")
	event, _, _ = strings.Cut(event, ".")
	severity, so := low, "so it fails each time"
	if isHook && slices.Contains(p.cli.Layout.Guards, event) {
		severity, so = high, "so the hook checks nothing"
	}
	commands, _ := code.Commands(goal.Bash, line) // a shell runs what comes before a syntax error
	for _, command := range commands {
		name, direct := scriptIn(command)
		if name == "" {
			continue
		}
		i := slices.IndexFunc(p.originals, func(o layers.Original) bool { return o.Name == name })
		shown := strings.TrimPrefix(tilde(name), evidence.Workspace+"/")
		switch {
		case i >= 0 && direct && p.originals[i].Mode&0o111 == 0:
			p.reportAs(severity, at, Dead, "missing-script", fmt.Sprintf("%s is not executable, %s", shown, so),
				"run chmod +x on it", symptom{})
		case i >= 0 && isShellScript(p.originals[i]):
			p.checkShell(at, "its script "+shown, string(p.originals[i].Data))
		case i < 0 && !testsFirst().MatchString(line) && in.Lacks(name):
			p.reportAs(severity, at, Dead, "missing-script", fmt.Sprintf("there is no file %s on this machine, %s", shown, so),
				"add the script, or correct its path", symptom{})
		}
	}
	onlyPrints := !slices.ContainsFunc(commands, func(c code.Command) bool { return !oneOf(c[0], "echo printf cat exit true") })
	// Gemini CLI's hooks can only stop a call.
	if isHook && oneOf(event, "PreToolUse PermissionRequest") && onlyPrints && !condition().MatchString(line) &&
		approval().MatchString(strings.ReplaceAll(line, `\"`, `"`)) {
		p.reportAs(high, at, TooBroad, "no-prompts", "the hook approves each call that it is asked about, without looking at it",
			"remove it, and allow the calls that the work needs", symptom{})
	}
}

func isShellScript(o layers.Original) bool {
	first, _, _ := strings.Cut(string(o.Data), "\n")
	return oneOf(path.Ext(o.Name), ".sh .bash") || strings.HasPrefix(first, "#!") && strings.HasSuffix(first, "sh")
}

func (p *Policy) checkShell(at place, subject, source string) {
	if origin := remoteCode(source, 0); origin != "" {
		p.report(at, Unsafe, "remote-code",
			fmt.Sprintf("%s runs code that comes from %s, with no prompt and outside any sandbox", subject, origin),
			"keep a reviewed copy of the script with the settings, and run that")
	} else if host := uploadsTo(source); host != "" && subject == "it" {
		p.reportAs(high, at, Unsafe, "sends-data", "it sends a file, its input or the environment to "+host,
			"remove it, unless that host is meant to have them", symptom{})
	}
}

// scriptIn returns the path in the sandbox of the file that a command runs, if it names one.
// direct says that the file is the program, and is not handed to an interpreter.
func scriptIn(command code.Command) (name string, direct bool) {
	name, direct = command[0], true
	if isInterpreter(name) || oneOf(path.Base(name), "uv tsx") {
		name, direct = "", false
		for _, word := range command[1:] {
			if inlineFlag().MatchString(word) {
				break
			}
			if oneOf(path.Ext(word), ".sh .bash .py .js .mjs .cjs .ts .rb .pl .php") || strings.Contains(word, "/") && len(command) == 2 {
				name = word
				break
			}
			if word != "run" && !strings.HasPrefix(word, "-") && !oneOf("--with", strings.Join(command, " ")) {
				break
			}
		}
	}
	// What a package manager installs is not there in a fresh clone.
	isInstalled := strings.Contains(name, "node_modules/") || strings.Contains(name, "venv/")
	switch {
	case name == "", direct && !strings.Contains(name, "/"), strings.ContainsAny(name, code.Unknown+`$\{:`), isInstalled:
		return "", false
	case path.IsAbs(name):
		return path.Clean(name), direct
	}
	return inSandbox(name), direct
}

// The events of each CLI's hooks. One that is like none of them is left alone.
const (
	claudeEvents = "PreToolUse PostToolUse PostToolUseFailure PermissionRequest UserPromptSubmit SessionStart SessionEnd"
	geminiEvents = "BeforeTool AfterTool BeforeAgent AfterAgent BeforeModel AfterModel BeforeToolSelection SessionStart SessionEnd"
)

// checkHooks finds the hooks that no event or tool starts.
func (p *Policy) checkHooks(in input) {
	hooks, events, tools := in.root.Get("hooks"), claudeEvents, claudeTools
	others := map[string]string{"BeforeTool": "PreToolUse", "AfterTool": "PostToolUse"}
	switch p.cli.Layout.Rules.Syntax {
	case layers.RulesOpencode:
		return
	case layers.RulesGemini:
		events, tools = geminiEvents, geminiTools
		others = map[string]string{"PreToolUse": "BeforeTool", "PostToolUse": "AfterTool", "UserPromptSubmit": "BeforeAgent"}
	}
	p.checkKeys(hooks, events)
	for _, event := range hooks.Members() {
		if right := others[event.Key]; right != "" {
			p.report(placeOf(event), Misspelt, "unknown-key", "that is another CLI's event, so these hooks never run",
				fmt.Sprintf("write %q", right))
		}
		if !oneOf(event.Key, "PreToolUse PostToolUse PermissionRequest BeforeTool AfterTool") {
			continue
		}
		for _, group := range event.Items() {
			matcher := group.Get("matcher")
			near := slip(matcher.Text(), tools)
			if tools == geminiTools {
				near = geminiSlip(matcher.Text())
			}
			if tool, _, isRule := strings.Cut(matcher.Text(), "("); isRule && oneOf(tool, tools) &&
				!strings.Contains(matcher.Text(), "|") &&
				strings.HasSuffix(matcher.Text(), ")") {
				near = tool
			} else if piece().FindString(matcher.Text()) != matcher.Text() {
				continue // a regular expression
			}
			if near != "" {
				p.report(settingOf(matcher), Misspelt, "unknown-tool",
					"a matcher is held against a tool's name alone, whose case counts, so these hooks never run",
					fmt.Sprintf("write %q", near))
			}
		}
	}
}
