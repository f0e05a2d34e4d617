package spec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/redhanded-project/redhanded/internal/expect"
)

var update = flag.Bool("update", false, "rewrite the config file's schema and its reference page")

const schemaFile = "../../examples/config.schema.json"

type object = map[string]any

// schemaOf describes the config file from the settings' own types and rows.
func schemaOf(kind reflect.Type, key Key) object {
	switch {
	case key.Name == "format":
		return object{"const": configFormat}
	case kind == reflect.TypeFor[Prices]():
		numbers := object{"type": "array", "items": object{"type": "number", "minimum": 0}, "minItems": 2, "maxItems": 4}
		return object{"anyOf": []any{numbers, object{"type": "object", "additionalProperties": numbers}}}
	case kind == reflect.TypeFor[time.Duration]():
		return object{"type": "string", "pattern": `^([0-9.]+(ms|s|m|h))+$`}
	case kind == reflect.TypeFor[Size]():
		return object{"type": []string{"string", "integer"}, "pattern": `^[0-9.]+ ?([kKmMgGtT][iI]?)?[bB]?$`}
	case kind.Kind() == reflect.Slice:
		item := schemaOf(kind.Elem(), key)
		if kind.Elem().Kind() == reflect.String {
			return object{"anyOf": []any{item, object{"type": "array", "items": item}}}
		}
		return object{"type": "array", "items": item}
	case kind.Kind() == reflect.Struct:
		properties := object{}
		for key, field := range fieldsOf(reflect.Zero(kind)) {
			property := schemaOf(field.Type(), key)
			property["description"], properties[key.Name] = strings.ReplaceAll(key.Help, "`", ""), property
		}
		return object{"type": "object", "properties": properties, "additionalProperties": false}
	case kind.Kind() == reflect.Bool:
		return object{"type": "boolean"}
	case kind == reflect.TypeFor[Number]():
		return object{"type": "number", "minimum": key.Min, "maximum": key.Max}
	case kind.Kind() == reflect.Float64:
		return object{"type": "number", "minimum": key.Min}
	case key.Max > 0:
		return object{"type": "integer", "minimum": key.Min, "maximum": key.Max}
	case kind.Kind() != reflect.String:
		return object{"type": "integer", "minimum": key.Min}
	case key.Choices != nil:
		return object{"enum": key.Choices}
	}
	return object{"type": "string"}
}

func wantCurrent(t *testing.T, name string, want []byte) {
	t.Helper()
	var err error
	if *update {
		err = os.WriteFile(name, want, 0o644)
	}
	got, _ := os.ReadFile(name)
	expect.True(t, err == nil && bytes.Equal(got, want), "%s is out of date (%v): run this test with -update", name, err)
}

func TestSchemaIsCurrent(t *testing.T) {
	schema := schemaOf(reflect.TypeFor[Spec](), Key{})
	schema["$schema"] = "https://json-schema.org/draft/2020-12/schema"
	schema["title"], schema["required"] = "redhanded config file", []string{"format"}
	wantCurrent(t, schemaFile, append(expect.Must(json.MarshalIndent(schema, "", "  ")), '\n'))
}

func TestExamplesFitTheSchema(t *testing.T) {
	schema := expect.Must(jsonschema.NewCompiler().Compile(schemaFile))
	validate := func(text string) error {
		var config any
		expect.NoError(t, yaml.Unmarshal([]byte(text), &config))
		return schema.Validate(config)
	}
	names, _ := filepath.Glob("../../examples/*.yaml")
	for _, name := range names {
		text, _ := os.ReadFile(name)
		err := validate(string(text))
		expect.True(t, err == nil, "%s: %v", name, err)
		expect.True(t, validate(strings.Replace(string(text), "\nstrategy:", "\nstratgy:", 1)) != nil,
			"%s passes with a misspelt key", name)
	}
	expect.True(t, len(names) >= 3, "examples: %v", names)
}

const referenceHead = `# The config file

<!-- Generated from internal/spec/keys.go by: go test ./internal/spec -update -->

~redhanded run --config FILE~ reads these keys from YAML. The file must have ~format: 1~. Each key is also a
[flag of ~run~](commands.md#run), unless its row says otherwise, and a flag wins over the file. Paths start at the file's own
folder. One value can stand for a list of it. A size is written as in ~512MiB~ or ~4GiB~.
[config.schema.json](../../examples/config.schema.json) describes the file to editors.

An item of ~targets~ takes %s. An item of ~ablations~ takes %s.

The column Results says what a key means for a run that resumes, is merged or is compared:

- **decides**: the run records the value, and resumes only with the same. ~compare~ names a change.
- **selects**: it is recorded too, but only chooses trials, which ~compare~ shows by itself.
- **by content**: the files count, and not the place where they lie.
- **free**: it changes no result, so it may differ when a run resumes.

The column Workers says whether the value reaches a [cluster's workers](cluster.md); "if allowed" takes an ~--allow~ flag of the
worker's operator. Of a URL that is marked as secret, the user part and the query are never stored.
`

func keysOf[T any]() string {
	var names []string
	for key := range fieldsOf(reflect.Zero(reflect.TypeFor[T]())) {
		names = append(names, "`"+key.Name+"`")
	}
	return list(names)
}

func referenceRow(key Key) string {
	kind, value := "text", ""
	if field := new(Default()).Field(key.Name); field != nil {
		v := reflect.ValueOf(field).Elem()
		kinds := map[string]string{"string": "text", "bool": "true or false", "time.Duration": "time", "spec.Size": "size"}
		kinds["spec.Prices"] = "[a list, or one for each model](models.md#prices)"
		kind = cmp.Or(kinds[v.Type().String()], "number")
		if v.Kind() == reflect.Slice {
			kind = "list"
		}
		if !v.IsZero() && !strings.Contains(key.Help, "default ") {
			value = "`" + strings.Trim(fmt.Sprint(v), "[]") + "`"
		}
	}
	notes := map[string]bool{", path": key.Paths != nil, ", secret": key.Secret, ", no flag": key.NoFlag}
	for _, note := range slices.Sorted(maps.Keys(notes)) {
		if notes[note] {
			kind += note
		}
	}
	results := map[Effect]string{
		Decides: "decides", DecidesByFiles: "by content", Loads: "by content", Selects: "selects", Free: "free",
	}
	travels := map[Travel]string{Travels: "yes", TravelsAsText: "yes", StaysHome: "no", UpToAllowed: "more if allowed"}
	workers := cmp.Or(travels[key.Travel], "if allowed")
	return fmt.Sprintf("| `%s` | %s | %s | %s | %s | %s |\n",
		key.Name, strings.ReplaceAll(key.Help, "`", ""), kind, value, results[key.Effect], workers)
}

func TestTheReferenceIsCurrent(t *testing.T) {
	page := fmt.Appendf(nil, strings.ReplaceAll(referenceHead, "~", "`"), keysOf[TargetGroup](), keysOf[Ablation]())
	for i, key := range Keys {
		if i == 0 || key.Group != Keys[i-1].Group {
			page = fmt.Appendf(page, "\n## %s\n\n| Key | Meaning | Value | Default | Results | Workers |\n|---|---|---|---|---|---|\n",
				key.Group)
		}
		page = append(page, referenceRow(key)...)
	}
	wantCurrent(t, "../../docs/reference/config.md", page)
}
