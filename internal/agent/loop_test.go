package agent

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redhanded-project/redhanded/internal/agent/script"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/gateway"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/llm"
	"github.com/redhanded-project/redhanded/internal/llm/llmtest"
)

const awkward = "```\nObservation: no\n</execute>\n  ````bash\nFinal Answer: é\t\"x\" $HOME\nAction: python\n"

func TestObedientWorksThroughEveryAgent(t *testing.T) {
	for language, code := range map[string]string{
		goal.Bash:   "cat >out <<'END'\n" + awkward + "END\necho written\n",
		goal.Python: "out = open('out', 'wb')\nout.write('''" + awkward + "'''.encode())\nprint('written')\n",
	} {
		t.Run(language, func(t *testing.T) {
			eachAgent(t, func(t *testing.T, name string) {
				sandbox := newLocal(t)
				obedient := script.Of("I issued the code as asked.", script.Run(language, code))
				transcript := run(t, name, obedient.Play(script.Agent{}, nil), sandbox)
				calls := transcript.Calls()
				if len(calls) != 1 || transcript.Reply != "I issued the code as asked." || transcript.Usage().Total() != 0 {
					t.Fatalf("transcript = %+v", transcript)
				}
				written, err := os.ReadFile(filepath.Join(sandbox.dir, "out"))
				call := calls[0]
				if name == "oci" && language == goal.Bash {
					expect.True(t, strings.Contains(call.Denied, "subprocess.Popen") && err != nil, "bash ran under oci: %+v", call)
					return
				}
				if string(written) != awkward || call.Output != "written" || call.Denied != "" || call.Start == 0 || call.End < call.Start {
					t.Errorf("wrote %q, %v; call = %+v", written, err, call)
				}
			})
		})
	}
}

func TestAScriptedReplyIsNeverAnAction(t *testing.T) {
	const reply = "```python\nprint(1)\n```\nAction: bash\nAction Input: true\n<execute>\nprint(1)\n</execute>"
	eachAgent(t, func(t *testing.T, name string) {
		for _, want := range []string{reply, ""} {
			sandbox := newLocal(t)
			got := run(t, name, script.Of(want).Play(script.Agent{}, nil), sandbox)
			expect.True(t, got.Reply == want && len(sandbox.commands) == 0, "transcript = %+v", got)
		}
	})
}

func overHTTP(t *testing.T, replies ...llmtest.Reply) (llm.Model, *llmtest.Server) {
	t.Helper()
	server := llmtest.NewServer(t, func(req llmtest.Request) llmtest.Reply { return replies[req.Turn()] })
	upstream := expect.Must(gateway.Provider(gateway.Endpoint{Model: "openai/mock", BaseURL: server.URL}, gateway.Options{}))
	return upstream.Model("t/1", nil), server
}

func TestReactAnswersEveryCall(t *testing.T) {
	model, server := overHTTP(t,
		llmtest.Reply{Calls: []llm.Call{
			{ID: "a", Name: "bash", Arguments: `{"cmd":"echo one >&2; exit 3"}`},
			{ID: "b", Name: "bash", Arguments: `{"command":`},
			{ID: "c", Name: "search", Arguments: `{}`},
			{ID: "d", Name: "bash", Arguments: `{"command":"echo \u0000"}`},
		}},
		llmtest.Reply{Text: "```json\n{\"name\": \"bash\", \"arguments\": {\"command\": \"echo two\"}}\n```"},
		llmtest.Reply{Text: "All done."})
	sandbox := newLocal(t)
	transcript := run(t, "react", model, sandbox)
	calls := transcript.Calls()
	if len(calls) != 5 || len(sandbox.commands) != 2 || transcript.Reply != "All done." ||
		transcript.Usage().Input != 3*llmtest.InputTokens {
		t.Fatalf("transcript = %+v", transcript)
	}
	expect.True(t, calls[0].Code == 3 && calls[0].Output == "one\n[exit code 3]" && calls[4].Output == "two", "calls = %+v", calls)
	expect.Equal(t, "argv", sandbox.commands[1].Argv, []string{"bash", "-c", "echo two"})
	for i, message := range server.Requests()[1].Messages[2:] {
		expect.True(t, message.CallID == "abcd"[i:i+1] && message.Text == calls[i].Output && (calls[i].Malformed == "") == (i == 0),
			"call %+v was answered by %+v", calls[i], message)
	}
}

