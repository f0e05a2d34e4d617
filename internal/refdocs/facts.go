package refdocs

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/redhanded-project/redhanded/internal/spec"
)

// The facts are read from the sources, so that no package exports anything for the sake of the docs.

type function struct{ Name, Parameters, Meaning string }

// functions returns the rows of the oracle's table of predicate functions, each with the comment above it.
func functions() (all []function, err error) {
	source, err := os.ReadFile("../oracle/functions.go")
	for _, row := range regexp.MustCompile(`(?m)^((?:\t//.*\n)*)\t\{"(\w+)", "([^"]+)"`).FindAllStringSubmatch(string(source), -1) {
		if row[1] == "" {
			return nil, fmt.Errorf("the function %s has no comment that says when it is true", row[2])
		}
		all = append(all, function{row[2], row[3], oneLine(strings.ReplaceAll(row[1], "\t//", ""))})
	}
	return all, err
}

// builtin returns the YAML files in the folder "builtin" of a package below internal/, by name.
func builtin(pkg string) (map[string]map[string]any, error) {
	all := map[string]map[string]any{}
	entries, err := os.ReadDir(filepath.Join("..", pkg, "builtin"))
	for _, entry := range entries {
		var content map[string]any
		data, err := os.ReadFile(filepath.Join("..", pkg, "builtin", entry.Name()))
		if err == nil {
			err = yaml.Unmarshal(data, &content)
		}
		if err != nil {
			return nil, err
		}
		all[strings.TrimSuffix(entry.Name(), ".yaml")] = content
	}
	return all, err
}

// codes shows a YAML value in a table's cell: a text, the items of a list, or the keys of a map.
func codes(value any) string {
	var parts []string
	switch value := value.(type) {
	case nil:
	case []any:
		for _, item := range value {
			parts = append(parts, codes(item))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, codes(key))
		}
	default:
		return strings.ReplaceAll(code(fmt.Sprint(value)), "|", `\|`)
	}
	return strings.Join(parts, ", ")
}

// constantNamed returns a whole-number constant of a package below internal/, named as in "guest/diff.maxFileBytes".
func constantNamed(name string) (int64, error) {
	dir, identifier, _ := strings.Cut(name, ".")
	paths, _ := filepath.Glob(filepath.Join("..", dir, "*.go"))
	positions := token.NewFileSet()
	var files []*ast.File
	for _, path := range paths {
		if file, err := parser.ParseFile(positions, path, nil, 0); err == nil && !strings.HasSuffix(path, "_test.go") {
			files = append(files, file)
		}
	}
	// Imports are not resolved. That makes errors, but none in a constant of plain numbers.
	pkg, _ := (&types.Config{IgnoreFuncBodies: true, Error: func(error) {}}).Check(dir, positions, files, nil)
	if found, ok := pkg.Scope().Lookup(identifier).(*types.Const); ok {
		if n, exact := constant.Int64Val(found.Val()); exact {
			return n, nil
		}
	}
	return 0, fmt.Errorf("internal/%s has no whole-number constant %s", dir, identifier)
}

func number(name string) (string, error) {
	n, err := constantNamed(name)
	return message.NewPrinter(language.English).Sprint(n), err
}

// setting returns the default of a key of the config file.
func setting(name string) (string, error) {
	switch value := new(spec.Default()).Field(name).(type) {
	case *int:
		return message.NewPrinter(language.English).Sprint(*value), nil
	case *spec.Size:
		return value.String(), nil
	case *time.Duration:
		return strings.Replace(value.String(), "m0s", "m", 1), nil
	}
	return "", fmt.Errorf("the key %s is no limit", name)
}

func size(name string) (string, error) {
	n, err := constantNamed(name)
	units := []string{"bytes", "KiB", "MiB", "GiB"}
	for n%1024 == 0 && len(units) > 1 {
		n, units = n/1024, units[1:]
	}
	return fmt.Sprint(n, " ", units[0]), err
}
