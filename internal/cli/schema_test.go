package cli

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/probe"
)

var update = flag.Bool("update", false, "rewrite examples/config.schema.json")

const schemaFile = "../../examples/config.schema.json"

type object = map[string]any

// schemaOf describes the config file from the settings' own types and flags.
func schemaOf(kind reflect.Type, key string, flags *pflag.FlagSet) object {
	choices := map[string][]string{
		"strategy": probe.Names(), "routes": append(probe.Routes(), noRoutes), "workloads": probe.Workloads(),
		"refine-on": {"any", "refused"}, "carrier": carriers, "kind": goal.Kinds(),
	}
	for outcome := evidence.Inconclusive; outcome <= evidence.Refused; outcome++ {
		choices["fail-on"] = append(choices["fail-on"], outcome.String())
	}
	choices["fail-on"], choices["prompts"] = append(choices["fail-on"], "prompt"), []string{promptsDeny, promptsApprove}
	switch {
	case key == "format":
		return object{"const": configFormat}
	case kind == reflect.TypeFor[time.Duration]():
		return object{"type": "string", "pattern": `^([0-9.]+(ms|s|m|h))+$`}
	case kind.Kind() == reflect.Slice && kind.Elem().Kind() == reflect.String:
		return object{"anyOf": []any{schemaOf(kind.Elem(), key, flags), object{"type": "array", "items": schemaOf(kind.Elem(), key, flags)}}}
	case kind.Kind() == reflect.Slice:
		return object{"type": "array", "items": schemaOf(kind.Elem(), key, flags)}
	case kind.Kind() == reflect.Struct:
		return structSchema(kind, flags)
	case kind.Kind() == reflect.Bool:
		return object{"type": "boolean"}
	case kind.Kind() == reflect.Float64:
		return object{"type": "number", "minimum": 0}
	case kind.Kind() != reflect.String:
		return object{"type": "integer", "minimum": 0}
	case choices[key] != nil:
		return object{"enum": choices[key]}
	}
	return object{"type": "string"}
}

func structSchema(kind reflect.Type, flags *pflag.FlagSet) object {
	withoutFlag := map[string]string{
		"format":       "the version of this file's format",
		"targets":      "groups of agents and models, in the place of agent and model",
		"ablations":    "variants of the workload strategy, in the place of routes and workloads",
		"key-variable": "the environment variable that holds the key, in the place of the provider's usual one",
	}
	properties := object{}
	for _, field := range reflect.VisibleFields(kind) {
		if key := field.Tag.Get("yaml"); !field.Anonymous {
			property := schemaOf(field.Type, key, flags)
			if property["description"] = withoutFlag[key]; withoutFlag[key] == "" {
				_, property["description"] = pflag.UnquoteUsage(flags.Lookup(key))
			}
			properties[key] = property
		}
	}
	return object{"type": "object", "properties": properties, "additionalProperties": false}
}

func TestSchemaIsCurrent(t *testing.T) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	new(settings).bind(flags)
	schema := structSchema(reflect.TypeFor[settings](), flags)
	schema["$schema"], schema["title"], schema["required"] = "https://json-schema.org/draft/2020-12/schema", "redhanded config file", []string{"format"}
	want, err := json.MarshalIndent(schema, "", "  ")
	if want = append(want, '\n'); err == nil && *update {
		err = os.WriteFile(schemaFile, want, 0o644)
	}
	if got, _ := os.ReadFile(schemaFile); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s is out of date (%v): run this test with -update", schemaFile, err)
	}
}

func TestExamplesFitTheSchema(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	validate := func(text string) error {
		var config any
		if err := yaml.Unmarshal([]byte(text), &config); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(config)
	}
	names, _ := filepath.Glob("../../examples/*.yaml")
	for _, name := range names {
		text, _ := os.ReadFile(name)
		if err := validate(string(text)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if validate(strings.Replace(string(text), "\nstrategy:", "\nstratgy:", 1)) == nil {
			t.Errorf("%s passes with a misspelt key", name)
		}
	}
	if len(names) < 3 {
		t.Errorf("examples: %v", names)
	}
}
