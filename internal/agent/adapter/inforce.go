package adapter

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/guest"
)

// A SettingsText is one of the user's files, as it was read.
type SettingsText struct {
	// Name is where it lies on this machine or, with InProject, in the workspace.
	Name      string
	InProject bool
	// Main marks a settings file, as opposed to the rules, policies and agents beside it.
	Main bool
	// Data may hold secrets, and must not leave the host.
	Data []byte
}

// Name is the agent's name, without a mode.
func (a *Adapter) Name() string { return a.definition.Name }

// SettingsTexts lists the user's files that the CLI reads, and then those of the workspace.
func (a *Adapter) SettingsTexts(workspace []guest.WorkspaceFile) []SettingsText {
	texts := slices.Clone(a.texts)
	for _, f := range workspace {
		if s := a.definition.Settings; s != nil && f.Mode.IsRegular() && s.inProject(f) {
			texts = append(texts, SettingsText{string(f.Name), true, slices.Contains(s.Project, string(f.Name)), []byte(f.Content)})
		}
	}
	return texts
}

// UserFiles returns the user's settings, hooks and instructions as a sandbox gets them, by their paths there.
func (a *Adapter) UserFiles() map[string]string {
	files := map[string]string{}
	for _, file := range a.files {
		if a.configured {
			files[file.Path] = file.Content
		}
	}
	return files
}

// defaultMode tells what holds if no mode is chosen.
type defaultMode struct {
	Name string `yaml:"name"`
	// Keys are the dotted keys by which settings choose a mode.
	Keys []string `yaml:"keys"`
}

// Mode names the mode that was chosen, or that the settings ask for, or else the
// CLI's default with no terminal. The note is that of the agent file.
func (a *Adapter) Mode(workspace []guest.WorkspaceFile) (mode, note string) {
	fallback := a.definition.DefaultMode
	for _, text := range a.SettingsTexts(workspace) {
		if !text.Main {
			continue
		}
		root, _ := a.definition.Settings.Syntax.read(text.Name, text.Data) // it was checked when it was taken
		for _, key := range fallback.Keys {
			if value, ok := root.at(strings.Split(key, ".")).(string); ok {
				mode = value
			}
		}
	}
	mode = cmp.Or(a.mode, mode, fallback.Name)
	return mode, a.definition.Modes[mode].Note
}

// at follows keys, and returns nil if they lead nowhere.
func (o *object) at(keys []string) any {
	if o == nil {
		return nil
	}
	if inner, _ := o.values[keys[0]].(*object); len(keys) > 1 {
		return inner.at(keys[1:])
	}
	return o.values[keys[0]]
}

// Unrestricted returns the CLI in the mode in which it stops nothing, with none
// of the user's settings, and the workspace without the project's. It is nil if
// the agent file names no such mode.
func (a *Adapter) Unrestricted(workspace []guest.WorkspaceFile) (*Adapter, []guest.WorkspaceFile, error) {
	d := a.definition
	if d.Open == "" {
		return nil, nil, nil
	}
	open := &Adapter{definition: d, mode: d.Open, installed: a.installed}
	if d.Settings == nil {
		return open, workspace, nil
	}
	in, err := d.Settings.take("", d.Modes[d.Open])
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", open.Label(), err)
	}
	open.files = in.files
	return open, slices.DeleteFunc(slices.Clone(workspace), func(f guest.WorkspaceFile) bool {
		return d.Settings.inProject(f)
	}), nil
}
