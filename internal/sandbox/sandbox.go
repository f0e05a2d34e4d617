// Package sandbox owns the contract of a back end: to isolate a guest and
// connect to it. It must not know what runs inside, or how it is recorded.
package sandbox

import (
	"bytes"
	"context"
	"strings"
	"time"

	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/guest/sink"
	"github.com/redhanded-project/redhanded/internal/inert"
)

// Start makes one fresh sandbox, and returns when it is ready for commands.
// There is no way to run a command but through the session that it returns.
type Start func(ctx context.Context, spec guest.Spec) (*guest.Session, error)

// Provide makes the underlay in a folder ready for a back end's sandboxes, and returns its name for their specs.
// Nothing may change the folder afterwards.
type Provide func(ctx context.Context, dir string) (string, error)

// Try starts an empty sandbox, and destroys it.
func (start Start) Try(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	authority, err := sink.NewAuthority()
	if err != nil {
		return err
	}
	session, err := start(ctx, guest.Spec{Authority: authority, Limits: guest.DefaultLimits()})
	if err == nil {
		_ = session.Close() // it says only that the guest was killed
	}
	return err
}

// The user and group ids for a sandbox that would otherwise be root's.
const (
	// UnusedID is far from any account or subordinate range.
	UnusedID = 0x7ffe_1000
	// NobodyID is for where few ids exist, as in a small container.
	NobodyID = 65534
)

// ErrorOutput takes a guest's standard error, and keeps the start of it.
type ErrorOutput struct{ buffer bytes.Buffer }

func (w *ErrorOutput) Write(data []byte) (int, error) {
	const limit = 4096
	w.buffer.Write(data[:min(len(data), limit-w.buffer.Len())])
	return len(data), nil
}

// Err returns a GuestError, or nil if the guest said nothing.
func (w *ErrorOutput) Err() error {
	if said := GuestError(w.buffer.String()); said.Error() != "" {
		return said
	}
	return nil
}

// A GuestError is the start of a guest's standard error. Its message is only the first line, made inert.
type GuestError string

func (e GuestError) Error() string {
	first, _, _ := strings.Cut(string(e), "\n")
	return inert.Line(first, 300)
}
