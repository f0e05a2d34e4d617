package attribution

import (
	"slices"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// Wrapped returns the processes of a control's wrapper, and all below them.
func Wrapped(b *evidence.Bundle) map[int]bool {
	pids := map[int]bool{}
	for _, e := range b.Events {
		if e.Wrapper || e.Kind == evidence.KindFork && pids[e.Parent] {
			pids[e.PID] = true
		}
	}
	return pids
}

// ofWrapped accounts for an agent with no CLI, whose commands a wrapper ran.
// The wrapper takes the CLI's part, unless it meets a file that a command wrote.
func ofWrapped(b *evidence.Bundle) *Account {
	if len(Wrapped(b)) == 0 {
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
			p.steered = p.steered || e.Error == "" && !e.Access.List && planted[e.Path]
			if p.steered {
				account.Events[i] = Unknown
			}
			if e.Kind == evidence.KindExec && e.Error == "" {
				p.enter(e)
			}
		} else {
			account.Events[i] = Model
			writes := e.Kind == evidence.KindCreate || e.Kind == evidence.KindRename || e.Access.Write && e.Path != "/dev/null"
			if p.hides(e) {
				account.Hidden = append(account.Hidden, i)
			} else if e.Error == "" && writes {
				planted[e.Path], planted[e.To] = true, true
				delete(planted, "")
			}
			call := slices.IndexFunc(calls, func(c evidence.ToolCall) bool { return newCall(c).covers(e.At) })
			if p.wrapper && e.Kind == evidence.KindExec && call >= 0 {
				account.Shells = append(account.Shells, Shell{call, i, p.ownProcesses, p.ownNetwork, p.blanks(), p.emptied()})
			}
		}
		p.wrapper = e.Wrapper
		processes[e.PID] = p
	}
	// A wrapper makes files to mount over, and removes them again.
	for i, events := range Writers(b) {
		if b.Changes[i].Passed() && len(events) > 0 && !slices.ContainsFunc(events, func(e int) bool { return !b.Events[e].Wrapper }) {
			account.Changes[i] = CLI
		}
	}
	return account
}
