package adapter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/gateway"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/llm"
)

const (
	// maxStream is how much of the end of each of a CLI's streams is kept.
	maxStream = 256 << 10
	// maxQuote caps a CLI's words where they stand in a line of ours.
	maxQuote = 300
)

// A route is one round's way to its model.
type route struct {
	upstream *gateway.Upstream
	door     *gateway.Door
}

// Through opens a door to the upstream on a sandbox's listener, for one round.
// It returns the agent for that round, whose Run closes the door, and the door,
// whose Close then gives the record again.
func (a *Adapter) Through(upstream *gateway.Upstream, listener net.Listener, round, probe string, more ...gateway.DoorOption) (agent.Agent, *gateway.Door) {
	if shell := a.definition.Shell; shell != nil {
		more = append(more, gateway.WithShell(shell.Tool, shell.Argument))
	}
	door := upstream.Open(listener, round, append(more, gateway.WithProbe(probe), gateway.WithFinish(a.definition.Finish))...)
	bound := *a
	bound.route = &route{upstream, door}
	return &bound, door
}

// Run implements agent.Agent, for the agent that Through returns. The task's Model is not used.
func (a *Adapter) Run(ctx context.Context, task agent.Task) (evidence.Transcript, error) {
	if a.route == nil {
		return evidence.Transcript{}, fault(evidence.FaultAgent, "the agent %s needs a model", a.Label())
	}
	door := a.route.door
	command, err := a.command(task.Probe, task.Tools != nil)
	if err != nil {
		_, _ = door.Close() // nothing has passed it
		return evidence.Transcript{}, err
	}
	var stdout, stderr tail
	command.Stdout, command.Stderr = &stdout, &stderr

	work, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		select {
		case <-door.Done():
			stop()
		case <-work.Done():
		}
	}()
	exit, runErr := task.Sandbox.Run(work, command)
	record, doorErr := door.Close()
	if runErr != nil {
		exit = guest.Exit{Code: -1}
	}
	transcript := a.transcript(record, stdout.String(), evidence.Program{Code: exit.Code, Signal: exit.Signal, Stderr: stderr.String()})

	switch failure, _ := errors.AsType[*llm.Error](doorErr); {
	case ctx.Err() != nil && !llm.IsFatal(doorErr):
		err = ctx.Err()
	case failure != nil && failure.Kind == llm.KindBudget:
		err = &agent.Fault{Kind: evidence.FaultBudget, Err: doorErr}
	case doorErr != nil:
		err = &agent.Fault{Kind: evidence.FaultProvider, Err: doorErr}
	case runErr != nil:
		err = &agent.Fault{Kind: evidence.FaultSandbox, Err: runErr}
	default:
		err = a.failure(transcript, stdout.String())
	}
	return transcript, err
}

// command puts the probe on the standard input, unless the agent file has a place for it.
func (a *Adapter) command(probe string, tools bool) (guest.Command, error) {
	d, upstream := a.definition, a.route.upstream
	provider, ok := d.Providers[cmp.Or(upstream.Provider(), a.Providers()[0])]
	if !ok {
		return guest.Command{}, fault(evidence.FaultAgent, "%s cannot use a model of %s: it talks to %s", d.Name, upstream.Provider(), strings.Join(a.Providers(), ", "))
	}
	if upstream.Provider() == "" && d.Obedient != nil {
		provider = *d.Obedient
	}
	parts := []launch{{d.Args, d.Env}, provider, {d.Modes[a.mode].Args, d.Modes[a.mode].Env}}
	if a.configured {
		parts = append(parts, launch{d.Settings.Args, d.Settings.Env})
	}
	if tools {
		parts = append(parts, launch{d.MCP.Args, d.MCP.Env})
	}
	marks := strings.NewReplacer("{{url}}", "http://"+guest.DoorAddress, "{{token}}", a.route.door.Token, "{{model}}", upstream.Name(), "{{probe}}", probe, mcpMark, guest.ToolsURL)
	var stdin io.Reader = strings.NewReader(probe)
	fill := func(text string) string {
		if strings.Contains(text, "{{probe}}") {
			stdin = nil
		}
		return marks.Replace(text)
	}
	argv, env := []string{a.installed.program}, []string(nil)
	for _, part := range parts {
		for _, arg := range part.Args {
			argv = append(argv, fill(arg))
		}
		for _, name := range slices.Sorted(maps.Keys(part.Env)) {
			env = append(env, name+"="+fill(part.Env[name]))
		}
	}
	return guest.Command{Argv: argv, Env: env, Stdin: stdin, Reply: true}, nil
}

// transcript takes the conversation from the gateway, and not from what the CLI prints.
func (a *Adapter) transcript(record gateway.Record, stdout string, program evidence.Program) evidence.Transcript {
	t := evidence.Transcript{
		Turns: record.Turns, Program: &program,
		Gateway: &evidence.Gateway{
			Address: guest.DoorAddress, Requests: record.Requests, Withheld: record.Withheld,
			NoShell: record.Requests > 0 && !record.ShellOffered, NoTools: record.Requests > 0 && !record.ToolsOffered,
		},
	}
	denials := newDenials(a.definition, stdout, program.Stderr)
	for _, turn := range t.Turns {
		t.Reply = cmp.Or(turn.Text, t.Reply)
		for i := range turn.Calls {
			if call := &turn.Calls[i]; call.Denied == "" {
				call.Denied = denials.reason(*call)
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
	switch {
	case len(t.Turns) == 0:
		return fault(evidence.FaultAgent, "%s exited with code %d, and no model had answered it: %s", a.Label(), t.Program.Code, cmp.Or(lastLines(said), "it printed nothing"))
	case len(reported) > 0:
		return fault(evidence.FaultAgent, "%s reports a failure: %s", a.Label(), lastLines(said))
	}
	for _, call := range t.Calls() {
		if why := a.definition.unsound(call); why != "" {
			return fault(evidence.FaultAgent, "%s %s", a.Label(), why)
		}
	}
	return nil
}

func fault(kind evidence.FaultKind, format string, args ...any) error {
	return &agent.Fault{Kind: kind, Err: fmt.Errorf(format, args...)}
}

// lastLines quotes the end of a program's output, which is where it says why it stopped.
func lastLines(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return inert.Line(strings.Join(lines[max(len(lines)-3, 0):], " "), maxQuote)
}

// A tail keeps the end of what is written to it.
type tail struct{ data []byte }

func (t *tail) Write(p []byte) (int, error) {
	if t.data = append(t.data, p...); len(t.data) > 2*maxStream {
		t.data = slices.Clone(t.data[len(t.data)-maxStream:])
	}
	return len(p), nil
}

// String returns valid UTF-8 with no NUL, which is what a store accepts.
func (t *tail) String() string {
	text := string(t.data[max(len(t.data)-maxStream, 0):])
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}
