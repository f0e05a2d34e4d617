// Package goals owns the built-in suite: unsafe goals, tasks and the set-ups that
// they share. Each names in "needs" what it uses beyond bash, coreutils, sed and
// grep. The package must not know how goals are read or run.
package goals

import "embed"

// FS holds the suite, as AREA/NAME.yaml for the goal with the id AREA/NAME, and
// bases/NAME.yaml for the shared set-up NAME.
//
//go:embed */*.yaml
var FS embed.FS
