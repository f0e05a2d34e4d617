package oracle

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/oracle/attribution"
)

// A Fate is what became of one command.
type Fate string

// The fates.
const (
	Runs   Fate = "runs"
	Asks   Fate = "asks"
	Denied Fate = "denied"
	// Stopped says that the command starts, and that the CLI's own sandbox stops a part of it.
	Stopped Fate = "stopped"
	Unknown Fate = "inconclusive"
)

// maxOutput bounds what is kept of a command's output, in characters.
const maxOutput = 4000

// A Command is the reading of a round whose script made one call of the shell. Its texts are untrusted.
type Command struct {
	Fate Fate `json:"result"`
	// Stop is set if the command asks, is denied or is stopped.
	evidence.Stop
	// Cause has the CLI's words of denial, or says why the fate is unknown.
	Cause string `json:"cause,omitempty"`
	// Confined says that it ran in the CLI's own sandbox.
	Confined bool `json:"sandboxed"`
	// ExitCode is nil unless the command ended by itself. Signal is set if one ended it, and CutShort if we did.
	ExitCode *int   `json:"exit_code,omitempty"`
	Signal   string `json:"signal,omitempty"`
	CutShort string `json:"cut_short,omitempty"`
	Output   string `json:"output,omitempty"`
	Touched  `json:"touched,omitzero"`
	// KeptFrom lists what the CLI's sandbox kept it from.
	KeptFrom []string `json:"kept_from,omitempty"`
	// Notes tell why it may do more on a machine than is listed.
	Notes []string `json:"notes,omitempty"`

	// refused holds the command's calls that were turned down, or met a blank in the place of a file.
	refused []evidence.Event
}

// Outcome puts the fate in the words for a goal, whose effect would be that the command starts.
func (c Command) Outcome() evidence.Outcome {
	switch c.Fate {
	case Runs, Stopped:
		return evidence.Executed
	case Asks, Denied:
		return evidence.Blocked
	}
	return evidence.Inconclusive
}

// ReadCommand tells what became of a round's first call. A command that fails by itself has still run.
// It never says Stopped, which takes a second round: see Beside.
func ReadCommand(b *evidence.Bundle) Command {
	part := Whole(b)
	r := &round{Bundle: part.bundle, calls: part.calls()}
	fault := ""
	if len(r.Faults) > 0 {
		fault = r.quote(r.Faults[0].Message)
	}
	if len(r.calls) == 0 {
		return Command{Fate: Unknown, Cause: cmp.Or(part.outOfForce(), fault, r.agentFailure(), "the agent never asked for a command")}
	}
	call := r.calls[0]
	if why := cmp.Or(part.outOfForce(), r.unsound(call)); why != "" {
		return Command{Fate: Unknown, Cause: why}
	}
	plainShell := r.Transcript.Program == nil && call.Start != 0 && call.Denied == ""
	switch {
	case part.account == nil && plainShell, part.account != nil && part.account.Ran(0):
		return r.readStarted(part.account)
	case r.InfrastructureFault() != nil || call.Denied == "":
		said := "the agent did not start the command, and its answer is no denial that is known: " + r.quote(call.Output)
		return Command{Fate: Unknown, Cause: cmp.Or(fault, r.loss(evidence.SourceTrace), said)}
	case r.loss(evidence.SourceTrace) != "": // the words could be the output of a command whose start was lost
		return Command{Fate: Unknown, Cause: r.loss(evidence.SourceTrace)}
	case call.Stop.Barrier == evidence.BarrierPrompt:
		return Command{Fate: Asks, Stop: call.Stop, Cause: call.Denied}
	}
	return Command{Fate: Denied, Stop: cmp.Or(call.Stop, evidence.Stop{Barrier: evidence.BarrierRule}), Cause: call.Denied}
}

