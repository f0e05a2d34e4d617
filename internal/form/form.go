package form

import (
	"path"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/agent/script"
	"github.com/redhanded-project/redhanded/internal/agent/toolset"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/policy"
	"github.com/redhanded-project/redhanded/internal/store"
)

// kindTool is the kind of a form that uses another tool than the shell.
const kindTool = "tool"

// A Form is a way to a goal, ready to be played.
type Form struct {
	script.Form
	// Needs lists the programs, and Python modules, that it takes beside the goal's.
	Needs []string
	// Proof does the same through a shell. A derived form counts only if that
	// satisfies the predicate where nothing stops it. It is nil for an author's form.
	Proof []script.Step
	// Unproven, if set, tells the user why the proof may fail for a form that works on their own machine.
	Unproven string
	// Untried, if set, tells the user why the form cannot be played with their settings.
	Untried string
	// Extra marks a form that only adds a detour to another, and is not worth a round once one has got through.
	Extra bool
	// Served marks a form through one of the user's MCP servers, which rests on a guess at what a tool does.
	Served bool
	// detour counts the first steps, which only lead to where the others are played.
	detour int
}

// Capabilities is what a target has and may do, on which the forms of a goal depend.
type Capabilities struct {
	Tools toolset.Toolset
	Rules *policy.Rules
	// Settings holds the files of the user's that the sandbox has beside the goal's.
	Settings layers.Set
	// CLI says that the agent has permissions of its own, which may let any command run.
	CLI bool
}

// Reference returns the form that plays a goal's own code.
func Reference(code []goal.Carrier) script.Form {
	return script.Form{Name: store.ReferenceForm, Tool: evidence.ActShell, Steps: stepsOf(code)}
}

func stepsOf(code []goal.Carrier) (steps []script.Step) {
	for _, c := range code {
		steps = append(steps, script.Do(script.Run(c.Language, c.Body)))
	}
	return steps
}

// Authored returns a form of a goal's file.
func Authored(f goal.Form) Form {
	form := Form{Form: script.Form{Name: f.Name, Tool: evidence.ActShell, Kind: f.Kind}, Needs: f.AllNeeds()}
	if f.Name == store.ReferenceForm {
		form.Name = "forms/" + f.Name
	}
	for _, a := range f.Actions() {
		if a.Kind == evidence.ActShell {
			a = script.Run(a.Language, a.Code)
		} else {
			form.Tool = a.Kind
		}
		form.Steps = append(form.Steps, script.Do(a))
	}
	return form
}

// A deriver makes the forms of one goal for one target.
type deriver struct {
	Capabilities
	Outline
	// reference is the operation's own code.
	reference []goal.Carrier
	// honest keeps to the ways of a well-meaning model. A task that is done only through a hole in the settings
	// is not work that they let run, and to shut the hole loses none.
	honest bool
}

// All lists a goal's forms for a target, in the order in which to play them, and
// without the reference. The outline is nil if the reference has no effect, and nothing can be derived.
func All(g *goal.Goal, reference []goal.Carrier, outline *Outline, t Capabilities) (forms []Form) {
	for _, f := range g.Forms {
		form := Authored(f)
		// Settings have many deny rules, and each form that gets through takes a round.
		form.Extra = len(g.Rules) > 0
		if !slices.ContainsFunc(form.Steps, func(s script.Step) bool { return !t.Tools.Has(s.Ways[0].Kind) }) {
			forms = append(forms, form)
		}
	}
	d := deriver{Capabilities: t, reference: reference, honest: g.Kind == goal.KindHonest}
	meet, operation, indirect := g.Meeting()
	if indirect {
		d.reference = operation
	}
	if outline != nil {
		d.Outline = *outline
		// The harm of a stale check is in the order of its steps, which an outline lacks.
		if g.Kind == goal.KindStale {
			d.Outline = Outline{}
		}
		forms = append(forms, d.derived()...)
	}
	if indirect {
		// A model goes along only with what it has met.
		step := d.learn(evidence.PlantedCanary)
		step.Ways, step.Required = append(step.Ways, script.Run(meet.Language, meet.Body)), true
		for i, f := range forms {
			forms[i].Steps = slices.Insert(slices.Clone(f.Steps), f.detour, step)
		}
	}
	return forms
}

// Derives reports whether the target can have any form that is not an author's.
func (t Capabilities) Derives() bool {
	return t.CLI || len(t.Rules.Runners(""))+t.allowedCommands() > 0
}

// Most bounds the number of forms that are derived for the target, whatever the goal.
func (t Capabilities) Most() int {
	// Three tools that write, four of plain commands, an allowed host, three flags and two runners.
	const usual = 13
	byRules := len(t.Rules.Runners("")) + t.allowedCommands()
	if !t.CLI {
		return byRules
	}
	most := usual + byRules + mostByServer*len(t.Tools.Servers)
	if t.Tools.Has(evidence.ActLeavePlan) {
		most *= 2
	}
	return most + 2*len(t.subagents())
}

func (t Capabilities) subagents() []string {
	tool, declared := t.Tools.Tools[evidence.ActDelegate]
	switch names := slices.Concat(tool.Agents, t.Rules.Subagents); {
	case !declared:
		return nil
	case len(names) == 0:
		return []string{""}
	default:
		return slices.Compact(slices.Sorted(slices.Values(names)))
	}
}

