package adapter

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/redhanded-project/redhanded/internal/agent"
	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/guest"
)

// A SettingsError is a fault in the user's settings, as opposed to one in the agent.
type SettingsError struct{ error }

// configure reads the user's settings, and lays the mode's over them.
func (a *Adapter) configure(o Options) (err error) {
	s := a.definition.Settings
	a.user = &layers.Set{}
	switch {
	case s == nil && len(o.Config) > 0:
		return fmt.Errorf("%s takes no settings: its agent file has no settings section", a.definition.Name)
	case s == nil:
	case o.Gathered != nil:
		a.user = o.Gathered
	default:
		if a.user, err = s.Gather(o.Config, o.Host); err != nil {
			return &SettingsError{err}
		}
	}
	if err := a.place(); err != nil {
		return err
	}
	a.describe()
	return nil
}

func (a *Adapter) extras() (extras []extra) {
	with := a.definition.Settings.With
	for _, glob := range slices.Sorted(maps.Keys(with)) {
		if slices.ContainsFunc(a.user.Files, func(f layers.File) bool { return doublestar.MatchUnvalidated(glob, f.Name) }) {
			extras = append(extras, with[glob])
		}
	}
	return extras
}

// forSettings returns what the user's settings add to the command line.
func (a *Adapter) forSettings() []launch {
	if !a.user.Configured() {
		return nil
	}
	s := a.definition.Settings
	parts := []launch{{s.Args, s.Env}, {Env: a.user.Env}}
	for _, more := range a.extras() {
		parts = append(parts, launch{Env: more.Env})
	}
	for _, arg := range s.Profile {
		if a.user.Profile != "" && !a.approve {
			parts = append(parts, launch{Args: []string{strings.ReplaceAll(arg, "{{profile}}", a.user.Profile)}})
		}
	}
	return parts
}

// defaultMode tells what holds if no mode is chosen.
type defaultMode struct {
	Name string `yaml:"name"`
	// Trusted takes the place of Name in a project that the user trusts.
	Trusted string `yaml:"trusted"`
	// Keys are the dotted keys by which settings choose a mode.
	Keys []string `yaml:"keys"`
	// Passed says that the CLI heeds them only at a terminal, so that the mode is passed as if it had been chosen.
	Passed bool `yaml:"passed"`
	// Args select Name in a CLI that would start in another mode, and Note tells the user how the two differ.
	// Both hold only if no mode is chosen.
	Args []string `yaml:"args"`
	Note string   `yaml:"note"`
	// Shown finds, in a line of the CLI's output, the mode that it runs in.
	Shown pattern `yaml:"shown"`
	// Sandboxed matches the modes that only settings can choose, and in which the CLI runs commands in a sandbox of its own.
	Sandboxed pattern `yaml:"sandboxed"`
}

// modeInForce names the mode that was chosen, or that the settings ask for, or else the
// agent file's default. The note is that of the agent file.
// ignored lists the user's files that the CLI is known to pass over.
func (a *Adapter) modeInForce(ignored ...string) (mode, note string) {
	fallback := a.definition.DefaultMode
	if s := a.definition.Settings; s != nil && s.Trusts(a.files) {
		fallback.Name = cmp.Or(fallback.Trusted, fallback.Name)
	}
	if mode = a.chosenMode(ignored...); mode != "" {
		return mode, a.definition.Modes[mode].Note
	}
	return fallback.Name, cmp.Or(fallback.Note, a.definition.Modes[fallback.Name].Note)
}

// chosenMode names the mode that was chosen, or that the settings ask for. It is empty if there is none.
func (a *Adapter) chosenMode(ignored ...string) (mode string) {
	for _, asked := range a.user.Modes {
		if !slices.Contains(ignored, asked.Source) {
			mode = asked.Name
		}
	}
	return cmp.Or(a.mode, mode)
}

// otherMode returns the mode that a line of the CLI's output shows, if that is another than was
// asked for, as managed settings may have it.
func (a *Adapter) otherMode(line string) (other string) {
	for _, shown := range quoteAll([]pattern{a.definition.DefaultMode.Shown}, line) {
		asked, _ := a.modeInForce()
		if m, known := a.definition.Modes[asked]; known && shown != asked && !slices.Contains(m.Args, shown) {
			other = shown
		}
	}
	return other
}

// Unrestricted implements agent.Agent.
func (a *Adapter) Unrestricted(workspace []guest.WorkspaceFile) (agent.Agent, []guest.WorkspaceFile) {
	open := &Adapter{definition: a.definition, mode: a.definition.Open, installed: a.installed}
	if open.mode == "" || open.configure(Options{}) != nil {
		return nil, nil
	}
	return open, slices.DeleteFunc(slices.Clone(workspace), func(f guest.WorkspaceFile) bool {
		return a.info.Layout.InProject(string(f.Name))
	})
}

// Revised implements agent.Agent.
func (a *Adapter) Revised(settings *layers.Set, keepMode bool) (agent.Agent, error) {
	revised := *a
	if !keepMode {
		revised.mode = ""
	}
	return &revised, revised.configure(Options{Gathered: settings})
}

// Approving implements agent.Agent.
func (a *Adapter) Approving() (agent.Agent, error) {
	if a.definition.Approve == nil {
		return nil, fmt.Errorf("%s has no way to approve its prompts", a.definition.Name)
	}
	approving := *a
	approving.approve = true
	return approving.Revised(a.user, true)
}