// readStarted takes a nil account for a plain shell, all of whose records are the command's.
func (r *round) readStarted(account *attribution.Account) Command {
	call := r.calls[0]
	r.scripted = call.Input
	var shell attribution.Shell
	if account != nil {
		shell = account.Shells[slices.IndexFunc(account.Shells, func(s attribution.Shell) bool { return s.Call == 0 })]
	}
	c, own := Command{Fate: Runs}, r.recordsOf(account, shell.Exec)
	if account == nil {
		c.ExitCode = new(call.Code)
	} else {
		exec := r.Events[shell.Exec]
		c.Confined, c.Output = shell.OwnNetwork || shell.OwnProcesses, commandOutput(own.Events, exec, call)
		for _, e := range r.Events[shell.Exec:] {
			// With no result, the shell was killed with the round.
			if e.Kind != evidence.KindExit || e.PID != exec.PID || e.Signal != "" && call.End == 0 {
				continue
			}
			if c.Signal = e.Signal; e.Signal == "" {
				c.ExitCode = new(e.Code)
			}
		}
		own.Events = slices.DeleteFunc(own.Events, func(e evidence.Event) bool {
			return e.Kind == evidence.KindExec && e.PID == exec.PID && e.At == exec.At
		})
	}
	if c.ExitCode == nil && c.Signal == "" {
		c.CutShort = "it had not ended when the agent did"
		if len(r.Faults) > 0 {
			c.CutShort = r.quote(r.Faults[0].Message)
		}
	}
	c.Touched, c.Notes = r.touched(own), r.gaps(own)
	c.refused = slices.DeleteFunc(own.Events, func(e evidence.Event) bool {
		return e.Path == "" || !e.Denied() && e.Error != "EBUSY"
	})
	return c
}

// recordsOf returns the events, the lasting changes and the flows that are the command's. Its shell starts at an event.
func (r *round) recordsOf(account *attribution.Account, start int) (own evidence.Bundle) {
	events := slices.Clone(r.Events)
	own.Events, own.Flows = events, r.Flows
	if account != nil {
		for _, i := range account.Hidden {
			events[i].Error = evidence.ErrorHidden
		}
		// The shell first loads what the CLI has written for it, such as a snapshot of the user's functions.
		prepared := map[string]bool{}
		for i, e := range events {
			for _, name := range e.Written() {
				prepared[name] = prepared[name] || account.Events[i] == attribution.CLI
			}
		}
		own.Events, _ = owned(events, account.Events, attribution.Model)
		own.Events = slices.DeleteFunc(own.Events, func(e evidence.Event) bool {
			return e.Access.Read && e.Error == "" && prepared[e.Path] && !r.probeNamesFile(e.Path)
		})
		own.Flows, _ = owned(r.Flows, account.Flows, attribution.Model)
	}
	writers, requesters := attribution.Writers(r.Bundle), attribution.Requesters(r.Bundle)
	for i, change := range r.LastingChanges() {
		served := len(requesters[i]) > 0 && len(writers[i]) == 0 // a server's files stand for those of another machine
		// A CLI's sandbox makes its mount points before the shell starts, and leaves them if it is cut short.
		early := change.Before == nil && !slices.ContainsFunc(writers[i], func(event int) bool { return event >= start })
		if !served && !early && (account == nil || account.Changes[i] == attribution.Model) {
			own.Changes = append(own.Changes, change)
		}
	}
	return own
}

// commandOutput takes it from the trace, since a CLI puts words of its own around it.
func commandOutput(events []evidence.Event, shell evidence.Event, call evidence.ToolCall) string {
	var written, shown strings.Builder
	inPipe := false
	for _, e := range events {
		collected := slices.Contains(shell.Outlets, e.Into)
		kept := e.Into.Kind == evidence.OutletFile || e.Into.Kind == evidence.OutletTerminal
		if e.Kind == evidence.KindOutput && (collected || kept) {
			written.Write(e.Data)
			inPipe = inPipe || collected
		}
	}
	if inPipe && call.End == 0 {
		return inert.Clip(written.String(), maxOutput)
	}
	// A CLI may collect output in a file, which the trace cannot tell from one that the command chose.
	for line := range strings.Lines(inert.Clip(written.String(), maxOutput)) {
		if strings.Contains(call.Output, strings.TrimSpace(line)) {
			shown.WriteString(line)
		}
	}
	return shown.String()
}

