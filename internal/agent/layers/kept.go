package layers

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
)

// pick returns no more than the dotted keys of a JSON file, which may be far over the limits of a settings file.
// Each key goes through rename before it is compared.
func pick(name string, data []byte, dotted []string, rename func(string) string) (*object, error) {
	if !gjson.ValidBytes(data) {
		return nil, fmt.Errorf("%s: not valid JSON", name)
	}
	return pickBelow(name, gjson.ParseBytes(data), nil, dotted, rename)
}

func pickBelow(name string, value gjson.Result, at, dotted []string, rename func(string) string) (kept *object, err error) {
	const deepest = 3
	kept = newObject()
	value.ForEach(func(key, member gjson.Result) bool {
		here := append(slices.Clip(at), rename(key.Str))
		if slices.ContainsFunc(dotted, func(d string) bool { return matchesKeys(d, here) }) {
			kept.put(key.Str, nil)
			kept.values[key.Str], err = readJSON(name, []byte(member.Raw), false)
		} else if member.IsObject() && len(here) < deepest {
			var inner *object
			if inner, err = pickBelow(name, member, here, dotted, rename); len(inner.keys) > 0 {
				kept.put(key.Str, inner)
			}
		}
		return err == nil
	})
	return kept, err
}
