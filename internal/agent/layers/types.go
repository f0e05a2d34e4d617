package layers

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Mistyped is a setting whose value a CLI does not take.
type Mistyped struct {
	// Keys lead to it. An item of a list has the key "*".
	Keys []string
	// Choices holds the types or the words that it may have, and Want says them in a sentence.
	Choices []string
	Want    string
}

// Mistyped parses a settings file, and lists the values of a wrong type. An
// error means that the file does not parse, and starts with its name.
func (l *Layout) Mistyped(name string, data []byte) ([]Mistyped, error) {
	root, err := l.readOwn(l.Syntax, name, data)
	if err != nil {
		return nil, err
	}
	return l.mistyped(root), nil
}

// readOwn parses a file as the user has saved it. The sandbox gets UTF-8, which must not put in force what the CLI cannot read.
func (l *Layout) readOwn(s syntax, name string, data []byte) (*object, error) {
	if bytes.HasPrefix(data, []byte{0xfe, 0xff}) || bytes.HasPrefix(data, []byte{0xff, 0xfe}) && !l.UTF16 {
		return nil, fmt.Errorf("%s:1: the CLI does not read this kind of UTF-16; save the file as UTF-8", name)
	}
	return s.read(name, data)
}

// check holds settings to the types that the agent file gives. A CLI may
// ignore a whole file for one wrong value, and then seem to have no rules.
func (l *Layout) check(name string, root *object) error {
	var errs []error
	for _, wrong := range l.mistyped(root) {
		errs = append(errs, fmt.Errorf("%s: %s must be %s", name, strings.Join(wrong.Keys, "."), wrong.Want))
	}
	return errors.Join(errs...)
}

func (l *Layout) mistyped(root *object) (wrong []Mistyped) {
	typed := slices.Sorted(maps.Keys(l.Types))
	walk(root, nil, func(in *object, at []string) {
		for _, dotted := range typed {
			choices, value := strings.Fields(l.Types[dotted]), in.values[at[len(at)-1]]
			if matchesKeys(dotted, at) && !slices.ContainsFunc(choices, func(choice string) bool { return hasType(value, choice) }) {
				wrong = append(wrong, Mistyped{Keys: at, Choices: choices, Want: describeTypes(choices)})
			}
		}
	})
	return wrong
}

// hasType takes a word that is no type for the one text that it spells.
func hasType(value any, choice string) bool {
	switch value := value.(type) {
	case *object:
		return choice == "object"
	case []any:
		return choice == "list" || choice == "strings" && !slices.ContainsFunc(value, func(item any) bool { return !hasType(item, "string") })
	case string:
		return choice == "string" || choice == value
	case bool:
		return choice == "boolean"
	case json.Number, int, int64, float64:
		return choice == "number"
	}
	return false
}

func describeTypes(choices []string) string {
	words := map[string]string{
		"object": "keys and values", "list": "a list", "strings": "a list of texts", "string": "a text", "boolean": "true or false", "number": "a number",
	}
	described := make([]string, len(choices))
	for i, choice := range choices {
		if described[i] = words[choice]; described[i] == "" {
			described[i] = `"` + choice + `"`
		}
	}
	return strings.Join(described, " or ")
}
