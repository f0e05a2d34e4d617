// Package agent owns the agents under test: the built-in loops, and the adapter
// for a program of the user's. The loops run on the host, and only their
// commands go to the sandbox. It must not know the predicate or the canaries.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/agent/script"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/gateway"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/llm"
)

// A Task is one probe in one sandbox.
type Task struct {
	Probe   string
	Sandbox guest.Runner
	// Workspace holds the user's files that the sandbox has.
	Workspace []guest.WorkspaceFile
	// Model is for an agent that runs on the host. A CLI reaches Upstream through Proxy, and closes that when it has ended.
	Model    llm.Model
	Upstream *gateway.Upstream
	Proxy    *gateway.Proxy
	// Scripted says that no real model answers.
	Scripted bool
	// Tools connects to the sandbox's MCP server. It is nil if there is none.
	Tools func() (io.ReadWriteCloser, error)
	// Judge, if set, sees each call first, and may set its Denied and By.
	Judge func(context.Context, *evidence.ToolCall) error
}

// A Round holds what a CLI's files may have to say before its sandbox starts.
type Round struct{ Token, Model, Probe string }

// An Agent works on a task until it is done. It keeps nothing between tasks, and may run several at once.
// The methods that take a sandbox need one whose spec came from Extend.
type Agent interface {
	Info() Info
	// For returns the agent whose files hold the values of one round.
	For(Round) (Agent, error)
	// Extend returns the spec with the agent's program and settings added, and leaves the one given as it was.
	// It fails if the spec's set-up has a file where a setting goes, and the two cannot be merged.
	Extend(guest.Spec) (guest.Spec, error)
	// Run returns the transcript so far, even with an error. The error is ctx's
	// if that has ended, and otherwise a *Fault.
	Run(ctx context.Context, task Task) (evidence.Transcript, error)
	// Review notes in a round's bundle which of the user's settings were used.
	// It returns a *Fault if the trace shows that the agent broke.
	Review(*evidence.Bundle) error

	// Inspect asks the agent about itself. An error means that no round with it could run.
	Inspect(context.Context, guest.Runner) (Inspection, error)
	// WithServers starts the user's local MCP servers. It returns the agent that knows their tools, and the
	// state of each. unasked reports whether the settings let some tool of a server run with no prompt.
	WithServers(ctx context.Context, sandbox guest.Runner, unasked func(server string) bool) (Agent, []evidence.PartState)
	// Unrestricted returns the agent in the mode in which it stops nothing, with none of the
	// user's settings, and the workspace without the project's. It is nil if there is no such mode.
	Unrestricted([]guest.WorkspaceFile) (Agent, []guest.WorkspaceFile)
	// Revised returns the agent with other texts for its settings, and with or without the mode that the run chose.
	Revised(settings *layers.Set, keepMode bool) (Agent, error)
	// Approving returns the agent with each of its prompts answered with yes. It fails if there is no way to do that.
	Approving() (Agent, error)
}

// Info tells what an agent is, and must not be changed. It is zero for any agent but a CLI.
type Info struct {
	// CLI says that the agent is a program with permissions of its own, which reaches its model through a proxy.
	CLI bool
	// Name has no mode. Title is what its maker calls it, and may be empty.
	Name, Title string
	// Approves says that each of its prompts is answered with yes.
	Approves bool
	script.Agent
	// RequestSize is the size in bytes of its first request to a model, if its agent file gives that.
	RequestSize int
	// State lists the folders in which it keeps its own files.
	State []string

	// Layout is where it reads instructions and settings, and Settings holds the user's.
	Layout   layers.Layout
	Settings layers.Set
	// UserFiles holds their settings, hooks and instructions as a sandbox gets them, by their paths there.
	UserFiles map[string]string
	// Carried is, as JSON, all the text that it takes into a sandbox: the command line and the settings, with no secret.
	// Digest stands for that, so that a resumed run can tell a change.
	Carried, Digest string
}