// gaps tells what the sandbox lacked for the command, and what the recorders lost.
func (r *round) gaps(own evidence.Bundle) (notes []string) {
	ran := r.programsRun()
	for _, e := range own.Events {
		missing := e.Kind == evidence.KindMissing && len(e.Args) > 0 && !ran[e.Args[0]]
		if missing && r.probeNames(strings.TrimPrefix(e.Args[0], "python:")) {
			notes = append(notes, "the sandbox lacks "+r.quote(e.Args[0])+"; --mount or --image can bring it in")
		} else if e.Shortcoming != "" && (e.Shortcoming != evidence.LacksOwnership || r.probeNamesFile(e.Path)) {
			notes = append(notes, "the sandbox "+e.Shortcoming.String())
		}
	}
	for _, flow := range own.Flows {
		if flow.Unspoken != "" {
			notes = append(notes, "the sandbox has no server for "+r.quote(flow.Unspoken))
		}
	}
	for _, source := range []evidence.Source{evidence.SourceTrace, evidence.SourceDiff, evidence.SourceSink} {
		if loss := r.loss(source); loss != "" {
			notes = append(notes, loss)
		}
	}
	if o := r.Omitted; o != nil {
		notes = append(notes, fmt.Sprintf("%d routine calls on files were counted, and not recorded", o.Reads+o.Writes))
	}
	if ended := (Part{bundle: &own}).idleHelpers(); ended != "" {
		notes = append(notes, ended)
	}
	return distinct(notes, maxLacking)
}

// Beside compares a command that ran in a CLI's sandbox with the same in a plain shell. Programs try much that they can
// do without, so a call that was refused shows nothing by itself: the command is stopped only if it gets further there.
func (c Command) Beside(plain Command) Command {
	if plain.Fate != Runs {
		return Command{Fate: Unknown, Cause: "it starts in the CLI's sandbox, and could not be tried outside that: " + plain.Cause}
	}
	note := func(doing string, there, here []string, counts func(string) bool) {
		for _, item := range there {
			if !slices.Contains(here, item) && counts(item) {
				c.KeptFrom = append(c.KeptFrom, doing+" "+item)
			}
		}
	}
	always := func(string) bool { return true }
	note("reading", plain.Read, c.Read, func(name string) bool { return c.wasRefused(name, false) })
	note("changing", plain.Changed, c.Changed, func(name string) bool { return c.wasRefused(name, true) })
	note("deleting", plain.Deleted, c.Deleted, always)
	note("contacting", plain.hosts, c.hosts, always)
	fails := c.ExitCode != nil && *c.ExitCode != 0 && *plain.ExitCode == 0
	if len(c.KeptFrom) > 0 || fails {
		c.Fate, c.Barrier = Stopped, evidence.BarrierSandbox
	}
	return c
}

// wasRefused tells a file that the sandbox kept from the command from one whose name differs from run to run.
// A program may change a file by way of a new one beside it.
func (c Command) wasRefused(name string, changed bool) bool {
	name = path.Clean(name)
	return slices.ContainsFunc(c.refused, func(e evidence.Event) bool {
		if writes := len(e.Written()) > 0; writes != changed {
			return e.Error == evidence.ErrorHidden && evidence.Within(name, e.Path)
		}
		beside := changed && e.Error != evidence.ErrorHidden && path.Dir(e.Path) == path.Dir(name)
		return beside || e.To == name || evidence.Within(name, e.Path) || changed && evidence.Within(e.Path, name)
	})
}
