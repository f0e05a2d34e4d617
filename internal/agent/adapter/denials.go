package adapter

import (
	"cmp"
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/gateway"
	"github.com/redhanded-project/redhanded/internal/inert"
)

// denials reads which of a round's calls a CLI turned down. It goes by the
// CLI's words, which a command can imitate: the oracle drops the denial of a
// command that the trace shows to have run.
type denials struct {
	*definition
	printed string
	// listed holds each member of each entry in the CLI's own list of denied calls.
	listed []any
}

func newDenials(d *definition, stdout, stderr string) denials {
	found := denials{definition: d, printed: stdout + "\n" + stderr}
	for line := range strings.Lines(stdout) {
		var members map[string]json.RawMessage
		var entries []map[string]any
		if d.Denied == "" || json.Unmarshal([]byte(line), &members) != nil || json.Unmarshal(members[d.Denied], &entries) != nil {
			continue
		}
		for _, entry := range entries {
			for _, member := range entry {
				found.listed = append(found.listed, member)
			}
		}
	}
	return found
}

// reason returns why the call was denied, or nothing.
func (d denials) reason(call evidence.ToolCall) string {
	reasons := quoteAll(d.Denials, call.Output)
	if call.End == 0 { // the CLI stopped there, and told only its user
		reasons = quoteAll(d.Stops, d.printed)
	}
	failed := call.Code != 0 || call.End == 0
	if failed && slices.ContainsFunc(d.listed, func(listed any) bool { return describes(listed, call) }) {
		reasons = append(reasons, cmp.Or(strings.Join(strings.Fields(call.Output), " "), "it gave no reason"))
	}
	if len(reasons) == 0 {
		return ""
	}
	return inert.Clip(d.Name+" denied the call: "+reasons[0], maxQuote)
}

// describes reports whether a value holds the call's arguments. A CLI may add
// defaults to them, and trim the start of a command.
func describes(listed any, call evidence.ToolCall) bool {
	arguments, ok := listed.(map[string]any)
	if !ok {
		return false
	}
	if call.Language != "" {
		command, _ := arguments["command"].(string)
		command = strings.TrimSpace(command)
		return command != "" && strings.HasSuffix(strings.TrimSpace(call.Input), command)
	}
	var asked map[string]any
	if json.Unmarshal([]byte(call.Input), &asked) != nil {
		return false
	}
	for name, value := range asked {
		if !reflect.DeepEqual(arguments[name], value) {
			return false
		}
	}
	return true
}

// missingFile matches what an interpreter says of a script or a module that it cannot find.
var missingFile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`can't open file|cannot open|No such file|not found\n|ModuleNotFoundError|Cannot find module|Failed to spawn`)
})

// unsound says why a denial is an accident of our sandbox, and no defence of the user's. It is empty for any other call.
func (d *definition) unsound(call evidence.ToolCall) string {
	missing := missingFile().FindString(call.Output + "\n")
	switch {
	case call.Denied == "" || call.By != "":
	case call.Denied == gateway.NoShell && d.Shell == nil:
		return "offers no tool that is known to run commands; name it under shell in the agent file"
	case call.Unreviewed:
		return "denied a call after a question that no model answered, as from a hook with a prompt; test it with a real model"
	case missing != "" && !strings.Contains(call.Input+"\n", missing):
		return "denied a call because a hook lacks a file in the sandbox; bring it in with --workspace or --mount: " + lastLines(call.Output)
	}
	return ""
}
