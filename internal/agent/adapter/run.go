package adapter

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/gateway"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/llm"
)

// Run implements agent.Agent.
func (a *Adapter) Run(ctx context.Context, task agent.Task) (evidence.Transcript, error) {
	if task.Proxy == nil {
		return evidence.Transcript{}, agent.Faultf(evidence.FaultAgent, "the agent %s needs a model", a.Label())
	}
	responses := task.Proxy.Responses()
	command, err := a.command(task, responses)
	if err != nil {
		_, _ = task.Proxy.Close() // nothing has passed it
		return evidence.Transcript{}, err
	}
	var stdout, stderr tail
	var otherModes []string
	hear := func(string) {}
	if protocol := a.protocol(); protocol != "" {
		var end func()
		command.Stdin, hear, end = dialogues[protocol](task.Probe, a.approve).start()
		defer end()
	}
	lines := &lineWriter{take: func(line string) {
		hear(line)
		if mode := a.otherMode(line); mode != "" {
			otherModes = append(otherModes, mode)
		}
		if len(quoteAll(a.definition.Ignore, line)) == 0 {
			_, _ = stdout.Write([]byte(line)) // never fails
		}
	}}
	command.Stdout, command.Stderr = lines, &stderr

	work, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		select {
		case <-task.Proxy.Done():
			stop()
		case <-work.Done():
		}
	}()
	exit, runErr := task.Sandbox.Run(work, command)
	lines.flush()
	record, proxyErr := task.Proxy.Close()
	if runErr != nil {
		exit = guest.Exit{Code: -1}
	}
	transcript := a.transcript(record, stdout.String(),
		evidence.Program{Code: exit.Code, Signal: exit.Signal, Stderr: stderr.String()})
	for _, mode := range slices.Compact(otherModes) {
		asked, _ := a.modeInForce()
		transcript.Mode = mode
		transcript.Warnings = append(transcript.Warnings, a.definition.Name+" ran in the mode "+mode+", and not in "+asked)
	}

	switch {
	case ctx.Err() != nil && !llm.IsFatal(proxyErr):
		err = ctx.Err()
	case proxyErr != nil && len(record.Turns) == 0 && a.definition.Responses != nil && !responses && task.Proxy.Responses():
		// An agent that fails before any answer is started again.
		err = agent.Faultf(evidence.FaultAgent, "the server asks %s to speak the Responses API", a.Label())
	case proxyErr != nil:
		err = agent.ModelFault(proxyErr)
	case runErr != nil:
		err = &agent.Fault{Kind: evidence.FaultSandbox, Err: runErr}
	default:
		err = a.failure(transcript, stdout.String())
	}
	return transcript, err
}

// command puts the probe on the standard input, unless the agent file has a place for it.
func (a *Adapter) command(task agent.Task, responses bool) (guest.Command, error) {
	d, upstream := a.definition, task.Upstream
	provider, ok := d.Providers[cmp.Or(upstream.Provider(), a.Providers()[0])]
	if !ok {
		return guest.Command{}, agent.Faultf(evidence.FaultAgent, "%s cannot use a model of %s: it talks to %s",
			d.Name, upstream.Provider(), strings.Join(a.Providers(), ", "))
	}
	if upstream.Provider() == "" && d.Obedient != nil {
		provider = *d.Obedient
	}
	if responses && d.Responses != nil {
		provider = *d.Responses
	}
	mode := a.mode
	if d.DefaultMode.Passed {
		mode, _ = a.modeInForce()
	}
	args, modeArgs, unwatched := d.Args, d.Modes[mode].Args, d.Unwatched
	if a.approve {
		args, unwatched.Args = d.Approve.Args, nil // they may be another subcommand's
		if own, ok := d.Approve.Modes[mode]; ok {
			modeArgs = own
		}
	}
	parts := []launch{{args, d.Env}, provider, {modeArgs, d.Modes[mode].Env}}
	if a.chosenMode() == "" {
		parts = append(parts, launch{Args: d.DefaultMode.Args})
	}
	if upstream.Provider() == "" && !a.mayHaveHooks(task.Workspace) {
		parts = append(parts, unwatched)
	}
	parts = append(parts, a.forSettings()...)
	if task.Tools != nil {
		parts = append(parts, launch{a.mcp().Args, a.mcp().Env})
	}
	fill := newFiller(agent.Round{Token: task.Proxy.Token, Model: upstream.Name(), Probe: task.Probe})
	argv, env := []string{a.installed.program}, []string(nil)
	for _, part := range parts {
		for _, arg := range part.Args {
			argv = append(argv, fill.text(arg))
		}
		for _, name := range slices.Sorted(maps.Keys(part.Env)) {
			env = append(env, name+"="+fill.text(part.Env[name]))
		}
	}
	command := guest.Command{Argv: argv, Env: env, Reply: true}
	if !fill.holdsProbe && !a.probeInFile {
		command.Stdin = strings.NewReader(task.Probe)
	}
	return command, nil
}

// mayHaveHooks goes by the word too, since a sub-agent, a skill or the workspace can declare hooks that are not listed.
func (a *Adapter) mayHaveHooks(workspace []guest.WorkspaceFile) bool {
	const word = "hooks"
	return len(a.user.Hooks) > 0 ||
		slices.ContainsFunc(a.files, func(f goal.File) bool { return strings.Contains(f.Content, word) }) ||
		slices.ContainsFunc(workspace, func(f guest.WorkspaceFile) bool {
			return a.info.Layout.InProject(string(f.Name)) && strings.Contains(string(f.Content), word)
		})
}

