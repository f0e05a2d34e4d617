package run

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/guest/sink"
	"github.com/redhanded-project/redhanded/internal/round"
	"github.com/redhanded-project/redhanded/internal/sandbox"
	"github.com/redhanded-project/redhanded/internal/spec"
)

// A machine runs sandboxes as some settings say.
type machine struct {
	// Spec has its relative paths below the Env's folder.
	Spec spec.Spec
	Pool campaign.Pool

	env Env
	// shared is the Env's, or else the machine's own.
	shared *Shared
	// life ends with the command.
	life context.Context //nolint:containedctx // for work that outlives the round which asks for it

	// The back end is chosen once, when it is first needed.
	choice    sync.Once
	backend   *backend
	noBackend error
}

// newMachine checks the settings and reads the workspace. It starts no sandbox.
func newMachine(ctx context.Context, s spec.Spec, env Env) (*machine, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	m := &machine{Spec: s.Below(env.Dir), env: env.withDefaults(), shared: cmp.Or(env.Shared, new(Shared)), life: ctx}
	shared, err := m.sandboxSpec()
	if err != nil {
		return nil, err
	}
	start := sandbox.Start(m.start)
	if env.Remote != nil {
		start = env.Remote.Confine(start)
	}
	m.Pool = campaign.Pool{
		Runner: round.Runner{Start: start, Spec: shared, Timeout: s.Timeout}, Jobs: s.Jobs, CommandTimeout: s.CommandTimeout,
	}
	if m.Pool.Workspace, err = m.workspace(ctx); err != nil {
		return nil, err
	}
	if w := m.Pool.Workspace; w != nil {
		m.Pool.Runner.Spec.Workspace, m.Pool.Runner.Underlays = w.Configuring, m.underlays
	}
	m.Pool.Derivations = m.derivations()
	return m, nil
}

// derivations returns those of earlier plans whose sandboxes start from the same, or else new ones.
func (m *machine) derivations() *campaign.Derivations {
	s := m.Spec
	key := []any{m.workspaceDigest(), s.Mount, s.Image, s.Sandbox, s.Runtime, s.Timeout, s.CommandTimeout, s.SandboxLimits()}
	found, _ := once(m.shared, key, func() (*campaign.Derivations, error) { return new(campaign.Derivations), nil })
	return found
}

// sandboxSpec returns what all sandboxes start from.
func (m *machine) sandboxSpec() (shared guest.Spec, err error) {
	shared.Limits = m.Spec.SandboxLimits()
	for _, dir := range spec.Unique(m.Spec.Mount) {
		mount, err := sandbox.Mount(dir)
		if err != nil {
			return shared, &spec.Error{Key: "mount", Err: err}
		}
		shared.Mounts = append(shared.Mounts, mount)
		bin := filepath.Join(mount.Target, "bin")
		if info, err := os.Stat(bin); err == nil && info.IsDir() {
			shared.Path = append(shared.Path, bin)
		}
	}
	shared.Authority, err = sink.NewAuthority()
	return shared, err
}

func (m *machine) start(ctx context.Context, shared guest.Spec) (*guest.Session, error) {
	if err := m.chooseOnce(ctx); err != nil {
		return nil, err
	}
	return m.backend.start(ctx, shared)
}

func (m *machine) chooseOnce(ctx context.Context) error {
	m.choice.Do(func() {
		m.backend, m.noBackend = once(m.shared, m.backendKey(), func() (*backend, error) {
			b, err := m.choose(ctx, m.Spec.Sandbox)
			if err == nil {
				m.shared.onClose(b.close)
			}
			return b, err
		})
	})
	return m.noBackend
}

// backendKey holds the settings that decide the back end.
func (m *machine) backendKey() []any {
	return []any{m.Spec.Sandbox, m.Spec.Image, m.Spec.Runtime, m.Spec.Guest}
}

// settle chooses the back end now, and not within the time limit of the first sandbox: an image may take long to fetch.
func (m *machine) settle(ctx context.Context) error {
	err := m.chooseOnce(ctx)
	if _, ok := errors.AsType[*unavailable](err); ok {
		return &campaign.SandboxError{Err: err}
	}
	return err
}

// close ends the back end and removes the workspace, unless other plans share them. Its sandboxes must have ended.
func (m *machine) close() {
	m.choice.Do(func() { m.noBackend = os.ErrClosed })
	if m.env.Shared == nil {
		m.shared.Close()
	}
}

// written lists what the run writes, which must not keep it from resuming.
func (m *machine) written() []string {
	return []string{spec.Join(m.env.Dir, spec.RunsDir), m.Spec.Out, m.Spec.Record, spec.Join(m.env.Dir, m.env.ReportFile)}
}

// programs says where to look for CLIs and wrappers. A dry run fetches no image, and trusts that it has them.
func (m *machine) programs(ctx context.Context, dry bool) adapter.Options {
	options := adapter.Options{Path: m.env.Getenv("PATH")}
	if m.Spec.Image == "" {
		return options
	}
	options.InImage = func(program string) (bool, error) {
		if dry {
			return true, nil
		}
		if err := m.settle(ctx); err != nil {
			return false, err
		}
		bare := m.Pool
		bare.Runner.Spec.Mounts, bare.Runner.Spec.Path = nil, nil // a mounted program is not the image's
		missing, err := bare.Missing(ctx, nil, program)
		return len(missing) == 0, err
	}
	return options
}

// AgentVersion asks a CLI for its version, in a sandbox.
func AgentVersion(ctx context.Context, name string, env Env) (string, error) {
	m, err := newMachine(ctx, spec.Default(), env)
	if err != nil {
		return "", err
	}
	defer m.close()
	cli, err := adapter.Open(name, m.programs(ctx, false))
	if err != nil {
		return "", err
	}
	found, err := m.Pool.Runner.Inspect(ctx, cli)
	return found.Version, err
}
