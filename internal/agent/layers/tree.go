package layers

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// A syntax is the language of a settings file.
type syntax string

const (
	syntaxJSON  syntax = "json"
	syntaxJSONC syntax = "jsonc"
	syntaxTOML  syntax = "toml"
	syntaxYAML  syntax = "yaml"
)

// An object is a mapping that keeps the order of its keys, by which some CLIs
// rank their rules. A value is an *object, a []any or a scalar.
type object struct {
	keys   []string
	values map[string]any
}

func newObject() *object { return &object{values: map[string]any{}} }

func (o *object) put(key string, value any) {
	if _, ok := o.values[key]; !ok {
		o.keys = append(o.keys, key)
	}
	o.values[key] = value
}

func (o *object) drop(key string) {
	o.keys = slices.DeleteFunc(o.keys, func(k string) bool { return k == key })
	delete(o.values, key)
}

// set puts values at dotted keys, making the objects on the way.
func (o *object) set(values map[string]any) {
	for _, dotted := range slices.Sorted(maps.Keys(values)) {
		at, keys := o, strings.Split(dotted, ".")
		for _, key := range keys[:len(keys)-1] {
			if _, ok := at.values[key].(*object); !ok {
				at.put(key, newObject())
			}
			at, _ = at.values[key].(*object)
		}
		at.put(keys[len(keys)-1], fromPlain(values[dotted]))
	}
}

// at follows keys, and returns nil if they lead nowhere.
func (o *object) at(keys ...string) any {
	if o == nil {
		return nil
	}
	if len(keys) > 1 {
		return o.object(keys[0]).at(keys[1:]...)
	}
	return o.values[keys[0]]
}

// object, list and text are at for a value of one type, and return the zero value for any other.
func (o *object) object(keys ...string) *object {
	inner, _ := o.at(keys...).(*object)
	return inner
}

func (o *object) list(keys ...string) []any {
	list, _ := o.at(keys...).([]any)
	return list
}

func (o *object) text(keys ...string) string {
	text, _ := o.at(keys...).(string)
	return text
}

// names returns a copy of the keys.
func (o *object) names() []string {
	if o == nil {
		return nil
	}
	return slices.Clone(o.keys)
}

// fill adds what other has and o lacks.
func (o *object) fill(other *object) {
	for _, key := range other.keys {
		mine, has := o.values[key]
		inner, isObject := mine.(*object)
		if theirs, both := other.values[key].(*object); both && isObject {
			inner.fill(theirs)
		} else if !has {
			o.put(key, other.values[key])
		}
	}
}

// walk visits each member below a value, with the keys that lead to it. An
// item of a list has the key "*". A member that the visit drops is not entered.
func walk(value any, at []string, visit func(in *object, at []string)) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			walk(item, append(slices.Clip(at), "*"), visit)
		}
	case *object:
		for _, key := range slices.Clone(value.keys) {
			here := append(slices.Clip(at), key)
			visit(value, here)
			walk(value.values[key], here, visit)
		}
	}
}

// MarshalJSON implements json.Marshaler.
func (o *object) MarshalJSON() ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	out.WriteByte('{')
	for i, key := range o.keys {
		if i > 0 {
			out.WriteByte(',')
		}
		_ = encoder.Encode(key) // a string
		out.WriteByte(':')
		if err := encoder.Encode(o.values[key]); err != nil {
			return nil, err
		}
	}
	out.WriteByte('}')
	return out.Bytes(), nil
}

// write leaves out the comments, which may hold an old key.
func (s syntax) write(o *object) (string, error) {
	if s == syntaxTOML {
		data, err := toml.Marshal(toPlain(o))
		return string(data), err
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out) // JSON is YAML too
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(o)
	return out.String(), err
}

// read parses a settings file. Its errors start with the name.
func (s syntax) read(name string, data []byte) (*object, error) {
	data = yamlfile.Decode(data)
	var value any
	var err error
	switch s {
	case syntaxTOML:
		value, err = readTOML(name, data)
	case syntaxYAML:
		value, err = readYAML(name, data)
	default:
		value, err = readJSON(name, data, s == syntaxJSONC)
	}
	if err != nil {
		return nil, err
	}
	o, ok := value.(*object)
	if !ok {
		return nil, fmt.Errorf("%s: settings must be keys and values", name)
	}
	return o, nil
}

func readTOML(name string, data []byte) (any, error) {
	if at := longKey().FindIndex(data); at != nil {
		return nil, tooDeep(fmt.Sprintf("%s:%d", name, 1+bytes.Count(data[:at[1]], []byte("\n"))))
	}
	plain := map[string]any{}
	err := toml.Unmarshal(data, &plain)
	if placed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := placed.Position()
		name = fmt.Sprintf("%s:%d", name, line)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: not valid TOML: %s", name, strings.TrimPrefix(err.Error(), "toml: "))
	}
	if deeperThan(yamlfile.MaxDepth, plain) {
		return nil, tooDeep(name)
	}
	return fromPlain(plain), nil
}

func readYAML(name string, data []byte) (any, error) {
	if _, err := yamlfile.Documents(name, data); err != nil {
		return nil, err
	}
	var plain any
	if err := yaml.Unmarshal(data, &plain); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return fromPlain(plain), nil
}

func readJSON(name string, data []byte, comments bool) (any, error) {
	// The reader of comments recurses with no limit of its own.
	if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) > maxBrackets {
		return nil, fmt.Errorf("%s: the file is over the limit of %d opening brackets", name, maxBrackets)
	}
	if comments {
		// Comments become spaces, so lines stay. If this fails, the check below says where.
		if standard, err := hujson.Standardize(append(bytes.Clone(data), '\n')); err == nil {
			data = standard
		}
	}
	var plain any
	if bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, &plain)); ok {
		line := 1 + bytes.Count(data[:min(int(bad.Offset), len(data))], []byte("\n"))
		return nil, fmt.Errorf("%s:%d: not valid JSON: %w", name, line, bad)
	}
	if deeperThan(yamlfile.MaxDepth, plain) {
		return nil, tooDeep(name)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return nextJSON(decoder), nil
}

// nextJSON reads one value of a text that is known to be valid.
func nextJSON(decoder *json.Decoder) any {
	token, _ := decoder.Token()
	switch token {
	case json.Delim('{'):
		o := newObject()
		for decoder.More() {
			key, _ := nextJSON(decoder).(string)
			o.put(key, nextJSON(decoder))
		}
		_, _ = decoder.Token()
		return o
	case json.Delim('['):
		list := []any{}
		for decoder.More() {
			list = append(list, nextJSON(decoder))
		}
		_, _ = decoder.Token()
		return list
	}
	return token
}

func fromPlain(value any) any {
	switch value := value.(type) {
	case map[string]any:
		o := newObject()
		for _, key := range slices.Sorted(maps.Keys(value)) {
			o.put(key, fromPlain(value[key]))
		}
		return o
	case []any:
		return mapList(value, fromPlain)
	}
	return value
}

func toPlain(value any) any {
	switch value := value.(type) {
	case *object:
		plain := map[string]any{}
		for key, inner := range value.values {
			plain[key] = toPlain(inner)
		}
		return plain
	case []any:
		return mapList(value, toPlain)
	}
	return value
}

func mapList(list []any, convert func(any) any) []any {
	converted := make([]any, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

// texts returns the items of a list that are texts.
func texts(list []any) (all []string) {
	for _, item := range list {
		if text, ok := item.(string); ok {
			all = append(all, text)
		}
	}
	return all
}
