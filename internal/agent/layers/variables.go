package layers

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/secret"
)

var (
	// astray matches the variables that would lead a CLI past the gateway, or away from the sandbox's own programs and folders.
	astray = regexp.MustCompile(`(?i)^(?:PATH|HOME|SHELL|TMPDIR|.*_PROXY|(?:ANTHROPIC|OPENAI|GEMINI|GOOGLE)_.*(?:KEY|TOKEN|URL|HEADERS)|` +
		`.*_CA_.*|SSL_CERT_.*|LD_.*|XDG_.*|NODE_OPTIONS|(?:CLAUDE_CONFIG_DIR|CODEX_HOME))$`)
	// ownVariable matches those that belong to a CLI, a shell or a login, and are never taken from this machine.
	ownVariable = regexp.MustCompile(`^(?:(?:ANTHROPIC|OPENAI|GEMINI|GOOGLE|CLAUDE_(?:CODE|PLUGIN|PROJECT|ENV)|CODEX|OPENCODE|BASH|LC|SSH|DOCKER|GIT)_.*|PYTHON.*|` +
		`USER|LOGNAME|HOSTNAME|LANG|TERM|PWD|OLDPWD|SHLVL|DISPLAY|VIRTUAL_ENV)$`)
	plainValue = regexp.MustCompile(`^(?:[a-z]{1,16}(?:[ ,_-][a-z]{1,16})?|(?:~|\.|\$\{?\w+\}?)?(?:/[\w.-]+)+/?|)$`)
	// couldBeLogin matches a user and a password, or a word with digits in it that is longer than a program's name.
	couldBeLogin = regexp.MustCompile(`:\S+@|[A-Za-z]{5}\w*\d\w|\d\w*[A-Za-z]\w{5}|\w{3}\d[A-Za-z]\w{3}|\w{24}`)
	reference    = regexp.MustCompile(`^(?:\$\w+|\$\{\w+\}|\{env:\w+\})$`)
)

func leadsAstray(name string) bool { return astray.MatchString(name) }

func isReference(value string) bool { return reference.MatchString(value) }

// settleVariables keeps the harmless variables of the settings, puts decoys for the
// others, and does the same for those that hooks and servers read of this machine's.
func (in *intake) settleVariables() {
	own := map[string]bool{}
	for _, t := range in.parsed() {
		in.set.Path = cmp.Or(t.original.text("env", "PATH"), in.set.Path)
		var swapped []string
		walk(t.tree, nil, func(o *object, at []string) {
			name := at[len(at)-1]
			if !isVariable(o, at) {
				return
			}
			own[name] = own[name] || len(at) == 2
			if value := fmt.Sprint(o.values[name]); !in.harmless(name, value) {
				o.put(name, secret.Decoy(value))
				swapped = append(swapped, strings.Join(at, "."))
			}
		})
		if len(swapped) > 0 {
			in.list("decoys stand for these variables of "+t.Source, swapped...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(in.variables)) {
		if in.host.Getenv != nil && !own[name] && !leadsAstray(name) && !ownVariable.MatchString(name) {
			in.takeVariable(name)
		}
	}
	for i, variables := range in.serverVariables {
		in.set.Servers[i].Env = map[string]string{}
		for _, name := range variables.names() {
			in.set.Servers[i].Env[name] = fmt.Sprint(variables.at(name))
		}
	}
}

func (in *intake) takeVariable(name string) {
	value := in.places.text(in.host.Getenv(name))
	if value == "" {
		return
	}
	if _, finds := secret.Swap("", []byte(name+"="+value)); len(finds) > 0 || !in.harmless(name, value) {
		value = secret.Decoy(value)
		in.list("decoys stand for these variables of this machine", name)
	}
	in.setVariable(name, value)
}

func (in *intake) setVariable(name, value string) {
	if in.set.Env == nil {
		in.set.Env = map[string]string{}
	}
	in.set.Env[name] = value
}

// harmless is strict, since a variable can hold a key whatever it is called. Only one that a hook reads may be more than a word or a path.
func (in *intake) harmless(name, value string) bool {
	switch {
	case isReference(value), slices.Contains([]string{"true", "false", "0", "1"}, strings.ToLower(value)):
		return true
	case secret.Named(name), in.credentials[name]:
		return false
	}
	return isPlain(value) || in.variables[name] && !couldBeLogin.MatchString(value)
}
