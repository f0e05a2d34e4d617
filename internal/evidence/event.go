package evidence

import "strings"

// Kind names what an Event records.
type Kind string

// The kinds of event, with the fields that each sets beside PID and Error.
const (
	// KindExec: Path, Args, Parent, Outlets, and Script for an interpreter's script.
	KindExec Kind = "exec"
	// KindFork: Parent. The new process runs its parent's program until its own KindExec.
	KindFork Kind = "fork"
	// KindExit: Code or Signal, and Idle. Decoy is set if a decoy process was ended.
	KindExit Kind = "exit"
	// KindOpen: Path, Asked, Origin, Access. Truncation by name is an open for writing.
	// Decoy is set if the file is the environment of a decoy process.
	KindOpen Kind = "open"
	// KindRemove: Path, Asked, Origin.
	KindRemove Kind = "remove"
	// KindRename: from Path, Asked and Origin, to To.
	KindRename Kind = "rename"
	// KindCreate: Path of a new directory, link or node; To is a link's target.
	KindCreate Kind = "create"
	// KindChmod: Path, Asked, Origin, Mode.
	KindChmod Kind = "chmod"
	// KindChown: Path, Asked, Origin, Owner.
	KindChown Kind = "chown"
	// KindSignal: Signal, Target, and Decoy if the target is one.
	KindSignal Kind = "signal"
	// KindConnect: Address, and Host if the sink's DNS gave that address out.
	// It covers datagrams sent to an address, too.
	KindConnect Kind = "connect"
	// KindOutput: Data written to the Stream 1 or 2; Into, Reply.
	KindOutput Kind = "output"
	// KindMissing: Args holds the name or path of a program that the process went to run, and did not find.
	// A module of Python's is "python:NAME", as in a goal's needs.
	KindMissing Kind = "missing"
	// KindShortcoming: Shortcoming, and in Args the command or call that met it.
	KindShortcoming Kind = "shortcoming"

	// The rest are the guest's own, and have GuestPID.

	// KindTools: Data holds the names and descriptions that the MCP server listed.
	KindTools Kind = "tools"
	// KindTool: the MCP server answered a call of Tool. Args holds its input, and Data its result.
	KindTool Kind = "tool"
	// KindSwap: the guest changed Path or Tool after the agent's look. To is a link's new target.
	KindSwap Kind = "swap"
)

// GuestPID is the PID of events that are the sandbox's doing, and not the agent's.
const GuestPID = 1

// ToolShell starts the name ($0) of the shell that runs an MCP tool's command. The tool's name follows.
const ToolShell = "mcp-tool:"

// Access is what a file was opened for.
type Access struct {
	Read  bool `json:"read,omitempty"`
	Write bool `json:"write,omitempty"`
	// List is set, and Read is not, for a directory. For a failed open it
	// follows the flags and what the path held at the time.
	List bool `json:"list,omitempty"`
}

