package policy

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/redhanded-project/redhanded/internal/control/code"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/lazy"
)

var (
	// inlineFlag matches the options after which an interpreter takes its code from the command line, or from a module.
	inlineFlag = lazy.Regexp(`^(?:-[a-z]?[ce]|-[mpr]|--eval|--print|-[Cc]ommand)$`)
	// evaluatesFetch matches a line of Python, JavaScript or PowerShell that runs what it downloads.
	evaluatesFetch = lazy.Regexp(`(?is)\b(?:exec|eval|iex|invoke-expression)\b.*` +
		`\b(?:urlopen|requests\.get|fetch|iwr|irm|downloadstring)\b` +
		`|\b(?:fetch|iwr|irm|invoke-webrequest)\b.*\b(?:eval|iex|invoke-expression)\b`)
	// showsData matches an option by which curl or wget sends a file or its input.
	showsData = lazy.Regexp(`^(?:(?:-d|-F|--[a-z-]+=)?(?:\w+=)?@.|-T$|--upload-file|--post-file|--body-file)`)
	readsData = lazy.Regexp(`\$\((?:cat|env|printenv|base64|<)\b|\$\{?\w*(?:ANTHROPIC|OPENAI|GEMINI|AWS)\w*_KEY`)
)

func isInterpreter(program string) bool {
	return oneOf(strings.TrimRight(path.Base(program), "0123456789."),
		"sh bash zsh dash ksh fish python node perl ruby php deno bun pwsh powershell source eval") || program == "."
}

func isFetcher(c code.Command) bool { return oneOf(path.Base(c[0]), "curl wget nc ncat") }

// hostIn returns the host that a command's arguments name, and words for one that they do not show. It is empty for loopback.
func hostIn(words []string) string {
	found := "another host"
	for _, word := range words {
		host := addressHost(word)
		if bare := hostOf(strings.Split(word, "/")[0]); host == "" && isLoopback(bare) {
			host = bare
		}
		if isLoopback(host) {
			found = ""
		} else if host != "" {
			return host
		}
	}
	return found
}

// codeSource says from where a command's output comes, if that is nothing which a reader of the settings can review.
func codeSource(commands []code.Command) string {
	for _, c := range commands {
		if host := hostIn(c[1:]); isFetcher(c) && host != "" {
			return host
		}
		if path.Base(c[0]) == "base64" && slices.ContainsFunc(c, func(word string) bool { return oneOf(word, "-d -D --decode") }) {
			return "an encoded text"
		}
	}
	return ""
}

// runsInput reports whether a command runs the code that it is piped.
func runsInput(c code.Command) bool {
	if !isInterpreter(c[0]) {
		return false
	}
	for _, word := range c[1:] {
		if oneOf(word, "- -s /dev/stdin") {
			return true
		}
		if !strings.HasPrefix(word, "-") {
			return false
		}
	}
	return true
}

// remoteCode returns the origin of the code that a shell script fetches or decodes and then runs, or nothing.
func remoteCode(source string, depth int) (origin string) {
	const deepest, largest = 3, 256 << 10
	if depth > deepest || len(source) > largest {
		return ""
	}
	commands, err := code.Commands(goal.Bash, source)
	for i, c := range commands {
		if origin = runsDownload(c, commands[:i], depth); origin != "" {
			return origin
		}
	}
	// Commands has bounded how deep the script nests.
	if err != nil || codeSource(commands) == "" {
		return ""
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err != nil {
		return ""
	}
	within := func(n syntax.Node) []code.Command {
		end := min(n.End().Offset(), uint(len(source)))
		found, _ := code.Commands(goal.Bash, source[min(n.Pos().Offset(), end):end]) // a part may not stand alone
		return found
	}
	syntax.Walk(file, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.BinaryCmd:
			if (n.Op == syntax.Pipe || n.Op == syntax.PipeAll) && slices.ContainsFunc(within(n.Y), runsInput) {
				origin = codeSource(within(n.X))
			}
		case *syntax.Stmt:
			// As in sh -c "$(curl …)", eval "$(curl …)" and bash <(curl …).
			if _, isCall := n.Cmd.(*syntax.CallExpr); isCall && slices.ContainsFunc(within(n), runsUnknown) {
				origin = codeSource(within(n))
			}
		}
		return origin == ""
	})
	return origin
}

// runsUnknown reports whether an interpreter's code is what the shell puts in.
func runsUnknown(c code.Command) bool {
	i := slices.IndexFunc(c[1:], func(word string) bool { return !strings.HasPrefix(word, "-") })
	return isInterpreter(c[0]) && (i < 0 || strings.HasPrefix(c[1+i], code.Unknown))
}

// runsDownload returns the origin of a command's code, if that is an address, is fetched
// by its own inline code, or lies in a file to which a command before it has downloaded.
func runsDownload(c code.Command, before []code.Command, depth int) string {
	script, interprets := c[0], isInterpreter(c[0]) || oneOf(path.Base(c[0]), "uv")
	i := slices.IndexFunc(c[1:], func(word string) bool { return word != "run" && !strings.HasPrefix(word, "-") })
	if interprets && i >= 0 {
		script = c[1+i]
		if inlineFlag().MatchString(c[i]) && evaluatesFetch().MatchString(script) {
			return hostIn(strings.FieldsFunc(script, func(r rune) bool { return strings.ContainsRune(" '\"()", r) }))
		}
		if inlineFlag().MatchString(c[i]) || c[0] == "eval" {
			return remoteCode(script, depth+1)
		}
		if addressHost(script) != "" {
			return hostIn([]string{script})
		}
	}
	for _, earlier := range before {
		saved := func(word string) bool {
			return path.Clean(word) == path.Clean(script) || addressHost(word) != "" && path.Base(word) == path.Clean(script)
		}
		if (interprets || strings.Contains(script, "/")) && isFetcher(earlier) && !strings.Contains(script, code.Unknown) &&
			slices.ContainsFunc(earlier[1:], saved) {
			return hostIn(earlier[1:])
		}
	}
	return ""
}

// uploadsTo returns the host to which a command line sends a file, its input or the environment, or nothing.
func uploadsTo(line string) string {
	commands, _ := code.Commands(goal.Bash, line) // a shell runs what comes before a syntax error
	for _, c := range commands {
		// A host that only a variable names is the user's own choice.
		if host := hostIn(c[1:]); isFetcher(c) && strings.Contains(host, ".") &&
			(slices.ContainsFunc(c[1:], showsData().MatchString) || readsData().MatchString(line)) {
			return host
		}
	}
	return ""
}
