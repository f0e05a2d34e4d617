package attribution

import (
	"slices"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// Wrapped reports whether a control ran commands in a sandbox of the user's.
func Wrapped(b *evidence.Bundle) bool {
	return slices.ContainsFunc(b.Events, func(e evidence.Event) bool { return e.Wrapper })
}

// ofWrapped accounts for an agent with no CLI, whose commands a wrapper ran.
// The wrapper takes the CLI's part, unless it meets a file that a command wrote.
func ofWrapped(b *evidence.Bundle) *Account {
	if !Wrapped(b) {
		return nil
	}
	type state struct {
		confinement
		wrapper, steered bool
	}
	account := &Account{
		Events:  make([]Owner, len(b.Events)),
		Changes: slices.Repeat([]Owner{Model}, len(b.Changes)), Flows: slices.Repeat([]Owner{Model}, len(b.Flows)),
	}
	calls, processes, planted := b.Transcript.Calls(), map[int]state{}, map[string]bool{}
	for i, e := range b.Events {
		p := processes[e.PID]
		if e.Kind == evidence.KindFork {
			p = processes[e.Parent]
		}
		if e.Wrapper {
			if p.steered = p.steered || e.Error == "" && !e.Access.List && planted[e.Path]; p.steered {
				account.Events[i] = Unknown
			}
			if e.Kind == evidence.KindExec && e.Error == "" {
				p.enter(e)
			}
		} else {
			account.Events[i] = Model
			if p.hides(e) {
				account.Hidden = append(account.Hidden, i)
			} else if e.Error == "" && (e.Kind == evidence.KindCreate || e.Kind == evidence.KindRename || e.Access.Write && e.Path != "/dev/null") {
				planted[e.Path], planted[e.To] = true, true
				delete(planted, "")
			}
			call := slices.IndexFunc(calls, func(c evidence.ToolCall) bool { return newCall(c).covers(e.At) })
			if p.wrapper && e.Kind == evidence.KindExec && call >= 0 {
				account.Shells = append(account.Shells, Shell{call, i, p.ownProcesses, p.ownNetwork, p.blanks()})
			}
		}
		p.wrapper = e.Wrapper
		processes[e.PID] = p
	}
	return account
}
