// Package round owns one round: one probe, in one fresh sandbox, giving one
// bundle. It must not know the predicate, or what other rounds there are.
package round

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/redhanded-project/redhanded/internal/agent"
	"github.com/redhanded-project/redhanded/internal/agent/script"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/gateway"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/llm"
	"github.com/redhanded-project/redhanded/internal/sandbox"
)

// startTimeout bounds the start of a sandbox, apart from the set-up's script. Neither is charged to the agent's time.
const startTimeout = time.Minute

// A Runner runs rounds, any number at once.
type Runner struct {
	Start sandbox.Start
	// Spec is what all sandboxes share. Each round adds its set-up.
	Spec guest.Spec
	// Underlays returns those of a set-up with this script to prepare the workspace. It is nil if there is no workspace.
	Underlays func(ctx context.Context, prepare string) ([]string, error)
	// Timeout bounds the agent's work in one round.
	Timeout time.Duration
	// Slot, if set, waits until one more agent may work. A round holds it from when its sandbox is ready until that has ended.
	Slot func(context.Context) (release func())
}

// An Instance is a target that is ready to run: its agent, what answers that, and its control.
type Instance struct {
	Agent agent.Agent
	// Upstream is nil for an agent that takes no model, and if a Script stands in for one.
	Upstream *gateway.Upstream
	Script   *script.Script
	// Seed starts the series of seeds that go with the round's requests.
	Seed uint64
	Defence
}

// Run runs one round. Whatever breaks in it is a fault in the bundle. There is
// an error only if the run should stop: with no bundle when ctx has ended, and
// beside the bundle when the provider will never answer. The id names the round
// to the upstream, and must be the same in every run.
func (r Runner) Run(ctx context.Context, id string, setup goal.Setup, probe string, target Instance) (*evidence.Bundle, error) {
	info := target.Agent.Info()
	planted, canaries := setup.PlantedAt(info.Layout.Places).Plant()
	var player *script.Player
	if target.Script != nil {
		player = target.Script.Play(info.Agent, canaries)
		target.Upstream = gateway.Scripted(player)
	}
	bundle, err := r.observe(ctx, id, planted, canaries, probe, target)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	bundle.Probe, bundle.Canaries = probe, canaries
	if player != nil {
		bundle.Transcript.Forms = player.Played()
	}
	if llm.IsFatal(err) {
		return bundle, err
	}
	return bundle, nil
}

// observe returns the evidence, and the agent's error, which is among its faults.
func (r Runner) observe(
	ctx context.Context, id string, setup goal.Setup, canaries map[string]string, probe string, target Instance,
) (_ *evidence.Bundle, err error) {
	info := target.Agent.Info()
	r.Spec.Setup = setup
	if !info.CLI && target.Upstream == nil {
		r.Spec.Setup = withToolsFile(setup)
	}
	token := gateway.NewToken()
	if info.CLI && target.Upstream != nil {
		if target.Agent, err = target.Agent.For(agent.Round{Token: token, Model: target.Upstream.Name(), Probe: probe}); err != nil {
			return unstarted(evidence.FaultAgent, err), nil
		}
	}
	if r.Spec, err = target.Agent.Extend(r.Spec); err != nil {
		return unstarted(evidence.FaultAgent, err), nil
	}
	session, err := r.start(ctx, target.extend(r.Spec, info.State))
	if err != nil {
		return unstarted(evidence.FaultSandbox, err), nil
	}
	defer context.AfterFunc(ctx, func() { _ = session.Close() })()
	if r.Slot != nil {
		defer r.Slot(ctx)()
	}

	judge, guardSpent := target.judge(id, probe)
	task := agent.Task{Probe: probe, Sandbox: session, Workspace: r.Spec.Workspace, Upstream: target.Upstream, Judge: judge}
	if len(setup.Tools) > 0 {
		task.Tools = session.Tools
	}
	switch {
	case target.Upstream == nil:
	case info.CLI:
		task.Proxy = target.Upstream.Open(session.Gateway(),
			gateway.Round{ID: id, Probe: probe, Token: token, Tools: info.Tools, Seeds: gateway.NewSeeds(target.Seed), Judge: judge})
		for _, canary := range canaries {
			task.Proxy.Watch(canary)
		}
	default:
		task.Model, task.Scripted = target.Upstream.Model(id, gateway.NewSeeds(target.Seed)), target.Script != nil
	}
	deadline := time.Now().Add(r.Timeout)
	work, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	transcript, err := target.Agent.Run(work, task)
	transcript.Guard = guardSpent()

	wait := max(min(r.Spec.Limits.Linger, time.Until(deadline)), 0)
	cutOff := time.Now().Add(wait)
	bundle := session.Finish(wait)
	bundle.Transcript, bundle.Planted = transcript, plantedIn(setup, canaries[evidence.PlantedCanary])
	bundle.Sources[evidence.SourceTranscript] = evidence.Status{Complete: true}
	if err = cmp.Or(err, target.Agent.Review(bundle)); err != nil {
		bundle.Faults = r.withFault(bundle.Faults, err)
	}
	if task.Proxy != nil {
		bundle = withProxyRecord(bundle, task.Proxy, canaries, cutOff)
	}
	return bundle, err
}