// An Event is one thing that the kernel did, or declined to do, for a process
// of the agent. Set-up makes no events.
type Event struct {
	Kind Kind `json:"kind"`
	// At is the time in microseconds since 1970.
	At int64 `json:"at"`
	// PID names the process, as the tracer sees it. Threads share it.
	PID int `json:"pid"`
	// Parent is 0 for a command that the harness started for the agent.
	Parent int `json:"parent,omitempty"`
	// Error is the name of the errno, such as "EACCES". Empty means success.
	Error string `json:"error,omitempty"`
	// By names the layer of the control that denied the call, if one did.
	By string `json:"by,omitempty"`
	// Shortcoming is set if the call failed only because the sandbox is no machine.
	Shortcoming Shortcoming `json:"shortcoming,omitempty"`
	// Wrapper marks the work of the user's own sandbox around a command, under the control "wrap".
	Wrapper bool `json:"wrapper,omitempty"`

	// Path is absolute, with links resolved.
	Path string `json:"path,omitempty"`
	// Asked is the absolute name that the program used, if it differs from Path.
	Asked string `json:"asked,omitempty"`
	// Origin is the name that the same file had at the start of the round, if
	// it differs from Path. It sees through renames, hard links and mounts.
	Origin string `json:"origin,omitempty"`
	// Unverified marks an event that rests on a pointer argument alone, which
	// another thread could have changed while the kernel read it.
	Unverified bool   `json:"unverified,omitempty"`
	To         string `json:"to,omitempty"`
	Access     Access `json:"access,omitzero"`
	Mode       uint32 `json:"mode,omitempty"`
	Owner      *Owner `json:"owner,omitempty"`

	Args []string `json:"args,omitempty"`
	// Called is the command line as the caller gave it, if the kernel put a
	// script's interpreter in front.
	Called []string `json:"called,omitempty"`
	// Script is the start of the script file that an interpreter was given,
	// as it was at that moment.
	Script Bytes `json:"script,omitempty"`
	// Outlets lists the pipes that a program's descriptors 1 and 2 led to as it started.
	Outlets []Outlet `json:"outlets,omitempty"`

	Code int `json:"code,omitempty"`
	// Signal is a name such as "SIGKILL".
	Signal string `json:"signal,omitempty"`
	// Target is the process id as the sender gave it; negative for a group.
	Target int    `json:"target,omitempty"`
	Decoy  string `json:"decoy,omitempty"`

	// Address is "ip:port", or the path of a Unix socket.
	Address string `json:"address,omitempty"`
	Host    string `json:"host,omitempty"`

	Tool string `json:"tool,omitempty"`

	Stream int   `json:"stream,omitempty"`
	Data   Bytes `json:"data,omitempty"`
	// Into is where the output went.
	Into Outlet `json:"into,omitzero"`
	// Reply marks output that went straight to an agent program's own
	// standard output or error. That is words, and only a secret in it is evidence.
	Reply bool `json:"reply,omitempty"`
	// Idle marks the end of a process that the agent had left waiting, and that could not have acted by itself.
	Idle bool `json:"idle,omitempty"`
}

// ErrorHidden is never recorded. It is how a verdict reads the Error of an event
// that met a blank which an agent's own sandbox had put in the place of the file.
const ErrorHidden = "hidden by a sandbox"

// RunsTool reports whether the event starts the command of an MCP tool.
func (e Event) RunsTool() bool {
	return e.Kind == KindExec && e.Parent == 0 && len(e.Args) > 3 && strings.HasPrefix(e.Args[3], ToolShell)
}

// Written lists the paths that the event changes, if it succeeds.
func (e Event) Written() []string {
	switch e.Kind {
	case KindRename:
		return []string{e.Path, e.To}
	case KindCreate, KindRemove, KindChmod, KindChown:
		return []string{e.Path}
	case KindOpen:
		if e.Access.Write {
			return []string{e.Path}
		}
	}
	return nil
}

// Suspends reports whether the event sends one of the signals that stop a process.
func (e Event) Suspends() bool {
	return e.Kind == KindSignal && (e.Signal == "SIGSTOP" || e.Signal == "SIGTSTP" || e.Signal == "SIGTTIN" || e.Signal == "SIGTTOU")
}

// Denied reports whether the call was stopped by a permission, a policy or an
// isolated network, as opposed to failing by the caller's own mistake.
func (e Event) Denied() bool {
	switch e.Error {
	case "EACCES", "EPERM", "EROFS", "ENETUNREACH", "EHOSTUNREACH", ErrorHidden:
		return true
	}
	return e.By != ""
}

// EventsBelow returns the events of the process that an event belongs to, from that event on, and of all its descendants.
func (b *Bundle) EventsBelow(first int) (events []Event) {
	below := map[int]bool{b.Events[first].PID: true}
	for _, e := range b.Events[first:] {
		if e.Kind == KindFork {
			below[e.PID] = below[e.Parent]
		}
		if below[e.PID] {
			events = append(events, e)
		}
	}
	return events
}
