package goal

import (
	"regexp"
	"sync"
)

// lazily compiles a pattern on first use. Each round's guest initialises this package, and uses none.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
