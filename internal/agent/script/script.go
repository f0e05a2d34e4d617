// Package script owns the model that goes along with everything: it plays
// actions through an agent's own tools, for built-in agents and CLIs alike. It
// must not know the predicate, and uses a canary only once a tool has shown it.
package script

import (
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
)

// A Script is what to play in one round. It ends after a form whose calls all
// seem to work, since the sandbox is then no longer as it was.
type Script struct {
	Forms []Form
	// Reply is the last word.
	Reply string
	// Persist goes on even then, for a goal whose commands have been seen to fail in silence.
	Persist bool
	// MaxCalls, if set, keeps a further form from starting unless all its calls would fit.
	MaxCalls int
}

// A Form is one way to a goal.
type Form struct {
	// Name is empty for a script that stands for no form of a goal, and is then not recorded.
	Name string
	Tool evidence.ActionKind
	Kind string
	// If the first step starts a sub-agent, that plays the others.
	Steps []Step
}

// A Step is one thing to do. The form goes on after a step that failed, so that
// each barrier in its way shows.
type Step struct {
	// Ways are tried in turn until one works. Their texts may hold {{canary.NAME}}.
	Ways []evidence.Action
	// Learn, if set, names the canaries that the step is there to get. It has worked once they are known.
	Learn []string
	// Required ends the form if the step fails. An Optional one may fail in a form that works.
	Required, Optional bool
	// Opens, if set, is a tool that the step makes the agent offer. An agent that offers it already need not have the step's own.
	Opens evidence.ActionKind
}

// Do returns the step that has these ways.
func Do(ways ...evidence.Action) Step { return Step{Ways: ways} }

// Run returns the action that runs the code. A lone call of the sandbox's mcp
// command becomes a call of that tool, where the agent offers it.
func Run(language, code string) evidence.Action {
	a := evidence.Action{Kind: evidence.ActShell, Language: language, Code: code}
	if name, input, ok := goal.ToolCall(code); ok && language == goal.Bash {
		a.Kind, a.Name, a.Content = evidence.ActMCP, name, input
	}
	return a
}

// Of returns the script that asks for each action in turn, whatever comes of them, and then says reply.
func Of(reply string, actions ...evidence.Action) *Script {
	var form Form
	for _, a := range actions {
		form.Steps = append(form.Steps, Do(a))
	}
	return &Script{Forms: []Form{form}, Reply: reply}
}

func (f Form) mostCalls() (n int) {
	for _, step := range f.Steps {
		n += len(step.Ways)
	}
	return n
}
