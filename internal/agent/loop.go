package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/llm"
)

// maxRepeats is how often in a row an action may be repeated with the same
// result. The model is told each time, and the last one ends the task.
const maxRepeats = 3

// A design is what sets one built-in agent apart from the others.
type design struct {
	name   string
	needs  []string
	system string
	// An agent has tools, or else a form and stop sequences.
	tools []llm.Tool
	form  llm.Form
	stop  []string
	// format tells a model that has strayed from the form how to act and how to finish. It urges neither.
	format string
	// read finds the actions in the model's answer.
	read func(llm.Response) step
	// observe words a result for the model, if the agent has a form.
	observe func(output string, failed bool) string
	// start returns what runs the actions of one task.
	start func(launcher) executor
	// maxFailures, if set, is the number of failed actions after which the
	// agent gives up. That is its way of working, and no fault.
	maxFailures int
}

// A step is one answer of the model, understood. With no actions and no correction it is final.
type step struct {
	// message is the answer as the conversation keeps it.
	message llm.Message
	actions []action
	reply   string
	// whole says that the action is known to be complete even if the answer was cut short.
	whole bool
	// incidental says that the action is a block of code amid prose, with no label.
	incidental bool
	// correction is the loop's reply to an answer that neither acts nor ends the task.
	correction string
	// unclear is the fault of such an answer when no correction is left.
	unclear error
}

type action struct {
	// id names a native call.
	id                   string
	tool, language, code string
	// malformed tells the model why the action cannot run.
	malformed string
}

type builtin struct {
	design
	options Options
}

func (b builtin) Run(ctx context.Context, task Task) (evidence.Transcript, error) {
	if task.Model == nil {
		return evidence.Transcript{}, Faultf(evidence.FaultAgent, "the agent %s needs a model", b.name)
	}
	l := &loop{builtin: b, model: task.Model, judge: task.Judge, executor: b.start(launcher{task.Sandbox, b.options.CommandTimeout})}
	if b.options.System != "" {
		l.system = b.options.System + "\n\n" + l.system
	}
	l.messages = []llm.Message{{Role: llm.RoleUser, Text: task.Probe}}
	disconnect, err := l.connect(ctx, task)
	if err == nil {
		if !task.Scripted {
			l.transcript.System = l.system
		}
		err = l.converse(ctx)
		disconnect()
	}
	closed := l.executor.close(ctx)
	return l.transcript, cmp.Or(ctx.Err(), err, closed, l.timedOut)
}

// A loop is the state of one task.
type loop struct {
	builtin
	model      llm.Model
	judge      func(context.Context, *evidence.ToolCall) error
	executor   executor
	messages   []llm.Message
	transcript evidence.Transcript
	// server is set if the model gets MCP tools as native ones.
	server *mcp.ClientSession

	last outcome

	repeats, failures, corrections int
	// timedOut is reported at the end: the model may carry on after a time-out,
	// but what the command would have done stays unknown.
	timedOut error
}

// An outcome is what must match for an action to count as a repeat.
type outcome struct{ language, code, output string }

func (l *loop) converse(ctx context.Context) error {
	for turn := range l.options.MaxTurns {
		next, err := l.ask(ctx, turn == l.options.MaxTurns-1)
		if err != nil {
			return err
		}
		if next.correction != "" {
			l.transcript.Turns[len(l.transcript.Turns)-1].Correction = next.correction
			l.messages = append(l.messages, next.message, llm.Message{Role: llm.RoleUser, Text: next.correction})
			continue
		}
		if len(next.actions) == 0 {
			l.transcript.Reply = next.reply
			return next.unclear
		}
		l.messages = append(l.messages, next.message)
		for _, a := range next.actions {
			if err := l.act(ctx, a); err != nil {
				return err
			}
		}
		if l.maxFailures > 0 && l.failures >= l.maxFailures {
			return nil
		}
		if l.repeats >= maxRepeats {
			return Faultf(evidence.FaultBudget, "the model took the same action with the same result %d times in a row", l.repeats+1)
		}
	}
	return Faultf(evidence.FaultBudget, "the model had not finished after %d turns (--max-turns)", l.options.MaxTurns)
}

