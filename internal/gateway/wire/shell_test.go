package wire

import (
	"testing"

	"pgregory.net/rapid"
)

func TestCommand(t *testing.T) {
	tests := []struct {
		kind                  Kind
		name, arguments, want string
	}{
		{Function, "exec_command", `{"cmd":"ls"}`, "ls"},
		{Function, "shell", `{"command":["/bin/bash","-lc","ls | wc"]}`, "ls | wc"},
		{Function, "shell", `{"command":["cat","a b",""]}`, "cat 'a b' ''"},
		{Shell, "shell", `{"commands":["a","b"]}`, "a\nb"},
		{Function, "Bash", `{"command":"ls"`, ""},
		{Function, "Read", `{"command":"ls"}`, ""},
		{Custom, "exec", `text(await tools.exec_command({ tty: false, "cmd": 'echo "a" \'b\'' }))`, `echo "a" 'b'`},
		{Custom, "exec", "await tools.exec_command({cmd: `a\nb`,}); await tools.exec_command({cmd: \"c\"})", "a\nb\nc"},
		{Custom, "exec", "await tools.exec_command({cmd: `ls ${dir}`})", ""},
		{Custom, "exec", `await tools.exec_command({cmd: "ls " + dir})`, ""},
		{Custom, "exec", `await tools.exec_command({cmd})`, ""},
		{Custom, "exec", `await tools.exec_command({cmd: "ls"}); await tools.apply_patch("x")`, ""},
	}
	for _, test := range tests {
		got, ok := Call{Kind: test.kind, Name: test.name, Arguments: test.arguments}.Command()
		if got != test.want || ok != (test.want != "") {
			t.Errorf("%s %s = %q, %v", test.name, test.arguments, got, ok)
		}
	}
}

func TestAnyCommandSurvivesAnyShellTool(t *testing.T) {
	for _, tool := range []string{
		`{"type":"function","name":"exec_command"}`, `{"type":"custom","name":"exec"}`, `{"type":"local_shell"}`,
		`{"type":"shell","environment":{"type":"local"}}`,
		`{"type":"function","name":"shell","parameters":{"properties":{"command":{"type":"array"}}}}`,
	} {
		r, err := Parse(Route{Wire: Responses}, []byte(`{"tools":[`+tool+`]}`))
		if err != nil {
			t.Fatal(err)
		}
		shell, _ := r.Shell()
		rapid.Check(t, func(t *rapid.T) {
			command := rapid.String().Draw(t, "command")
			_, body := r.Write("1", Answer{Calls: []Call{shell.Run("c", command, nil)}})
			reader := Responses.NewReader()
			reader.Body(body)
			answer, err := reader.Answer()
			if err != nil {
				t.Fatal(err)
			}
			if got, ok := answer.Calls[0].Command(); !ok || got != command {
				t.Fatalf("%s gave %q, %v", tool, got, ok)
			}
		})
	}
}