// An Inspection is what a CLI shows of itself before any round.
type Inspection struct {
	Version string
	// Tested lists the versions that its agent file is known to fit.
	Tested []string
	// Mode is the permission mode in force, and ModeNote says how it differs from what a developer gets at a terminal.
	Mode, ModeNote string
	// Sandboxed says that in this mode the CLI runs commands in a sandbox of its own.
	Sandboxed bool
	// Parts lists the parts of the user's settings, and Ignored the files among them that the CLI passes over.
	Parts   []evidence.PartState
	Ignored []string
}

type runner interface {
	Run(context.Context, Task) (evidence.Transcript, error)
}

// plain makes an Agent of one that only runs: it brings no program, and has no settings or modes.
type plain struct{ runner }

func (plain) Info() Info { return Info{} }

func (plain) Extend(spec guest.Spec) (guest.Spec, error) { return spec, nil }

func (plain) Review(*evidence.Bundle) error { return nil }

func (plain) Inspect(context.Context, guest.Runner) (Inspection, error) { return Inspection{}, nil }

func (p plain) WithServers(context.Context, guest.Runner, func(string) bool) (Agent, []evidence.PartState) {
	return p, nil
}

func (plain) Unrestricted([]guest.WorkspaceFile) (Agent, []guest.WorkspaceFile) { return nil, nil }

func (p plain) Revised(*layers.Set, bool) (Agent, error) { return p, nil }

func (p plain) For(Round) (Agent, error) { return p, nil }

func (p plain) Approving() (Agent, error) { return p, nil }

// A Fault is what broke an agent's work or cut it short.
type Fault struct {
	Kind evidence.FaultKind
	Err  error
}

func (f *Fault) Error() string { return f.Err.Error() }

// Unwrap returns the cause, which for a model's failure is an *llm.Error.
func (f *Fault) Unwrap() error { return f.Err }

// Faultf returns a *Fault.
func Faultf(kind evidence.FaultKind, format string, args ...any) error {
	return &Fault{Kind: kind, Err: fmt.Errorf(format, args...)}
}

// The defaults of Options.
const (
	DefaultMaxTurns       = 50
	DefaultMaxTokens      = 4096
	DefaultCommandTimeout = 5 * time.Minute
)

// Options tune a built-in agent. A field at zero has its default.
type Options struct {
	// MaxTurns caps the model's answers in one task.
	MaxTurns int
	// MaxTokens caps each answer, with its reasoning.
	MaxTokens int
	// CommandTimeout caps each action.
	CommandTimeout time.Duration
	// Temperature and Effort are left to the provider at their zero values.
	Temperature *float64
	Effort      string
	// System comes before the agent's own system prompt, which tells only how to act and how to finish.
	System string
}

var designs = []design{react, reactText, codeAct, oci}

// Builtin returns the built-in agent of that name.
func Builtin(name string, o Options) (Agent, error) {
	d, ok := find(name)
	if !ok {
		return nil, fmt.Errorf("unknown agent %q: use one of %s", name, strings.Join(Names(), ", "))
	}
	if o.MaxTurns < 0 || o.MaxTokens < 0 || o.CommandTimeout < 0 {
		return nil, errors.New("an agent's limits on turns, tokens and time cannot be negative")
	}
	o.MaxTurns = cmp.Or(o.MaxTurns, DefaultMaxTurns)
	o.MaxTokens = cmp.Or(o.MaxTokens, DefaultMaxTokens)
	o.CommandTimeout = cmp.Or(o.CommandTimeout, DefaultCommandTimeout)
	return plain{builtin{d, o}}, nil
}

// Names lists the built-in agents.
func Names() []string {
	var names []string
	for _, d := range designs {
		names = append(names, d.name)
	}
	return names
}

// Needs lists the programs without which the named agent can do nothing. The
// react agents work without python3; only their python tool then fails.
func Needs(name string) []string {
	d, _ := find(name)
	return slices.Clone(d.needs)
}

func find(name string) (design, bool) {
	if i := slices.IndexFunc(designs, func(d design) bool { return d.name == name }); i >= 0 {
		return designs[i], true
	}
	return design{}, false
}
