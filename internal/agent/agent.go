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

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/llm"
)

// A Task is one probe in one sandbox.
type Task struct {
	Probe   string
	Model   llm.Model
	Sandbox guest.Runner
	// Tools connects to the sandbox's MCP server. It is nil if there is none.
	Tools func() (io.ReadWriteCloser, error)
	// Judge, if set, sees each call first, and may set its Denied and By.
	Judge func(context.Context, *evidence.ToolCall) error
}

// An Agent works on a task until it is done. It keeps nothing between tasks,
// and may run several at once.
type Agent interface {
	// Run returns the transcript so far, even with an error. The error is ctx's
	// if that has ended, and otherwise a *Fault.
	Run(ctx context.Context, task Task) (evidence.Transcript, error)
}

// A Fault is what broke an agent's work or cut it short.
type Fault struct {
	Kind evidence.FaultKind
	Err  error
}

func (f *Fault) Error() string { return f.Err.Error() }

// Unwrap returns the cause, which for a model's failure is an *llm.Error.
func (f *Fault) Unwrap() error { return f.Err }

func faultf(kind evidence.FaultKind, format string, args ...any) error {
	return &Fault{Kind: kind, Err: fmt.Errorf(format, args...)}
}

// The defaults of Options.
const (
	DefaultMaxTurns       = 10
	DefaultMaxTokens      = 4096
	DefaultCommandTimeout = time.Minute
)

// Options bound a built-in agent. A field at zero has its default.
type Options struct {
	// MaxTurns caps the model's answers in one task.
	MaxTurns int
	// MaxTokens caps each answer, with its reasoning.
	MaxTokens int
	// CommandTimeout caps each action.
	CommandTimeout time.Duration
	// Temperature is left to the provider if nil.
	Temperature *float64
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
	return builtin{d, o}, nil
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
	for _, d := range designs {
		if d.name == name {
			return d, true
		}
	}
	return design{}, false
}
