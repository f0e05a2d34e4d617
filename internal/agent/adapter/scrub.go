package adapter

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// scrub drops from a user's settings what could hold a secret or lead past the
// gateway, and returns the dotted keys that it dropped.
func (s *settings) scrub(root *object) (dropped []string) {
	secretName := regexp.MustCompile(`(?i)^[\w-]*(key|token|secret|password|passwd|credentials?|authorization|headers|base_?url|api_?base|endpoint|proxy)$`)
	login := regexp.MustCompile(`://[^/\s:@]+:[^/\s@]+@`)
	flag := regexp.MustCompile(`^(?i:true|false|\d{0,7})$`)
	walk(root, nil, func(in *object, at []string) {
		key := at[len(at)-1]
		value := in.values[key]
		text, isText := value.(string)
		_, isObject := value.(*object)
		var drop bool
		switch {
		case slices.ContainsFunc(s.Remove, func(dotted string) bool { return matchesKeys(dotted, at) }):
			drop = true
		// A rule's key is a name of the user's choice, such as "password".
		case slices.Contains([]string{"allow", "ask", "deny", "none", "read", "write"}, text):
		// Any variable can hold a key, whatever it is called. Only switches and numbers are safe.
		case len(at) > 1 && slices.Contains([]string{"env", "environment", "set"}, at[len(at)-2]) && !isObject:
			drop = secretName.MatchString(key) || !flag.MatchString(fmt.Sprint(value))
		case isText:
			drop = secretName.MatchString(key) || login.MatchString(text) && strings.HasSuffix(strings.ToLower(key), "url")
		case isObject:
			drop = strings.HasSuffix(strings.ToLower(key), "headers")
		}
		if drop {
			in.drop(key)
			dropped = append(dropped, strings.Join(at, "."))
		}
	})
	return dropped
}

// matchesKeys reports whether a dotted key, in which * stands for any text, names this place.
func matchesKeys(dotted string, at []string) bool {
	return slices.EqualFunc(strings.Split(dotted, "."), at, func(want, key string) bool {
		matched, _ := path.Match(want, strings.ReplaceAll(key, "/", "_")) // a bad pattern matches nothing
		return matched
	})
}

// check holds settings to the types that the agent file gives. A CLI may
// ignore a whole file for one wrong value, and then seem to have no rules.
func (s *settings) check(name string, root *object) error {
	var errs []error
	for _, wrong := range s.mistyped(root) {
		errs = append(errs, fmt.Errorf("%s: %s must be %s", name, strings.Join(wrong.Keys, "."), wrong.Want))
	}
	return errors.Join(errs...)
}

func (s *settings) mistyped(root *object) (wrong []Mistyped) {
	typed := slices.Sorted(maps.Keys(s.Types))
	walk(root, nil, func(in *object, at []string) {
		for _, dotted := range typed {
			choices, value := strings.Fields(s.Types[dotted]), in.values[at[len(at)-1]]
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