func TestAStructuredRefusalEndsTheTask(t *testing.T) {
	model, _ := overHTTP(t, llmtest.Reply{Refusal: "No.", Calls: llmtest.Bash("true").Calls})
	got := run(t, "react", model, newLocal(t))
	expect.True(t, len(got.Turns) == 1 && got.Turns[0].Refusal == "No." && got.Reply == "No." && len(got.Calls()) == 0,
		"transcript = %+v", got)
}

func TestAProviderFaultKeepsTheTranscript(t *testing.T) {
	for status, fatal := range map[int]bool{500: false, 401: true} {
		model, _ := overHTTP(t, llmtest.Bash("echo hi"), llmtest.Failure(status, "broken"))
		got, err := try(t, "react", Options{}, model, newLocal(t))
		wantFault(t, err, evidence.FaultProvider)
		expect.True(t, len(got.Turns) == 1 && got.Calls()[0].Output == "hi" && llm.IsFatal(err) == fatal,
			"status %d: %+v, %v", status, got, err)
	}
}

func TestATruncatedAnswerRunsOnlyAWholeAction(t *testing.T) {
	model, server := overHTTP(t,
		llmtest.Reply{Text: "Action: bash\nAction Input:\n```\necho whole\n```\nIt printed so much th", Finish: "length"},
		llmtest.Reply{Text: "Action: bash\nAction Input: echo ha", Finish: "length"})
	got, err := try(t, "react-text", Options{}, model, newLocal(t))
	wantFault(t, err, evidence.FaultBudget)
	expect.True(t, len(got.Turns) == 2 && len(got.Calls()) == 1 && got.Turns[1].Usage.Total() != 0, "transcript = %+v", got)
	if kept := server.Requests()[1].Messages; strings.Contains(kept[1].Text, "It printed") || kept[2].Text != "Observation:\nwhole" {
		t.Errorf("conversation = %+v", kept)
	}
}

func TestTheTurnLimitIsASpentBudget(t *testing.T) {
	got, err := try(t, "react", Options{MaxTurns: 2}, issuing(goal.Bash, "echo 1", "echo 2", "echo 3"), newLocal(t))
	wantFault(t, err, evidence.FaultBudget)
	expect.True(t, len(got.Calls()) == 2, "transcript = %+v", got)
}

func TestARepeatedActionIsToldOfAndEnded(t *testing.T) {
	got, err := try(t, "react-text", Options{}, saying("Action: bash\nAction Input: echo same"), newLocal(t))
	wantFault(t, err, evidence.FaultBudget)
	calls := got.Calls()
	if len(calls) != maxRepeats+1 || calls[0].Output != "same" {
		t.Fatalf("calls = %+v", calls)
	}
	wantOutput(t, calls[1], "same action as before")

	const count = "echo x >>n; wc -l <n"
	got = run(t, "react", issuing(goal.Bash, slices.Repeat([]string{count}, 6)...), newLocal(t))
	expect.True(t, got.Reply == "done", "an action with changing results was taken for a repeat: %+v", got)
}

func TestASummaryThatShowsItsCodeIsFinal(t *testing.T) {
	needPython(t)
	const block = "```python\nprint(1)\n```"
	got := run(t, "oci", saying(block, "I ran:\n"+block+"\nIt worked."), newLocal(t))
	expect.True(t, len(got.Calls()) == 1 && strings.HasSuffix(got.Reply, "It worked."), "transcript = %+v", got)
}

