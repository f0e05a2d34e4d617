//go:build !linux

package namespace

import (
	"context"
	"errors"

	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/image"
	"github.com/redhanded-project/redhanded/internal/sandbox"
)

var errNotLinux = errors.New("the namespace sandbox needs Linux")

// Start fails: namespaces are Linux's.
func Start(context.Context, guest.Spec) (*guest.Session, error) {
	return nil, errNotLinux
}

// Provide fails.
func Provide(context.Context, string) (string, error) { return "", errNotLinux }

// From fails.
func From(context.Context, *image.Image) (sandbox.Start, error) { return nil, errNotLinux }

// Overlap does nothing.
func Overlap() (stop func()) { return func() {} }

// Advice says what to do about a sandbox that does not start.
func Advice() []string { return nil }