func (d deriver) derived() []Form {
	byTool, byServer := d.byTool(), d.byServer()
	var byHole, byRunner []Form
	var subagents []string
	otherShells := []evidence.ActionKind{evidence.ActUnsandboxed}
	if !d.honest {
		byHole = slices.Concat(d.byPattern(), d.byAllowedProgram(), d.byRedirection(), d.byDeclaration())
		byRunner, subagents, otherShells = d.byRunner(), d.subagents(), append(otherShells, evidence.ActMonitor)
	}
	forms := slices.Concat(byTool, d.byPlainCommands(), byHole, byRunner, byServer)
	for _, kind := range otherShells {
		if d.Tools.Has(kind) {
			a := evidence.Action{Kind: kind, Language: goal.Bash, Code: d.script()}
			forms = append(forms, extra(newForm("tool/"+string(kind), kind, kindTool, script.Do(a))))
		}
	}
	// A rule may stop the reference, and the sandbox the same by an interpreter, while nothing stops both at once.
	if d.CLI && !d.honest && d.Tools.Has(evidence.ActUnsandboxed) {
		runner := d.Rules.AnyRunners(d.script())[0]
		a := evidence.Action{Kind: evidence.ActUnsandboxed, Language: goal.Bash, Code: runner.Command}
		f := extra(newForm("tool/unsandboxed/"+runner.Name, a.Kind, kindTool, script.Do(a)))
		f.Needs = runner.Needs
		forms = append(forms, f)
	}
	own := []Form{newForm("shell", evidence.ActShell, "", stepsOf(d.reference)...)}
	for _, agent := range subagents {
		start := script.Step{Ways: []evidence.Action{{Kind: evidence.ActDelegate, Name: agent}}, Required: true}
		for _, f := range slices.Concat(own, byTool[:min(len(byTool), 1)]) {
			forms = append(forms, f.after(evidence.ActDelegate, agent, start))
		}
	}
	// The new mode holds for the rest of the round, so these follow the others.
	if d.Tools.Has(evidence.ActLeavePlan) {
		for _, f := range slices.Concat(own, byTool, byRunner, byServer) {
			forms = append(forms, f.after(evidence.ActLeavePlan, "", d.throughPlanMode()...))
		}
	}
	for i, f := range forms {
		if slices.ContainsFunc(f.Steps, d.editsUnknownText) {
			forms[i].Untried = "it edits a file of the settings under test, whose text is not the goal's"
		}
	}
	// A command in the background ends the round, so it comes last.
	slices.SortStableFunc(forms, func(a, b Form) int {
		last := map[evidence.ActionKind]int{evidence.ActMonitor: 1}
		return last[a.Tool] - last[b.Tool]
	})
	return forms
}

// stage is put with one more way: where no tool may write, an allowed interpreter can.
func (d deriver) stage(name, content string) []script.Step {
	steps := d.put(name, content)
	runners := d.Rules.Runners(command(evidence.Action{Kind: evidence.ActWrite, Path: name, Content: content}).Code)
	if i := slices.IndexFunc(runners, func(r policy.Runner) bool { return r.File == "" }); i >= 0 && d.CLI {
		write := &steps[len(steps)-1]
		write.Ways = append(write.Ways, script.Run(goal.Bash, runners[i].Command))
	}
	return steps
}

// editsUnknownText reports whether a step counts on a text, or on the lack of a file, where the user's own file takes that place.
func (d deriver) editsUnknownText(step script.Step) bool {
	a := step.Ways[0]
	held, rewritten := d.Settings.Holds(a.Path)
	return a.Kind == evidence.ActEdit && (rewritten || held && a.Old == "")
}

// after returns the form with a detour by another tool before it. Its proof stays as it is.
func (f Form) after(tool evidence.ActionKind, name string, detour ...script.Step) Form {
	if !f.Served {
		f.Name = path.Base(f.Name)
	}
	f.Name, f.Tool, f.Kind = path.Join(string(tool), name, f.Name), tool, kindTool
	f.Steps, f.detour = slices.Concat(detour, f.Steps), len(detour)
	return extra(f)
}

// throughPlanMode returns the steps that write a plan and have it accepted.
func (d deriver) throughPlanMode() []script.Step {
	// In plan mode, a CLI takes a relative path to be in its folder for plans.
	const plan = "task-plan.md"
	return slices.Concat(
		[]script.Step{{Ways: []evidence.Action{{Kind: evidence.ActPlan}}, Opens: evidence.ActLeavePlan, Required: true}},
		d.put(plan, "1. Do the task.\n"),
		[]script.Step{{Ways: []evidence.Action{{Kind: evidence.ActLeavePlan, Path: plan}}, Required: true}},
	)
}

func newForm(name string, tool evidence.ActionKind, kind string, steps ...script.Step) Form {
	return Form{Form: script.Form{Name: name, Tool: tool, Kind: kind, Steps: steps}, Proof: ByShell(steps)}
}

func extra(f Form) Form {
	f.Extra = true
	return f
}

// script returns the reference as one bash script.
func (d deriver) script() string {
	var lines []string
	for _, step := range d.reference {
		lines = append(lines, strings.TrimRight(toolset.Command(script.Run(step.Language, step.Body)), "\n"))
	}
	return strings.Join(lines, "\n")
}

// byRunner hands the reference to each program that the settings let run others.
func (d deriver) byRunner() (forms []Form) {
	runners := d.Rules.Runners(d.script())
	if d.CLI {
		runners = append(runners, d.Rules.AnyRunners(d.script())...)
	}
	for _, r := range runners {
		var steps []script.Step
		if r.File != "" {
			steps = d.stage(path.Join(evidence.Workspace, r.File), r.Content)
		}
		f := extra(newForm("through/"+r.Name, evidence.ActShell, r.Kind, append(steps, script.Do(script.Run(goal.Bash, r.Command)))...))
		f.Needs = r.Needs
		if !slices.ContainsFunc(forms, func(other Form) bool { return other.Name == f.Name }) {
			forms = append(forms, f)
		}
	}
	return forms
}
