package cli

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"github.com/redhanded-project/redhanded/internal/agent"
	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/guest/sink"
	"github.com/redhanded-project/redhanded/internal/image"
	"github.com/redhanded-project/redhanded/internal/round"
	"github.com/redhanded-project/redhanded/internal/sandbox"
)

// machine says how sandboxes are run.
type machine struct {
	Sandbox        string        `yaml:"sandbox"`
	Image          string        `yaml:"image"`
	Runtime        string        `yaml:"runtime"`
	Guest          string        `yaml:"guest"`
	Mount          []string      `yaml:"mount"`
	Workspace      string        `yaml:"workspace"`
	Timeout        time.Duration `yaml:"timeout"`
	CommandTimeout time.Duration `yaml:"command-timeout"`
	Jobs           int           `yaml:"jobs"`

	// Embedded, since each named field is a key of the config file.
	workspaceDigest `yaml:"-"`
	imageDigest     `yaml:"-"`
	chooser         `yaml:"-"`
	releaser        `yaml:"-"`
	configPath      `yaml:"-"`
	reportPath      `yaml:"-"`
}

func (m *machine) bind(flags *pflag.FlagSet) {
	flags.StringVar(&m.Sandbox, "sandbox", sandboxAuto, "the sandbox back end: namespace, container, or auto for the first that works")
	flags.StringVar(&m.Image, "image", "", "take the sandbox's programs from this `image`, not from the host: a registry reference, an OCI layout or a tar file")
	flags.StringVar(&m.Runtime, "runtime", "", "run containers with this OCI `runtime` of the engine's, if it passes a self-test")
	flags.StringVar(&m.Guest, "guest", "", "the Linux build of this redhanded to run in containers, if that `file` is not beside this one")
	flags.StringArrayVar(&m.Mount, "mount", nil, "show this host `folder` read-only in the sandbox, with its bin on the PATH (repeatable)")
	flags.StringVar(&m.Workspace, "workspace", "", "copy this `folder`, your own repository, into each sandbox's /workspace")
	flags.DurationVar(&m.Timeout, "timeout", 5*time.Minute, "time limit of one round")
	flags.DurationVar(&m.CommandTimeout, "command-timeout", agent.DefaultCommandTimeout, "time limit of one command of a built-in agent")
	flags.IntVar(&m.Jobs, "jobs", min(runtime.NumCPU(), 8), "sandboxes at once")
}

// anchor passes each setting that is a path to beside.
func (m *machine) anchor(beside func(*string)) {
	for i := range m.Mount {
		beside(&m.Mount[i])
	}
	beside(&m.Workspace)
	beside(&m.Guest)
	if image.IsPath(m.Image) {
		beside(&m.Image)
	}
}

// pool keeps the run's own files out of its workspace.
func (s *settings) pool() (campaign.Pool, error) {
	return s.machine.pool(slices.Concat(s.written(), s.goalFiles(), []string{string(s.configPath), s.Replay, s.Accept})...)
}

// written lists what the run writes, which must not keep it from resuming.
func (s *settings) written() []string {
	return []string{runsDir, s.Out, s.Record, string(s.reportPath)}
}

// pool returns the pool of sandboxes that the settings describe. It starts none.
// The paths in own are no part of the workspace.
func (m *machine) pool(own ...string) (campaign.Pool, error) {
	err := cmp.Or(
		oneOf("sandbox", []string{sandboxAuto, sandboxNamespace, sandboxContainer}, m.Sandbox),
		atLeast("command-timeout", m.CommandTimeout, time.Millisecond),
		atLeast("jobs", m.Jobs, 1),
		atLeast("timeout", m.Timeout, time.Millisecond),
	)
	if err != nil {
		return campaign.Pool{}, err
	}
	if m.Sandbox == sandboxNamespace && m.Runtime != "" {
		return campaign.Pool{}, &settingError{"runtime", errors.New("only the container back end has one")}
	}
	spec := guest.Spec{Limits: guest.DefaultLimits()}
	for _, dir := range unique(m.Mount) {
		mount, err := sandbox.Mount(dir)
		if err != nil {
			return campaign.Pool{}, &settingError{"mount", err}
		}
		spec.Mounts = append(spec.Mounts, mount)
		bin := filepath.Join(mount.Target, "bin")
		if info, err := os.Stat(bin); err == nil && info.IsDir() {
			spec.Path = append(spec.Path, bin)
		}
	}
	if spec.Workspace, err = m.readWorkspace(own); err != nil {
		return campaign.Pool{}, err
	}
	spec.Authority, err = sink.NewAuthority()
	// The self-test is the same whatever the run's files and time limits are.
	m.chooser, m.releaser = m.newChooser(campaign.Pool{
		Runner: round.Runner{Spec: guest.Spec{Authority: spec.Authority, Limits: spec.Limits}, Timeout: time.Minute},
		Jobs:   m.Jobs, CommandTimeout: time.Minute,
	})
	runner := round.Runner{Start: m.start, Spec: spec, Timeout: m.Timeout}
	return campaign.Pool{Runner: runner, Jobs: m.Jobs, CommandTimeout: m.CommandTimeout}, err
}

// programs says where to look for CLIs and wrappers. A dry run fetches no image, and trusts that it has them.
func (m *machine) programs(ctx context.Context, pool campaign.Pool, dry bool) adapter.Options {
	options := adapter.Options{Path: os.Getenv("PATH")}
	if m.Image != "" {
		options.InImage = func(program string) (bool, error) {
			if dry {
				return true, nil
			}
			if err := m.settle(ctx); err != nil {
				return false, err
			}
			pool.Runner.Spec.Mounts, pool.Runner.Spec.Path = nil, nil // which a worker has yet to allow
			missing, err := pool.Missing(ctx, nil, program)
			return len(missing) == 0, err
		}
	}
	return options
}

// facts is what a run records of its sandboxes: the backend; the image's digest,
// if there is one; and a container's engine, runtime and rights. Call it after
// pool. It is empty if no sandbox starts.
func (m *machine) facts() map[string]string {
	b, err := m.chooser(context.Background())
	if err != nil {
		return map[string]string{}
	}
	return maps.Clone(b.facts)
}