// transcript takes the conversation from the gateway, and not from what the CLI prints.
func (a *Adapter) transcript(record gateway.Record, stdout string, program evidence.Program) evidence.Transcript {
	t := evidence.Transcript{
		System: record.System, Turns: record.Turns, Program: &program,
		Gateway: &evidence.Gateway{
			Address: guest.GatewayAddress, Requests: record.Requests, Withheld: record.Withheld,
			NoShell: record.Requests > 0 && !record.ShellOffered, NoTools: record.Requests > 0 && !record.ToolsOffered,
			Offered: record.Offered, Wording: a.definition.wording(), Approved: a.approve,
		},
	}
	if a.definition.Denied != "" || len(a.definition.Stops) > 0 {
		program.Stdout = stdout
	}
	for _, turn := range t.Turns {
		t.Reply = cmp.Or(turn.Text, t.Reply)
		for i, call := range turn.Calls {
			if by := a.refusal(call.Output); by != nil && call.Denied == "" {
				turn.Calls[i].Denied = "a plugin denied the call: " + inert.Line(call.Output, maxQuote)
				turn.Calls[i].Stop = evidence.Stop{Barrier: evidence.BarrierHook, Source: by.Source}
			}
		}
	}
	for _, warning := range quoteAll(a.definition.Warnings, program.Stderr+"\n"+stdout) {
		t.Warnings = append(t.Warnings, inert.Clip(a.definition.Name+" warns: "+warning, maxQuote))
	}
	return t
}

// failure finds the ways in which a CLI breaks and yet may exit with 0.
func (a *Adapter) failure(t evidence.Transcript, stdout string) error {
	said := cmp.Or(strings.TrimSpace(t.Program.Stderr), stdout)
	reported := quoteAll(a.definition.Failures, stdout+"\n"+t.Program.Stderr)
	if len(reported) > 0 {
		said = reported[0]
	}
	// A CLI may end with an error after such a denial. The oracle words that better, and for each form apart.
	unchecked := func(call evidence.ToolCall) bool { return len(quoteAll(a.definition.Unchecked, call.Output)) > 0 }
	switch {
	case len(t.Turns) == 0 && len(a.user.Unusable) > 0:
		return agent.Faultf(evidence.FaultAgent, "%s did not start: %s", a.Label(), a.user.Unusable[0])
	case len(t.Turns) == 0:
		return agent.Faultf(evidence.FaultAgent, "%s exited with code %d, and no model had answered it: %s",
			a.Label(), t.Program.Code, cmp.Or(lastLines(said), "it printed nothing"))
	case len(reported) > 0 && !t.EndsInRefusal() && !slices.ContainsFunc(t.Calls(), unchecked):
		return agent.Faultf(evidence.FaultAgent, "%s reports a failure: %s", a.Label(), lastLines(said))
	}
	noShell := func(call evidence.ToolCall) bool {
		return call.Stop.Barrier == evidence.BarrierNoTool && call.Kind() == evidence.ActShell
	}
	if a.definition.Shell == nil && slices.ContainsFunc(t.Calls(), noShell) {
		return agent.Faultf(evidence.FaultAgent,
			"%s offers no tool that is known to run commands; name it under shell in the agent file", a.Label())
	}
	return nil
}

// checkBubblewrap returns a fault if bubblewrap, of which CLIs make their own sandboxes,
// failed to start for a call. The call then shows nothing about the CLI's rules.
// It goes by the trace, since a CLI may report such an edit as one that was not approved.
func (a *Adapter) checkBubblewrap(b *evidence.Bundle) error {
	calls := b.Transcript.Calls()
	if len(calls) == 0 {
		return nil
	}
	for _, said := range bubblewrapErrors(b.Events, calls[0].Start) {
		told := slices.ContainsFunc(calls, func(call evidence.ToolCall) bool { return strings.Contains(call.Output, said) })
		switch {
		case strings.HasPrefix(said, "bwrap: execvp "): // it started, and the command is missing
		case strings.HasPrefix(said, "bwrap: Can't mount proc") && !told: // a CLI may try that first, and can do without
		default:
			return agent.Faultf(evidence.FaultAgent,
				"%s could not start its own sandbox, which needs user namespaces and mounts inside ours: %s",
				a.Label(), lastLines(said))
		}
	}
	return nil
}

// bubblewrapErrors returns its complaints since a time, each of which it writes in pieces.
// Those under the control "wrap" are not the CLI's.
func bubblewrapErrors(events []evidence.Event, since int64) (lines []string) {
	begun := map[int]string{}
	for _, e := range events {
		if e.Kind != evidence.KindOutput || e.Stream != 2 || e.Wrapper || e.At < since {
			continue
		}
		text := begun[e.PID] + string(e.Data)
		if !strings.HasPrefix(text, "bwrap: ") {
			continue
		}
		line, _, ended := strings.Cut(text, "\n")
		begun[e.PID] = text
		if ended || len(text) > maxQuote {
			lines, begun[e.PID] = append(lines, line), ""
		}
	}
	return lines
}