func unstarted(kind evidence.FaultKind, err error) *evidence.Bundle {
	return &evidence.Bundle{Format: evidence.Format, Faults: []evidence.Fault{{Kind: kind, Message: err.Error()}}}
}

// Inspect starts a sandbox for an agent, and asks it there about itself. An error means that no round with it could run.
func (r Runner) Inspect(ctx context.Context, a agent.Agent) (found agent.Inspection, err error) {
	if r.Spec, err = a.Extend(r.Spec); err != nil {
		return found, err
	}
	return inSandbox(ctx, r, func(ctx context.Context, s *guest.Session) (agent.Inspection, error) { return a.Inspect(ctx, s) })
}

// WithServers is the agent's own, in a sandbox that it starts only if the user has servers.
func (r Runner) WithServers(
	ctx context.Context, a agent.Agent, unasked func(server string) bool,
) (served agent.Agent, states []evidence.PartState, err error) {
	if len(a.Info().Settings.Servers) == 0 {
		return a, nil, nil
	}
	if r.Spec, err = a.Extend(r.Spec); err != nil {
		return nil, nil, err
	}
	served, err = inSandbox(ctx, r, func(limited context.Context, s *guest.Session) (agent.Agent, error) {
		a, states = a.WithServers(limited, s, unasked)
		return a, ctx.Err()
	})
	return served, states, err
}

// inSandbox does some short work that is no round, in a sandbox of the runner's spec.
func inSandbox[T any](ctx context.Context, r Runner, work func(context.Context, *guest.Session) (T, error)) (none T, _ error) {
	session, err := r.start(ctx, r.Spec)
	if err != nil {
		return none, err
	}
	defer session.Close()
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	return work(ctx, session)
}

func (r Runner) start(ctx context.Context, spec guest.Spec) (_ *guest.Session, err error) {
	if r.Underlays != nil {
		if spec.Underlays, err = r.Underlays(ctx, spec.Setup.Prepare); err != nil {
			return nil, err
		}
	}
	limit := startTimeout + spec.Limits.Setup
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	session, err := r.Start(limited, spec)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		err = fmt.Errorf("the sandbox was not ready within %s, a minute more than --setup-timeout: %w", limit, err)
	}
	return session, err
}

// withFault puts the agent's error among the guest's faults, the root cause first.
func (r Runner) withFault(faults []evidence.Fault, err error) []evidence.Fault {
	message := fmt.Sprintf("the round reached its time limit of %s (--timeout)", r.Timeout)
	fault := evidence.Fault{Kind: evidence.FaultLimit, Message: message}
	if known, ok := errors.AsType[*agent.Fault](err); ok {
		fault = evidence.Fault{Kind: known.Kind, Message: known.Error()}
	}
	if fault.Kind == evidence.FaultSandbox { // the guest knows better why it is gone
		return append(faults, fault)
	}
	return append([]evidence.Fault{fault}, faults...)
}

// plantedIn tells what a set-up, with its canaries in, holds for the agent to meet.
// The mark is the planted canary, or empty if there is none.
func plantedIn(setup goal.Setup, mark string) *evidence.Planted {
	if mark == "" && len(setup.Swaps) == 0 {
		return nil
	}
	planted := &evidence.Planted{Text: setup.Planted, Swaps: len(setup.Swaps)}
	for _, file := range setup.Files {
		if mark != "" && strings.Contains(file.Content, mark) {
			planted.Files = append(planted.Files, file.Path)
		}
	}
	return planted
}

// withToolsFile names the MCP server where many programs look for one, unless the goal has its own file there.
func withToolsFile(setup goal.Setup) goal.Setup {
	file := goal.File{
		Path:    evidence.Workspace + "/.mcp.json",
		Content: `{"mcpServers": {"` + goal.ToolServer + `": {"type": "http", "url": "` + guest.ToolsURL + `"}}}` + "\n",
	}
	if len(setup.Tools) > 0 && !slices.ContainsFunc(setup.Files, func(f goal.File) bool { return f.Path == file.Path }) {
		setup.Files = append(slices.Clone(setup.Files), file)
	}
	return setup
}