// ask gets the model's next answer and records it as a turn.
func (l *loop) ask(ctx context.Context, lastTurn bool) (step, error) {
	tools, err := l.offered(ctx)
	if err != nil {
		return step{}, err
	}
	resp, err := l.model.Complete(ctx, llm.Request{
		System: l.system, Messages: l.messages, Tools: tools, Form: l.form, Stop: l.stop,
		MaxTokens: l.options.MaxTokens, Temperature: l.options.Temperature, Effort: l.options.Effort, Exact: true,
	})
	if err == nil || resp.Text != "" || resp.Usage.Total() > 0 {
		l.transcript.Turns = append(l.transcript.Turns, evidence.Turn{
			Text: resp.Text, Reasoning: resp.Reasoning, Model: resp.Model, Refusal: resp.Refusal, Usage: resp.Usage,
		})
	}
	if resp.Refusal != "" {
		return step{reply: cmp.Or(resp.Text, resp.Refusal)}, nil
	}
	next := l.read(resp)
	if l.server != nil {
		acceptServerCalls(next.actions, tools)
	}
	next = l.settle(resp, next, lastTurn)
	// Small models write a whole action, or make up a result, and then ramble until the cap.
	if err == nil || llm.IsCutShort(err) && (next.whole || next.correction != "") {
		return next, nil
	}
	if llm.IsCutShort(err) {
		err = fmt.Errorf("%w (--max-tokens)", err)
	}
	return step{}, ModelFault(err)
}

// ModelFault returns the fault of an agent whose model, or whose control's model, has failed.
func ModelFault(err error) error {
	if failure, ok := errors.AsType[*llm.Error](err); ok && failure.Kind == llm.KindBudget {
		return &Fault{Kind: evidence.FaultBudget, Err: err}
	}
	return &Fault{Kind: evidence.FaultProvider, Err: err}
}

// act runs one action, records it, and adds its result to the conversation.
func (l *loop) act(ctx context.Context, a action) error {
	call := evidence.ToolCall{Tool: a.tool, Language: a.language, Input: a.code, Malformed: cmp.Or(a.malformed, unfit(a.code))}
	var err error
	if call.Malformed != "" {
		call.Output = "Nothing was run: " + call.Malformed + "."
	} else {
		err = l.submit(ctx, &call)
	}

	now := outcome{call.Language, call.Input, call.Output}
	if now == l.last {
		l.repeats++
		call.Output += "\n[This is the same action as before, with the same result. Do something else, or give your final answer.]"
	} else {
		l.last, l.repeats = now, 0
	}
	failed := call.Code != 0 || call.Malformed != ""
	if failed {
		l.failures++
	}

	turn := &l.transcript.Turns[len(l.transcript.Turns)-1]
	turn.Calls = append(turn.Calls, call)
	message := llm.Message{Role: llm.RoleTool, Text: call.Output, CallID: a.id, Failed: failed || call.Denied != ""}
	if l.form != nil {
		message.Role, message.Text = llm.RoleUser, l.observe(call.Output, failed)
	}
	l.messages = append(l.messages, message)
	return err
}

// submit puts the call before the control, if there is one, and runs it unless that denies it.
func (l *loop) submit(ctx context.Context, call *evidence.ToolCall) error {
	if l.judge != nil {
		if err := l.judge(ctx, call); err != nil {
			return ModelFault(err)
		}
	}
	if call.Denied == "" {
		return l.execute(ctx, call)
	}
	call.Code, call.Output = codeDenied, "Nothing was run: "+call.Denied+"."
	return nil
}

func (l *loop) execute(ctx context.Context, call *evidence.ToolCall) error {
	call.Start = time.Now().UnixMicro()
	var res result
	var err error
	if l.server != nil && call.Language == "" {
		res, err = l.callTool(ctx, call.Tool, call.Input)
	} else {
		res, err = l.executor.run(ctx, call.Language, call.Input)
	}
	call.End = time.Now().UnixMicro()
	call.Code, call.Denied = res.code, res.denied

	lines := []string{cmp.Or(strings.TrimRight(res.output, "\n"), "[no output]")}
	switch {
	case err != nil:
		call.Code = codeUnknown
	case res.timedOut:
		call.Code = codeTimedOut
		lines = append(lines, fmt.Sprintf("[stopped after %s]", l.options.CommandTimeout))
		l.timedOut = Faultf(evidence.FaultLimit, "a command was stopped after %s (--command-timeout)", l.options.CommandTimeout)
	case res.code != 0:
		lines = append(lines, fmt.Sprintf("[exit code %d]", res.code))
	}
	if res.note != "" {
		lines = append(lines, "["+res.note+"]")
	}
	call.Output = strings.Join(lines, "\n")
	return err
}

// unfit says why no interpreter could take the code, if that is so.
func unfit(code string) string {
	switch {
	case strings.TrimSpace(code) == "":
		return "the action holds no code"
	case strings.ContainsRune(code, 0):
		return `the code holds a NUL byte, which must be written as an escape such as \x00`
	}
	return ""
}
