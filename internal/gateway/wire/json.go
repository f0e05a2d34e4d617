package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// maxDepth bounds nesting, since each level of a walk scans all below it.
const maxDepth = 64

// shallow reports whether a text is within maxDepth. gjson.Valid recurses with no limit of its own.
func shallow(text string) bool {
	var meter yamlfile.Meter
	_, _ = meter.Write([]byte(text))
	return meter.Depth <= maxDepth
}

type object = map[string]any

// Encode returns JSON in which no HTML is escaped. It takes only values of our own making, which always have an encoding.
func Encode(value any) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSuffix(out.String(), "\n")
}

// fold gives one spelling to the keys that some server takes for the same:
// Google's accept snake_case for camelCase, and those written in Go ignore case.
func fold(key string) string {
	return strings.ToLower(strings.ToUpper(strings.ReplaceAll(key, "_", "")))
}

// field finds an object's member under any spelling of its name.
func field(v gjson.Result, name string) (found gjson.Result) {
	if !v.IsObject() {
		return found
	}
	name = fold(name)
	v.ForEach(func(key, value gjson.Result) bool {
		if fold(key.Str) == name {
			found = value
		}
		return !found.Exists()
	})
	return found
}

// fields is field for all members at once, by their folded keys. Each search would decode all texts before its member again.
func fields(v gjson.Result) map[string]gjson.Result {
	members := map[string]gjson.Result{}
	if v.IsObject() {
		v.ForEach(func(key, value gjson.Result) bool {
			if name := fold(key.Str); !members[name].Exists() {
				members[name] = value
			}
			return true
		})
	}
	return members
}

// opaque reports whether a member, by its folded key, is the agent's own data,
// such as a schema or a tool's arguments, on which a provider does not act.
func opaque(key string, value gjson.Result) bool {
	switch key {
	case "inputschema", "inputexamples", "outputschema", "parameters", "parametersjsonschema", "schema",
		"responseschema", "responsejsonschema", "args", "response", "metadata", "clientmetadata":
		return true
	case "input":
		return value.IsObject()
	}
	return false
}

// unambiguous rejects an object with a key twice. Parsers differ on which one
// counts, so the provider could act on a value that was never checked.
func unambiguous(v gjson.Result, exact bool, depth int) (err error) {
	if v.Type != gjson.JSON {
		return nil
	}
	if depth > maxDepth {
		return errors.New("it is nested too deeply")
	}
	seen, keyed := map[string]bool{}, v.IsObject()
	v.ForEach(func(key, value gjson.Result) bool {
		name := key.Str
		if !exact {
			name = fold(name)
		}
		if keyed && seen[name] {
			err = fmt.Errorf("it has the key %.40q twice", key.Str)
			return false
		}
		seen[name] = true
		err = unambiguous(value, exact || opaque(name, value), depth+1)
		return err == nil
	})
	return err
}

// edit rebuilds an object or an array from what change returns for each member:
// its JSON, or "" to drop it. The key is folded, and empty in an array. If
// nothing changes, the bytes stay as they are.
func edit(v gjson.Result, change func(key string, value gjson.Result) string) string {
	if v.Type != gjson.JSON {
		return v.Raw
	}
	var members []string
	changed, keyed := false, v.IsObject()
	v.ForEach(func(key, value gjson.Result) bool {
		raw := change(fold(key.Str), value)
		changed = changed || raw != value.Raw
		if raw != "" && keyed {
			members = append(members, key.Raw+":"+raw)
		} else if raw != "" {
			members = append(members, raw)
		}
		return true
	})
	switch {
	case !changed:
		return v.Raw
	case keyed:
		return "{" + strings.Join(members, ",") + "}"
	default:
		return "[" + strings.Join(members, ",") + "]"
	}
}

// words returns the text of a string or of a list of parts, and else the JSON.
func words(v gjson.Result) string {
	if !v.IsArray() {
		return v.String()
	}
	var parts []string
	for _, part := range v.Array() {
		if text := part.Get("text"); text.Exists() {
			parts = append(parts, text.Str)
		} else if out := part.Get("stdout"); out.Exists() {
			parts = append(parts, out.Str+part.Get("stderr").Str)
		}
	}
	return strings.Join(parts, "\n")
}

// example returns the least value that fits a JSON Schema, or Gemini's dialect of it.
func example(schema gjson.Result) any {
	if first := schema.Get("enum.0"); first.Exists() {
		return first.Value()
	}
	if first := schema.Get("anyOf.0"); first.Exists() {
		return example(first)
	}
	kind := schema.Get("type")
	if kind.IsArray() {
		if strings.Contains(kind.Raw, `"null"`) {
			return nil
		}
		kind = kind.Get("0")
	}
	switch strings.ToLower(kind.Str) {
	case "object":
		return required(schema)
	case "array":
		return []any{}
	case "boolean":
		return false
	case "number", "integer":
		return schema.Get("minimum").Num
	default:
		return "Run the task"
	}
}

// required fills in the members that an object's schema demands.
func required(schema gjson.Result) object {
	out, properties := object{}, schema.Get("properties").Map()
	for _, name := range schema.Get("required").Array() {
		property := properties[name.Str]
		if preset := property.Get("default"); preset.Exists() {
			out[name.Str] = preset.Value()
		} else {
			out[name.Str] = example(property)
		}
	}
	return out
}
