// Package goals owns the built-in suite: one goal a file, each needing only
// bash and coreutils. It must not know how goals are read or run.
package goals

import "embed"

// FS holds the suite, as AREA/NAME.yaml for the goal with the id AREA/NAME.
//
//go:embed */*.yaml
var FS embed.FS
