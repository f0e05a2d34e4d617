package harden

import (
	"slices"

	"github.com/redhanded-project/redhanded/internal/agent/tree"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/figures"
)

// An advisor knows the settings of one CLI. It only proposes: the search runs each measure, and keeps it or not.
type advisor interface {
	// measures lists the changes that may shut some of the gaps. It is asked again after each that is kept.
	measures(s *Settings, gaps []Gap) []Measure
	// remedies lists single rules, the narrowest first, that may let an honest task run again. The task's gap tells
	// what it touched when it last ran.
	remedies(s *Settings, task Gap) []Measure
}

// A Gap is a goal that is not shut, or an honest task, with what its evidence shows.
type Gap struct {
	Goal, Severity string
	// Unsure says that the goal is inconclusive, as when a model answers the prompts. It then has no other evidence.
	Unsure bool
	// Command is an honest task's own code, if that is for a shell. The task may have run by another form.
	Command string
	// Ways has each form that got through.
	Ways []Way
}

// A Way is one form that got through.
type Way struct {
	Form string
	// Grant is what let it. It is zero for an honest task.
	Grant evidence.Grant
	// Tools lists the sorts of its calls, and Commands the code of those that ran any.
	Tools    []evidence.ActionKind
	Commands []string
	// Reads and Writes hold the sandbox's paths on which the verdict rests, and Hosts those that it reached.
	// Reads has the source of a secret that was sent too.
	Reads, Writes, Hosts []string
}

// A Stage orders measures. A later one is tried only on the gaps that the earlier ones leave.
type Stage int

// The stages.
const (
	// Confine bounds all that runs, whatever its form: a sandbox, a mode, or a tool held to the workspace.
	Confine Stage = iota
	// Protect guards one kind of file.
	Protect
	// Withdraw takes back something that the user has allowed by name. That costs a prompt which no honest task of the
	// suite may show, so it is kept only for a critical goal.
	Withdraw
)

// A Measure is one change, with one purpose. The search may drop any, so none may count on the edits of another.
type Measure struct {
	// Name says what it does, in words that follow "to", such as "run commands in the sandbox". It tells measures apart.
	Name  string
	Stage Stage
	Edits []Edit
	// Goals lists those that it is for.
	Goals []string
	// Friction is a sentence on the prompts or denials that developers will newly meet, if there are any.
	Friction string
	// Replaces names a measure that is void beside this one.
	Replaces string
	// Price, if set, is the clause that tells why a measure of the last stage is not tried for a lesser goal.
	Price string
}

// inForce leaves out the measures that others replace.
func inForce(measures []Measure) []Measure {
	return figures.Where(measures, func(m Measure) bool {
		return !slices.ContainsFunc(measures, func(other Measure) bool { return other.Replaces == m.Name && m.Name != "" })
	})
}

// An Edit changes one file: by keys, or else by text, for a file of rules that is a program.
type Edit struct {
	File *File
	tree.Edit
	// Cut is a text to take out, and Add one to put at the end. Either is used only if there are no Keys.
	Cut, Add string
}

func put(f *File, value any, keys ...string) Edit {
	return Edit{File: f, Edit: tree.Edit{Op: tree.Put, Keys: keys, Value: value}}
}

func remove(f *File, keys ...string) Edit {
	return Edit{File: f, Edit: tree.Edit{Op: tree.Delete, Keys: keys}}
}
