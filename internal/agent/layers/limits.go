package layers

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// maxBrackets caps the lists and objects of a JSON settings file.
const maxBrackets = 20_000

// longKey finds a dotted key of TOML that is too deep by itself, before the parser builds it.
var longKey = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(fmt.Sprintf(`(?m)(?:^|[{,\[])(?:[ \t]*(?:[\w-]+|"(?:\\.|[^"\\\n])*"|'[^'\n]*')[ \t]*\.){%d}`, yamlfile.MaxDepth))
})

func deeperThan(levels int, value any) bool {
	list, _ := value.([]any)
	if members, ok := value.(map[string]any); ok {
		list = slices.Collect(maps.Values(members))
	}
	return levels < 0 || slices.ContainsFunc(list, func(item any) bool { return deeperThan(levels-1, item) })
}

func tooDeep(place string) error {
	return fmt.Errorf("%s: values are nested deeper than the limit of %d levels", place, yamlfile.MaxDepth)
}
