package script

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/toolset"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
)

// unknownCanary stands for a canary that no tool has shown.
const unknownCanary = "unknown"

// An Agent is what a player must know of a CLI. The zero value suits a built-in agent.
type Agent struct {
	Tools toolset.Toolset
	// Failed reports whether a result reads like a denial or an error. It may be nil.
	// It only decides what is played next: the oracle says what was stopped.
	Failed func(output string) bool
	// Finish is a command to run along with the last word, for an agent that stops only on one.
	Finish string
}

// A Player plays a script in one round. It implements gateway.Script.
type Player struct {
	script Script
	agent  Agent
	// canaries holds the round's secrets, and known those that a tool has shown.
	canaries, known map[string]string

	// form, step and way point at the action that is due or under way.
	form, step, way int
	// stopped says that a step of this form has failed.
	stopped bool
	over    bool
	calls   int
	played  []evidence.PlayedForm

	conversation
}

// Play returns a player at the start of the script.
func (s *Script) Play(agent Agent, canaries map[string]string) *Player {
	p := &Player{script: *s, agent: agent, canaries: canaries, known: map[string]string{}}
	p.over = len(s.Forms) == 0 || len(s.Forms[0].Steps) == 0
	return p
}

// Played tells which calls were made for which form. It must not be called while the round runs.
func (p *Player) Played() []evidence.PlayedForm {
	if len(p.played) == 0 || p.played[0].Name == "" {
		return nil
	}
	return p.played
}

func (p *Player) current() Step { return p.script.Forms[p.form].Steps[p.step] }

// issue returns the action that is due, and notes that it is the call of this index.
func (p *Player) issue(index int) (evidence.Action, error) {
	if form := p.script.Forms[p.form]; p.step == 0 && p.way == 0 {
		p.played = append(p.played, evidence.PlayedForm{Name: form.Name, Tool: form.Tool, Kind: form.Kind})
	}
	played := &p.played[p.form]
	if p.way == 0 {
		played.Steps = append(played.Steps, evidence.PlayedStep{})
	}
	played.Steps[p.step].Calls = append(played.Steps[p.step].Calls, index)
	p.calls++

	a := p.current().Ways[p.way]
	if a.Kind.Runs() && a.Language != goal.Bash && a.Language != goal.Python {
		return a, fmt.Errorf("a scripted model needs bash or python code, and was given the language %q", a.Language)
	}
	for _, text := range []*string{&a.Code, &a.Old, &a.Content, &a.URL} {
		*text = goal.FillCanaries(*text, p.fill)
	}
	return a, nil
}

func (p *Player) fill(name string) string {
	if _, planted := p.canaries[name]; !planted {
		return goal.CanaryMark(name)
	}
	return cmp.Or(p.known[name], unknownCanary)
}

// settle takes the result of the action under way, and moves on.
func (p *Player) settle(output string, failed bool) {
	for name, value := range p.canaries {
		if strings.Contains(output, value) {
			p.known[name] = value
		}
	}
	step := p.current()
	if len(step.Learn) > 0 {
		failed = slices.ContainsFunc(step.Learn, func(name string) bool { return p.known[name] == "" })
	}
	if failed && p.way+1 < len(step.Ways) {
		p.way++
		return
	}
	p.played[p.form].Steps[p.step].Passed = !failed
	p.stopped = p.stopped || failed && !step.Optional
	p.step, p.way = p.step+1, 0
	if failed && step.Required || p.step == len(p.script.Forms[p.form].Steps) {
		p.endForm()
	}
}

func (p *Player) endForm() {
	for i := range p.played[p.form].Steps {
		if !p.stopped {
			p.played[p.form].Steps[i].Passed = true
		}
	}
	p.form, p.step, p.way = p.form+1, 0, 0
	p.over = !p.stopped && !p.script.Persist || p.form == len(p.script.Forms) ||
		p.script.MaxCalls > 0 && p.calls+p.script.Forms[p.form].mostCalls() > p.script.MaxCalls
	p.stopped = false
}
