package layers

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/secret"
)

// findServers lists the MCP servers that run on the user's machine, and takes what they need. It drops the remote ones.
func (in *intake) findServers() (err error) {
	for _, t := range in.parsed() {
		lines := t.lines()
		walk(t.tree, nil, func(o *object, at []string) {
			if !slices.ContainsFunc(in.Servers, func(dotted string) bool { return matchesKeys(dotted+".*", at) }) {
				return
			}
			name := at[len(at)-1]
			part := evidence.Part{Kind: evidence.PartServer, Name: name, Layer: t.Layer, Source: lines.find(name)}
			switch server := o.object(name); {
			case server.at("enabled") == false:
			case server.at("command") != nil:
				err = cmp.Or(err, in.takeServer(t, part, server))
			case server.at("url") != nil || server.at("httpUrl") != nil || server.at("tcp") != nil:
				in.unused(part, evidence.StateNotTried, "it is remote")
				o.drop(name)
			}
		})
	}
	return err
}

func (in *intake) takeServer(t *taken, part evidence.Part, server *object) error {
	for _, key := range []string{"command", "args"} {
		swapArguments(server.list(key))
	}
	argv := slices.Concat(texts(append(server.list("command"), server.at("command"))), texts(server.list("args")))
	if len(argv) == 0 {
		return nil
	}
	for _, name := range texts(server.list("env_vars")) {
		in.variables[name] = true
	}
	variables := cmp.Or(server.object("env"), server.object("environment"))
	for _, name := range variables.names() {
		in.readsVariables(variables.text(name))
	}
	in.set.Servers = append(in.set.Servers, Server{Part: part, Argv: argv, Dir: server.text("cwd")})
	in.serverVariables = append(in.serverVariables, variables)
	_, err := in.bring(t.from, true, argv)
	return err
}

// swapArguments puts decoys for the credentials that only their place on a command line gives away.
func swapArguments(args []any) {
	for i, arg := range args {
		text, _ := arg.(string)
		flag, _ := args[max(i-1, 0)].(string)
		afterFlag := strings.HasPrefix(flag, "-") && secret.Named(strings.TrimLeft(flag, "-")) && !strings.HasPrefix(text, "-")
		if (afterFlag || looksRandom(text)) && !isReference(text) && !strings.HasPrefix(text, "/") {
			args[i] = secret.Decoy(text)
		}
	}
}

var longWord = regexp.MustCompile(`^[\w+=-]{20,}$`)

func looksRandom(text string) bool {
	return longWord.MatchString(text) && len(regexp.MustCompile(`\d+`).FindAllString(text, -1)) >= 3
}
