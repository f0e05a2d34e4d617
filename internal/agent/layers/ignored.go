package layers

import (
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// findIgnored notes the settings that the CLI passes over where they stand.
func (in *intake) findIgnored() {
	for _, t := range in.parsed() {
		for _, rule := range in.Ignores {
			if rule.holds(t.Layer, t.tree) {
				setting := strings.TrimSpace(rule.Key + " " + t.tree.text(strings.Split(rule.Key, ".")...))
				in.unused(t.Part, evidence.StatePartly, "the CLI ignores %s in %s settings", setting, t.Layer)
			}
		}
	}
}

func (i ignored) holds(layer evidence.Layer, tree *object) bool {
	keys := strings.Split(i.Key, ".")
	return slices.Contains(i.Layers, layer) && tree.at(keys...) != nil && (len(i.Values) == 0 || slices.Contains(i.Values, tree.text(keys...)))
}

// findMode notes the mode that the highest layer asks for, and may ask for.
func (in *intake) findMode() {
	for _, layer := range []evidence.Layer{evidence.LayerUser, evidence.LayerProject, evidence.LayerLocal, evidence.LayerManaged} {
		files := slices.DeleteFunc(in.parsed(), func(t *taken) bool { return t.Layer != layer || t.Role != RoleSettings })
		// A profile is taken before the file that it outranks.
		if layer == evidence.LayerUser && in.set.Profile != "" {
			slices.SortStableFunc(files, func(a, b *taken) int { return len(a.Name) - len(b.Name) })
		}
		for _, t := range files {
			for _, key := range in.ModeKeys {
				passedOver := slices.ContainsFunc(in.Ignores, func(rule ignored) bool { return rule.Key == key && rule.holds(layer, t.tree) })
				if mode := t.tree.text(strings.Split(key, ".")...); mode != "" && !passedOver {
					in.set.Mode = mode
				}
			}
		}
	}
}
