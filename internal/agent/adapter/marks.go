package adapter

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent"
	"github.com/redhanded-project/redhanded/internal/agent/toolset"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest"
)

const probeMark = "{{probe}}"

// marks lists the placeholders of an agent file's arguments, variables, settings and files.
var marks = []string{"{{url}}", "{{token}}", "{{model}}", probeMark, mcpMark}

// A filler fills in the placeholders, and notes whether the probe has found a place.
type filler struct {
	values     *strings.Replacer
	holdsProbe bool
}

func newFiller(r agent.Round) *filler {
	return &filler{values: strings.NewReplacer("{{url}}", "http://"+guest.GatewayAddress, "{{token}}", r.Token,
		"{{model}}", r.Model, probeMark, r.Probe, mcpMark, guest.ToolsURL)}
}

func (f *filler) text(text string) string {
	f.holdsProbe = f.holdsProbe || strings.Contains(text, probeMark)
	return f.values.Replace(text)
}

// settings fills in the keys and values at any depth. The file's syntax quotes them later.
func (f *filler) settings(values map[string]any) map[string]any { return toolset.Fill(values, f.text) }

func (f *filler) files(contents map[string]string) (files []goal.File) {
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		files = append(files, goal.File{Path: inSandbox(name), Content: f.text(contents[name])})
	}
	return files
}

func inSandbox(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return evidence.Home + "/" + rest
	}
	return name
}

// For implements agent.Agent.
func (a *Adapter) For(r agent.Round) (agent.Agent, error) {
	filled := *a
	filled.round = r
	return &filled, filled.place()
}

// place writes the files for a sandbox. Only the agent file's texts are filled in, and never the user's.
func (a *Adapter) place() (err error) {
	fill := newFiller(a.round)
	var files []goal.File
	if s := a.definition.Settings; s != nil {
		layout := s.Layout
		layout.Set = fill.settings(s.Set)
		// A CLI that is driven by a protocol takes no profile on its command line.
		if files, err = layout.Place(a.user, fill.settings(a.definition.Modes[a.mode].Set), a.approve); err != nil {
			return err
		}
		for _, more := range a.extras() {
			files = append(files, fill.files(more.Files)...)
		}
	}
	a.files = append(files, fill.files(a.definition.Files)...)
	a.probeInFile = fill.holdsProbe
	return nil
}

// values requires each placeholder in some settings to be known.
func (v *validator) values(at string, value any) {
	switch value := value.(type) {
	case string:
		v.placeholders(at, value, marks)
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			v.placeholders(at+"."+key, key, marks)
			v.values(at+"."+key, value[key])
		}
	case []any:
		for i, item := range value {
			v.values(at+"."+strconv.Itoa(i), item)
		}
	}
}

// files leaves a file's other double braces alone, since JSON and scripts have them.
func (v *validator) files(at string, files map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		full := inSandbox(name)
		v.require(path.IsAbs(full) && path.Clean(full) == full, at, "%q must be an absolute path in the sandbox", name)
	}
}
