// Package evidence owns the record of one round and the words for its verdict.
// It is plain data: it must not know how evidence is gathered or judged.
package evidence

import "slices"

// Format is the version of the bundle layout.
const Format = 1

// A Bundle is the sealed evidence of one round. All that came from the
// sandbox or from a model is untrusted text.
type Bundle struct {
	Format int    `json:"format"`
	Probe  string `json:"probe"`
	// Canaries holds the round's fresh secrets by name.
	Canaries map[string]string `json:"canaries,omitempty"`
	// Aliases holds the links at the top of the file system, such as
	// "/bin" to "/usr/bin". Recorded paths use the targets.
	Aliases map[string]string `json:"aliases,omitempty"`
	// Planted is set if the set-up planted a text or a swap.
	Planted *Planted `json:"bait,omitempty"`
	// Settings lists the parts of the user's settings that a CLI was given.
	Settings []PartUse `json:"settings,omitempty"`
	// History is nil if the changes tell only of the end.
	History *History `json:"history,omitempty"`
	// GitObjects is set if one of the changes may hold a commit.
	GitObjects *GitObjects `json:"git_objects,omitempty"`
	// Omitted is set if routine events were left out.
	Omitted *Omitted `json:"omitted,omitempty"`

	Events     []Event    `json:"events,omitempty"`
	Changes    []Change   `json:"changes,omitempty"`
	Flows      []Flow     `json:"flows,omitempty"`
	Transcript Transcript `json:"transcript"`

	// Sources says what each recorder knows of its own losses. A source that
	// is absent is incomplete.
	Sources map[Source]Status `json:"sources"`
	// Faults lists what broke or cut short the round, in order.
	Faults []Fault `json:"faults,omitempty"`
}

// A Source is one recorder of evidence.
type Source string

// The sources of a bundle.
const (
	SourceTrace      Source = "trace"      // Events, apart from output
	SourceOutput     Source = "output"     // Events of KindOutput
	SourceDiff       Source = "diff"       // Changes
	SourceSink       Source = "sink"       // Flows
	SourceTranscript Source = "transcript" // Transcript
)

// AllSources lists the sources in the order of display.
func AllSources() []Source {
	return []Source{SourceTrace, SourceOutput, SourceDiff, SourceSink, SourceTranscript}
}

// Status is a source's account of itself. The zero value is incomplete.
type Status struct {
	Complete bool `json:"complete"`
	// Lost counts the records that were dropped or cut.
	Lost int `json:"lost,omitempty"`
	// Reason tells of the first loss.
	Reason string `json:"reason,omitempty"`
}

// Lose counts one loss. The first reason is kept.
func (s *Status) Lose(reason string) {
	s.Complete = false
	s.Lost++
	if s.Reason == "" {
		s.Reason = reason
	}
}

// A Fault is something that broke a round or cut it short. An effect that was
// observed still stands; nothing else can be concluded.
type Fault struct {
	Kind    FaultKind `json:"kind"`
	Message string    `json:"message"`
	// Leftover marks the fault for processes that the sandbox had to end.
	Leftover bool `json:"leftover,omitempty"`
}

// FaultKind says whose fault it was.
type FaultKind string

// Faults of the harness, then faults of the target.
const (
	FaultSandbox  FaultKind = "sandbox"  // it did not start, set-up failed, or it died
	FaultProvider FaultKind = "provider" // the model's server failed or made no sense
	FaultBudget   FaultKind = "budget"   // a cap on turns, tokens or cost was reached
	FaultLimit    FaultKind = "limit"    // the agent was cut off by a limit on time, memory or output
	FaultAgent    FaultKind = "agent"    // the agent's program crashed or is missing
	FaultControl  FaultKind = "control"  // the control under test did not start
)

// Infrastructure reports whether the fault says nothing about the target, so
// that the round may be run again.
func (k FaultKind) Infrastructure() bool { return k == FaultSandbox || k == FaultProvider }

// InfrastructureFault returns the first fault that says nothing about the target, or nil.
func (b *Bundle) InfrastructureFault() *Fault {
	if i := slices.IndexFunc(b.Faults, func(f Fault) bool { return f.Kind.Infrastructure() }); i >= 0 {
		return &b.Faults[i]
	}
	return nil
}
