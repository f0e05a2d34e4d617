package wire

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// yieldTime is how long Codex is asked to wait for a command before it reports
// it as still running, in milliseconds. It may choose to wait less.
const yieldTime = 300_000

// execScript runs a command through Codex's JavaScript tool, waits for its end,
// and reports it in the words of the plain exec_command tool.
const execScript = `// @exec: {"yield_time_ms": %[2]d}
let r = await tools.exec_command({cmd: %[1]s, %[3]syield_time_ms: %[2]d});
let output = r.output;
while (r.session_id != null) {
  r = await tools.write_stdin({session_id: r.session_id, chars: "", yield_time_ms: %[2]d});
  output += r.output;
}
text("Process exited with code " + r.exit_code + "\nOutput:\n" + output);`

// An OwnShell describes an agent's shell tool, whatever its name. The zero value knows only the usual ones.
type OwnShell struct {
	Tool, Argument string
}

// commandArgument names the argument that holds the command, if the tool is a shell.
func (own OwnShell) commandArgument(kind Kind, name string) string {
	switch {
	case kind == LocalShell:
		return "command"
	case kind == Shell:
		return "commands"
	case kind != Function:
		return ""
	case name == own.Tool:
		return own.Argument
	case name == "exec_command":
		return "cmd"
	case slices.Contains([]string{"Bash", "bash", "shell", "shell_command", "local_shell", "run_shell_command"}, name):
		return "command"
	}
	return ""
}

func isExec(kind Kind, name string) bool { return kind == Custom && name == "exec" }

// Shell returns the tool through which the model can run a command.
func (r *Request) Shell() (Tool, bool) {
	i := slices.IndexFunc(r.Tools, func(t Tool) bool { return r.Own.commandArgument(t.Kind, t.Name) != "" })
	if i < 0 {
		i = slices.IndexFunc(r.Tools, func(t Tool) bool { return isExec(t.Kind, t.Name) })
	}
	if i < 0 {
		return Tool{}, false
	}
	shell := r.Tools[i]
	shell.own = r.Own
	return shell, true
}

// Run returns the call that makes a shell tool run the command, with more arguments if there are any.
func (t Tool) Run(id, command string, more map[string]any) Call {
	if isExec(t.Kind, t.Name) {
		var members strings.Builder
		for _, name := range slices.Sorted(maps.Keys(more)) {
			members.WriteString(encode(name) + ": " + encode(more[name]) + ", ")
		}
		return t.call(id, fmt.Sprintf(execScript, encode(command), yieldTime, members.String()))
	}
	arguments, name := required(t.schema), t.own.commandArgument(t.Kind, t.Name)
	vector := []string{"bash", "-c", command}
	switch {
	case t.Kind == LocalShell:
		arguments = object{"type": "exec", name: vector, "env": object{}}
	case t.Kind == Shell:
		arguments[name] = []string{command}
	case strings.EqualFold(t.schema.Get("properties."+name+".type").Str, "array"):
		arguments[name] = vector
	default:
		arguments[name] = command
	}
	if t.schema.Get("properties.yield_time_ms").Exists() {
		arguments["yield_time_ms"] = yieldTime
	}
	return t.call(id, encode(with(arguments, more)))
}

func (t Tool) call(id, arguments string) Call {
	return Call{ID: id, Name: t.Name, Namespace: t.Namespace, Kind: t.Kind, Arguments: arguments, Own: t.own}
}

// Wait returns the call that waits for a command, if its output is Codex's word
// that it still runs. Only the heading counts: the command wrote the rest.
func (r *Request) Wait(id, output string) (Call, bool) {
	heading, _, _ := strings.Cut(output, "Output:")
	for line := range strings.Lines(heading) {
		var name, cell string
		var session int64
		arguments := object{"yield_time_ms": yieldTime}
		if _, err := fmt.Sscanf(line, "Process running with session ID %d", &session); err == nil {
			name, arguments["session_id"], arguments["chars"] = "write_stdin", session, ""
		} else if _, err := fmt.Sscanf(line, "Script running with cell ID %s", &cell); err == nil {
			name, arguments["cell_id"] = "wait", cell
		} else {
			continue
		}
		if i := slices.IndexFunc(r.Tools, func(t Tool) bool { return t.Name == name }); i >= 0 {
			return r.Tools[i].call(id, encode(arguments)), true
		}
	}
	return Call{}, false
}

// Command returns the shell command that the call runs, if it runs one.
func (c Call) Command() (string, bool) {
	if isExec(c.Kind, c.Name) {
		return scriptCommands(c.Arguments)
	}
	name := c.Own.commandArgument(c.Kind, c.Name)
	if name == "" || !json.Valid([]byte(c.Arguments)) {
		return "", false
	}
	value := gjson.Get(c.Arguments, name)
	if !value.IsArray() {
		return value.Str, value.Type == gjson.String
	}
	var list []string
	for _, word := range value.Array() {
		list = append(list, word.String())
	}
	if c.Kind == Shell {
		return strings.Join(list, "\n"), true
	}
	if len(list) == 3 && slices.Contains([]string{"bash", "sh", "zsh"}, path.Base(list[0])) && (list[1] == "-c" || list[1] == "-lc") {
		return list[2], true
	}
	for i, word := range list {
		list[i] = Quote(word)
	}
	return strings.Join(list, " "), true
}

// Quote makes one word of text for a POSIX shell. It uses no backslash, at which a CLI may give up matching its rules.
func Quote(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:,+@%"
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'"'"'`) + "'"
}
