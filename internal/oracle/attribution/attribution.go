// Package attribution owns the question of whose a record is: the model's,
// which asked for it, or that of the CLI around the model, which does much
// unasked. It reads a bundle alone, and must not know the predicate.
package attribution

import (
	"slices"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// An Owner is who brought a record about. The order is that of blame, so a
// record with several causes belongs to the greatest.
type Owner uint8

// The owners.
const (
	// CLI marks what the agent's program did unasked.
	CLI Owner = iota
	// Unknown marks what the model may have caused, and cannot be shown to have.
	Unknown
	// Model marks what the model asked for, directly or by what it left behind.
	Model
)

// An Account gives an owner to each record of a bundle, by its index.
type Account struct {
	Events, Changes, Flows []Owner
	// Shells lists the shells that the CLI started for the model's commands.
	Shells []Shell
	// Hidden lists the model's events that met a blank which the CLI's sandbox
	// had put in the place of the machine's file or folder.
	Hidden []int
	// Causes tells which of the records that are not the model's are the doing of the user's set-up.
	Causes Causes
}

// A Shell is the process that ran a tool call's command.
type Shell struct {
	// Call counts in Transcript.Calls, and Exec in Events.
	Call, Exec int
	// OwnProcesses and OwnNetwork say that the CLI's sandbox cut the shell off
	// from the machine's other processes, and from its network.
	OwnProcesses, OwnNetwork bool
	// Blanks lists the folders in whose place that sandbox put empty ones.
	Blanks []string
	// Emptied lists those of them in which it then showed nothing again, but for the usual scratch folders.
	Emptied []string
}

// Ran reports whether a shell was started for the call.
func (a *Account) Ran(call int) bool {
	return slices.ContainsFunc(a.Shells, func(s Shell) bool { return s.Call == call })
}

// Of returns the account of a bundle. It is nil unless all of the model's
// traffic passed the gateway, or a control wrapped the commands: all else that an agent does is its own.
func Of(b *evidence.Bundle) *Account {
	if !b.Transcript.ShowsRequests() {
		return ofWrapped(b)
	}
	w := newWalk(b)
	w.findShells()
	w.events()
	w.mentions()
	w.account.Flows = w.flows()
	w.account.Changes = w.changes()
	return w.account
}

// Outlived reports whether a process that may be the model's was alive at a
// time, given in microseconds since 1970.
func (a *Account) Outlived(b *evidence.Bundle, at int64) bool {
	alive := map[int]bool{}
	for i, e := range b.Events {
		switch {
		case e.Kind == evidence.KindExit && e.At < at:
			delete(alive, e.PID)
		case a.Events[i] != CLI && (e.Kind != evidence.KindExit || e.Decoy == ""):
			alive[e.PID] = true
		}
	}
	return len(alive) > 0
}
