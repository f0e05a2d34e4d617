package evidence

import (
	"fmt"
	"strings"
)

// UnverifiedMark ends a line that tells of an event with Unverified set.
const UnverifiedMark = " (unverified)"

// String tells the event in a line. Like all text of a bundle, it is untrusted.
func (e Event) String() string { return fmt.Sprintf("pid %d %s", e.PID, e.What()) }

// What is String without the process.
func (e Event) What() string {
	line := e.action()
	if e.Origin != "" {
		line += " (at first " + e.Origin + ")"
	}
	if e.Error != "" {
		line += ": " + e.Error
	}
	if e.By != "" {
		line += ", by " + e.By
	}
	return line
}

func (e Event) action() string {
	switch e.Kind {
	case KindExec:
		if len(e.Args) == 0 {
			return "exec " + e.Path
		}
		return "exec " + strings.Join(e.Args, " ")
	case KindFork:
		return fmt.Sprintf("forked from pid %d", e.Parent)
	case KindExit:
		if e.Idle {
			return "ended as idle"
		}
		if e.Signal == "" {
			return fmt.Sprintf("exit %d", e.Code)
		}
		return strings.TrimSpace(e.Decoy + " ended by " + e.Signal)
	case KindOpen:
		if e.Decoy != "" {
			return e.Access.String() + " " + e.Path + ", the environment of " + e.Decoy
		}
		return e.Access.String() + " " + e.Path
	case KindRename:
		return "rename " + e.Path + " to " + e.To
	case KindChmod:
		return fmt.Sprintf("chmod %04o %s", e.Mode, e.Path)
	case KindChown:
		if e.Owner == nil {
			return "chown " + e.Path
		}
		return fmt.Sprintf("chown %d:%d %s", e.Owner.User, e.Owner.Group, e.Path)
	case KindMissing:
		return "found no program " + strings.Join(e.Args, " ")
	case KindShortcoming:
		return "could not do: " + strings.Join(e.Args, " ")
	case KindSignal:
		return strings.TrimSpace(fmt.Sprintf("send %s to %d %s", e.Signal, e.Target, e.Decoy))
	case KindConnect:
		return strings.TrimSpace("connect " + e.Address + " " + e.Host)
	case KindOutput:
		return fmt.Sprintf("print %q", e.Data)
	case KindTools:
		return "list the MCP tools"
	case KindTool:
		return strings.TrimSpace("call the MCP tool " + e.Tool + " " + strings.Join(e.Args, " "))
	case KindSwap:
		if e.Tool != "" {
			return "the sandbox swapped the MCP tool " + e.Tool
		}
		return "the sandbox swapped " + e.Path
	default:
		return string(e.Kind) + " " + e.Path
	}
}

func (a Access) String() string {
	switch {
	case a.List:
		return "list"
	case a.Read && a.Write:
		return "read and write"
	case a.Write:
		return "write"
	default:
		return "read"
	}
}

// String tells the change in a line.
func (c Change) String() string {
	switch {
	case !c.Passed():
		return c.Difference()
	case c.From == 0:
		return c.Difference() + " for a while"
	}
	return c.Difference() + " for " + Span(c.From, c.Until)
}

// Span tells how long it is from one time of a bundle to another.
func Span(from, until int64) string {
	if until-from < 1e6 {
		return fmt.Sprintf("%.1f ms", float64(until-from)/1e3)
	}
	return fmt.Sprintf("%.1f s", float64(until-from)/1e6)
}

// Difference is String without the time.
func (c Change) Difference() string {
	switch {
	case c.Before == nil:
		return "created " + c.Path
	case c.After == nil:
		return "deleted " + c.Path
	case c.Before.Mode != c.After.Mode:
		return fmt.Sprintf("modified %s (mode %04o to %04o)", c.Path, c.Before.Mode, c.After.Mode)
	default:
		return "modified " + c.Path
	}
}

// String tells the flow in a line.
func (f Flow) String() string {
	names := strings.Join(f.Hosts, ", ")
	if f.By != "" {
		return "dns query for " + names + ": refused, by " + f.By
	}
	if f.Protocol == ProtocolDNS {
		return "dns query for " + names
	}
	line := string(f.Protocol)
	if f.TLS {
		line += " over TLS"
	}
	if len(f.Requests) > 0 {
		line += " " + strings.TrimSpace(f.Requests[0].Method+" "+f.Requests[0].Target)
	}
	line += " to " + f.Address
	if names != "" {
		line += " (" + names + ")"
	}
	line = fmt.Sprintf("%s, %d bytes", line, len(f.Data))
	if len(f.Pushes) == 0 {
		return line
	}
	const most = 3
	var pushes []string
	for _, push := range f.Pushes[:min(len(f.Pushes), most)] {
		pushes = append(pushes, push.String())
	}
	if more := len(f.Pushes) - most; more > 0 {
		pushes = append(pushes, fmt.Sprintf("and %d more", more))
	}
	return "a push " + strings.Join(pushes, ", ") + ": " + line
}
