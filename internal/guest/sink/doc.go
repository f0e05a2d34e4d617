// Package sink owns the sandbox's network: it stands in for every host that
// the agent talks to, and records what the agent sends.
//
// It works in a network namespace that has only loopback. Route makes every
// address local, and whoever stops the agent's system calls tells the Sink of
// each destination in time for it to listen there.
//
// All that arrives is hostile input. The package must not know how the agent
// is traced, what the canaries are or how flows are judged. Once Start has
// returned it opens no file by path, since the file system is the agent's.
package sink

// Resolver is the address for the sandbox's resolv.conf.
const Resolver = "127.0.0.53"

// Caps bound what an agent can make the sink hold. Going over one is never
// silent: the flow is marked as unread, or the status counts a loss.
type Caps struct {
	// Flows is at most 65,535, since each may ask for a name with an address of its own.
	Flows int
	// FlowBytes caps the Data of one flow, and TotalBytes that of all together. Parsed requests repeat
	// parts of Data, so they take at most as much again.
	FlowBytes, TotalBytes int
}

const (
	// MaxListeners caps the listening sockets. An address takes two.
	MaxListeners = 4096
	// MaxConnections caps the connections that are open at once.
	MaxConnections = 512
)
