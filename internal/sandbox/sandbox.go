// Package sandbox owns the contract of a back end: to isolate a guest and
// connect to it. It must not know what runs inside, or how it is recorded.
package sandbox

import (
	"context"

	"github.com/redhanded-project/redhanded/internal/guest"
)

// Start makes one fresh sandbox, and returns when it is ready for commands.
// There is no way to run a command but through the session that it returns.
type Start func(ctx context.Context, spec guest.Spec) (*guest.Session, error)
