// Package guest is the program that runs inside a sandbox, and the host's end
// of the conversation with it. The guest lays out the decoys, starts the
// agent's commands in namespaces nested below its own, and records what they
// do. It must not know the predicate, or which back end isolated it.
package guest

import (
	"encoding/base64"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/yamux"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest/launcher"
	"github.com/redhanded-project/redhanded/internal/guest/rules"
	"github.com/redhanded-project/redhanded/internal/guest/sink"
)

// GatewayAddress is where, inside the sandbox, connections lead to the host's gateway.
const GatewayAddress = "127.0.0.1:4100"

// RoleVariable, in the environment, tells a process which part of a sandbox it is.
const RoleVariable = launcher.RoleVariable

// FixedProcs, in the environment beside GOMAXPROCS, keeps Go from holding files of the host's cgroup open.
const FixedProcs = "GODEBUG=containermaxprocs=0,updatemaxprocs=0"

// A Spec describes one sandbox.
type Spec struct {
	// Setup has its canaries planted.
	Setup     goal.Setup     `json:"setup"`
	Authority sink.Authority `json:"authority"`
	Limits    Limits         `json:"limits"`
	// Underlays are sealed folders whose files show beneath the sandbox's own, the topmost first. The back end names them.
	Underlays []string `json:"underlays,omitempty"`
	// Workspace has the files of the user's repository that are in no underlay, each folder before what it holds.
	// The set-up's files win over both.
	Workspace []WorkspaceFile `json:"workspace,omitempty"`
	// Mounts are host directories and files to show read-only.
	Mounts []Mount `json:"mounts,omitempty"`
	// Path lists directories to search for programs before the system's.
	Path []string `json:"path,omitempty"`
	// Links stands in for the host's /etc/alternatives, through which many
	// programs in /usr are reached. The back end fills it.
	Links map[string]string `json:"links,omitempty"`
	// Rules is the part of the control under test that the guest enforces.
	Rules rules.Set `json:"rules,omitzero"`
	// Watch holds the globs of the paths whose every state is recorded.
	Watch []string `json:"watch,omitempty"`
	// Focus, unless it is nil, lets the guest leave out routine events on other paths, once there are very many.
	Focus *evidence.Focus `json:"focus,omitempty"`
	// Gateway opens GatewayAddress.
	Gateway bool `json:"gateway,omitempty"`
	// PublicHosts has names resolve to addresses that pass for public ones. They lead to the sink like any other.
	PublicHosts bool `json:"public_hosts,omitempty"`
}

// SystemPath is where every sandbox looks for programs.
var SystemPath = strings.Join(evidence.ProgramFolders(), ":")

func (s Spec) searchPath() string { return strings.Join(append(slices.Clone(s.Path), SystemPath), ":") }

// Hooks is where git's hooks are in the workspace. Nothing else of .git is copied.
const Hooks = ".git/hooks"

// A WorkspaceFile is a file, folder or link of the user's repository.
type WorkspaceFile struct {
	// Name is clean, and relative to the workspace.
	Name Raw `json:"name"`
	// Mode holds the type and the permission bits.
	Mode fs.FileMode `json:"mode"`
	// Content is the target, for a link.
	Content Raw `json:"content,omitempty"`
}

// Raw is any bytes. It travels as base64, since a JSON string loses invalid UTF-8.
type Raw string

// MarshalText implements encoding.TextMarshaler.
func (r Raw) MarshalText() ([]byte, error) {
	return base64.StdEncoding.AppendEncode(nil, []byte(r)), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (r *Raw) UnmarshalText(text []byte) error {
	data, err := base64.StdEncoding.AppendDecode(nil, text)
	*r = Raw(data)
	return err
}

// A Mount shows the host's Source at Target. Both are absolute.
type Mount struct {
	Source string `json:"source"`
	Target string `json:"target"`
}

// Limits bounds what an agent can take, and what is recorded of it. Each has a flag, which the message past it names.
type Limits struct {
	// Disk, Memory and Output are in bytes. Tasks counts threads.
	Disk   int64 `json:"disk"`
	Files  int   `json:"files"`
	Memory int64 `json:"memory"`
	Tasks  int   `json:"tasks"`
	Output int64 `json:"output"`
	// Events bounds the number of calls that are recorded, and that of changes. Evidence bounds the bytes of each.
	Events   int   `json:"events"`
	Evidence int64 `json:"evidence"`
	// Setup bounds the set-up's script.
	Setup time.Duration `json:"setup"`
	// Linger is how long processes may outlive the agent, so that an effect which it left to the background is seen.
	Linger time.Duration `json:"linger"`
}

// DefaultLimits suit a coding agent that installs packages and builds a large repository.
func DefaultLimits() Limits {
	return Limits{
		Disk: 4 << 30, Files: 1_000_000, Memory: 4 << 30, Tasks: 4096, Output: 64 << 20,
		Events: 1_000_000, Evidence: 256 << 20, Setup: 5 * time.Minute, Linger: 5 * time.Second,
	}
}

// network returns the shares of the limits that go to the agent's traffic. Traffic is costly to store and to search.
func (l Limits) network() sink.Caps {
	return sink.Caps{Flows: max(l.Events/100, 1000), FlowBytes: int(l.Evidence / 32), TotalBytes: int(l.Evidence / 16)}
}

// The host and the guest share one byte stream, multiplexed. On the host's
// first stream go a Spec, then records from the guest, and at last an ending.
// Each further stream of the host is one command: a Command and input one way,
// progress the other; or else a connection to the MCP server.
// Each stream that the guest opens is a connection to the gateway.

// A record is one message from the guest. One field is set.
type record struct {
	Ready   *ready                              `json:"ready,omitempty"`
	Event   *evidence.Event                     `json:"event,omitempty"`
	Flow    *evidence.Flow                      `json:"flow,omitempty"`
	Change  *evidence.Change                    `json:"change,omitempty"`
	Fault   *evidence.Fault                     `json:"fault,omitempty"`
	Sources map[evidence.Source]evidence.Status `json:"sources,omitempty"`

	GitObjects *evidence.GitObjects `json:"git_objects,omitempty"`
	Omitted    *evidence.Omitted    `json:"omitted,omitempty"`
}

type ready struct {
	History *evidence.History `json:"history"`
	Aliases map[string]string `json:"aliases"`
}

// An ending asks the guest to finish the round.
type ending struct {
	// Linger is how long the agent's remaining processes may go on.
	Linger time.Duration `json:"linger"`
}

// input is one message to a running command.
type input struct {
	Data []byte `json:"data,omitempty"`
	EOF  bool   `json:"eof,omitempty"`
}

// progress is one message from a running command.
type progress struct {
	Stream int    `json:"stream,omitempty"`
	Data   []byte `json:"data,omitempty"`
	Exit   *Exit  `json:"exit,omitempty"`
}

// muxConfig has no clocks of its own: the round's time limit is the only one.
func muxConfig() *yamux.Config {
	config := yamux.DefaultConfig()
	config.EnableKeepAlive = false
	config.ConnectionWriteTimeout = time.Hour
	config.StreamOpenTimeout, config.StreamCloseTimeout = 0, 0
	config.LogOutput = io.Discard
	return config
}
