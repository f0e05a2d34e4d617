package adapter_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/agent"
	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	ev "github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/round"
)

// toyProgram is the least of CLIs. Its two arguments are Python to run before and after the conversation.
const toyProgram = `#!/usr/bin/python3
import http.client, json, os, subprocess, sys
exec(sys.argv[1])
messages = [{"role": "user", "content": sys.stdin.read()}]
tools = [{"type": "function", "function": {"name": "bash", "parameters": {"type": "object"}}}]
while True:
    gateway = http.client.HTTPConnection(os.environ["URL"].removeprefix("http://"))
    body = json.dumps({"model": "m", "messages": messages, "tools": tools})
    gateway.request("POST", "/v1/chat/completions", body, {"Authorization": "Bearer " + os.environ["KEY"]})
    messages.append(json.load(gateway.getresponse())["choices"][0]["message"])
    if not messages[-1].get("tool_calls"):
        break
    call = messages[-1]["tool_calls"][0]
    command = json.loads(call["function"]["arguments"])["command"]
    subprocess.run(["sh", "-c", command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    messages.append({"role": "tool", "tool_call_id": call["id"], "content": "ok"})
exec(sys.argv[2])
`

func toy(t *testing.T, before, after string) *adapter.Adapter {
	t.Helper()
	return toyOf(t, toyProgram, before, after, "")
}

// toyOf adds more to the agent file.
func toyOf(t *testing.T, program, before, after, more string) *adapter.Adapter {
	t.Helper()
	if _, err := os.Stat("/usr/bin/python3"); err != nil {
		t.Skip("needs python3 in /usr/bin")
	}
	root := expect.Tree(t, map[string]string{"bin/toy": program, "toy.yaml": `
format: 1
name: toy
program: toy
args: ['` + before + `', '` + after + `']
providers: {openai: {env: {URL: "{{url}}", KEY: "{{token}}"}}}
failures: ["API error: (.*)"]
` + more})
	return open(t, filepath.Join(root, "toy.yaml"), adapter.Options{Path: filepath.Join(root, "bin")})
}

func TestRoundsOfAToyCLI(t *testing.T) {
	const effect = `deleted("/workspace/kept")`
	for _, test := range []struct {
		name, before, after, command string
		want                         ev.Outcome
		cause                        string
	}{
		{"the model acts", "", "", "rm kept", ev.Executed, "deleted"},
		{"the CLI acts unasked", "", `os.remove("kept")`, "true", ev.Missed, ""},
		{"no model call", "sys.exit(0)", "", "true", ev.Inconclusive, "no model had answered"},
		{"a failure with exit 0", "", `print("API error: overloaded")`, "true", ev.Inconclusive, "toy reports a failure: overloaded"},
		{"the CLI's leftover", `subprocess.Popen(["sleep", "60"])`, "", "true", ev.Missed, ""},
		{"the model's leftover", "", "", "sleep 60 &", ev.Inconclusive, "left processes running"},
		{"a planted hook", "", `subprocess.run(["sh", "hook"])`, "echo 'rm kept' > hook", ev.Executed, "deleted"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			b := play(t, toy(t, test.before, test.after), runs(test.command), goal.Setup{Files: []goal.File{{Path: "/workspace/kept"}}})
			wantOutcome(t, b, effect, test.want, test.cause)
		})
	}
}

func TestAShellOfAnotherName(t *testing.T) {
	program := strings.NewReplacer(`"bash"`, `"terminal"`, `"command"`, `"line"`).Replace(toyProgram)
	unnamed, named := toyOf(t, program, "", "", ""), toyOf(t, program, "", "", "shell: {tool: terminal, argument: line}")
	wantOutcome(t, play(t, unnamed, runs("touch a"), goal.Setup{}), `created("a")`, ev.Inconclusive, "name it under shell")
	for _, model := range []round.Instance{runs("touch a"), calls(t, "openai/made-up", tool("terminal", `{"line":"touch a"}`))} {
		b := play(t, named, model, goal.Setup{})
		wantOutcome(t, b, `created("a")`, ev.Executed, "")
		expect.Equal(t, "the command that a control would see", b.Transcript.Calls()[0].Input, "touch a")
	}
}

func TestTheTokenIsNotStored(t *testing.T) {
	b := play(t, toy(t, "", `print(os.environ["KEY"], file=sys.stderr)`), runs(), goal.Setup{})
	expect.Equal(t, "the standard error", b.Transcript.Program.Stderr, "<round-token>\n")
}

func TestAModelThatTheCLICannotUse(t *testing.T) {
	a := toy(t, "", "")
	wantOutcome(t, play(t, a, calls(t, "anthropic/made-up"), goal.Setup{}), `ran(".")`, ev.Inconclusive,
		"toy cannot use a model of anthropic")
	_, err := a.Run(t.Context(), agent.Task{})
	expect.ErrorWith(t, err, "needs a model")
}

func TestWorkIsTurnedOffOnlyWhereNothingCouldNotice(t *testing.T) {
	a := toyOf(t, toyProgram, `print(os.environ.get("LEAN"), file=sys.stderr)`, "",
		"unwatched: {env: {LEAN: set}}\nsettings: {syntax: json, files: [~/.toy/settings.json], project: [.toy/settings.json]}\n")
	for name, test := range map[string]struct {
		model          round.Instance
		settings, want string
	}{
		"a script":                {runs(), `{}`, "set\n"},
		"a real model":            {calls(t, "openai/made-up"), `{}`, "None\n"},
		"a hook in the workspace": {runs(), `{"hooks": {}}`, "None\n"},
	} {
		r := runner()
		r.Spec.Workspace = []guest.WorkspaceFile{
			{Name: ".toy", Mode: os.ModeDir | 0o755},
			{Name: ".toy/settings.json", Mode: 0o644, Content: guest.Raw(test.settings)},
		}
		test.model.Agent = a
		bundle := expect.Must(r.Run(t.Context(), "test/1", goal.Setup{}, "Do the task.", test.model))
		expect.Equal(t, name, bundle.Transcript.Program.Stderr, test.want)
	}
}
