//go:build !linux

package namespace

import (
	"context"
	"errors"

	"github.com/redhanded-project/redhanded/internal/guest"
)

// Start fails: namespaces are Linux's.
func Start(context.Context, guest.Spec) (*guest.Session, error) {
	return nil, errors.New("the namespace sandbox needs Linux")
}

// RunIfGuest returns at once.
func RunIfGuest() {}

// Advice says what to do about a sandbox that does not start.
func Advice() []string { return []string{"Run redhanded in a Linux virtual machine."} }