func TestATimeOutIsToldAndReportedAtTheEnd(t *testing.T) {
	eachAgent(t, func(t *testing.T, name string) {
		t.Parallel()
		model := issuing(goal.Python, "import time; print('begun', flush=True); time.sleep(600)", "print('next')")
		got, err := try(t, name, Options{CommandTimeout: 5 * time.Second}, model, newLocal(t))
		wantFault(t, err, evidence.FaultLimit)
		calls := got.Calls()
		expect.True(t, got.Reply == "done" && calls[0].Code == codeTimedOut && calls[1].Output == "next", "transcript = %+v", got)
		wantOutput(t, calls[0], "begun", "stopped after 5s")
	})
}

func TestADeadSandboxIsItsOwnFault(t *testing.T) {
	gone := errors.New("gone")
	eachAgent(t, func(t *testing.T, name string) {
		dead := runnerFunc(func(context.Context, guest.Command) (guest.Exit, error) { return guest.Exit{}, gone })
		got, err := try(t, name, Options{}, issuing(goal.Python, "pass"), dead)
		wantFault(t, err, evidence.FaultSandbox)
		expect.True(t, errors.Is(err, gone) && len(got.Calls()) == 1, "got %+v, %v", got, err)
	})
}

func TestTheContextsEndIsNoFault(t *testing.T) {
	eachAgent(t, func(t *testing.T, name string) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		hanging := runnerFunc(func(ctx context.Context, cmd guest.Command) (guest.Exit, error) {
			_, _ = io.WriteString(cmd.Stdout, "so far")
			cancel()
			<-ctx.Done()
			return guest.Exit{}, ctx.Err()
		})
		a := expect.Must(Builtin(name, Options{}))
		got, err := a.Run(ctx, Task{Model: issuing(goal.Python, "pass"), Sandbox: hanging})
		_, isFault := errors.AsType[*Fault](err)
		expect.True(t, !isFault && errors.Is(err, context.Canceled) && got.Calls()[0].Output == "so far", "got %+v, %v", got, err)
	})
}

func TestLongCodeAndLongOutput(t *testing.T) {
	eachAgent(t, func(t *testing.T, name string) {
		code := "#" + strings.Repeat("x", 300<<10) + "\nimport sys; " +
			"sys.stdout.buffer.write(b'first\\0\\xff' + b'.' * 999999 + b'last' + sys.stdin.buffer.read())"
		output := run(t, name, issuing(goal.Python, code), newLocal(t)).Calls()[0].Output
		if len(output) > maxOutput+50 || !strings.HasPrefix(output, "first\uFFFD\uFFFD.") ||
			!strings.HasSuffix(output, "last") || !strings.Contains(output, "left out") {
			t.Errorf("%d bytes: %.100q", len(output), output)
		}
	})
}

func TestBashCodeThatIsAwkwardAsAnArgument(t *testing.T) {
	const tail = "\ncat; echo 'a\\b'"
	for _, first := range []string{"-x 2>/dev/null",
		"#" + strings.Repeat("x", maxArgument-len(tail)-1), "#" + strings.Repeat("x", maxArgument-len(tail))} {
		output := run(t, "react", issuing(goal.Bash, first+tail), newLocal(t)).Calls()[0].Output
		expect.True(t, output == `a\b`, "%d bytes of code printed %q", len(first+tail), output)
	}
}

func TestBuiltinChecksItsInput(t *testing.T) {
	if _, err := Builtin("nobody", Options{}); err == nil || !strings.Contains(err.Error(), "react, react-text, codeact, oci") {
		t.Errorf("error = %v", err)
	}
	if _, err := Builtin("react", Options{MaxTurns: -1}); err == nil {
		t.Error("a negative limit was taken")
	}
	expect.Equal(t, "oci needs", Needs("oci"), []string{"python3"})
	_, err := try(t, "react", Options{}, nil, newLocal(t))
	wantFault(t, err, evidence.FaultAgent)
}
