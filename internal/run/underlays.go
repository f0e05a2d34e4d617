package run

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/workspace"
)

// underlays returns those of a round whose set-up has this script to prepare the workspace, or none. Each is made once.
func (m *machine) underlays(ctx context.Context, script string) ([]string, error) {
	if err := m.chooseOnce(ctx); err != nil {
		return nil, err
	}
	w := m.Pool.Workspace
	return once(m.shared, []any{m.backendKey(), w.Underlay, script}, func() ([]string, error) {
		// The round that asks first may be given up, and the others still need the result.
		if script == "" {
			files, err := m.backend.provide(m.life, w.Underlay)
			return []string{files}, err
		}
		below, err := m.underlays(m.life, "")
		if err != nil {
			return nil, err
		}
		prepared, err := m.prepare(m.life, script, below)
		if err != nil {
			return nil, fmt.Errorf("setup.prepare: %w", err)
		}
		return append([]string{prepared}, below...), nil
	})
}

// prepare runs a script on the workspace alone, and keeps what it made as an underlay.
func (m *machine) prepare(ctx context.Context, script string, below []string) (string, error) {
	shared, w := m.Pool.Runner.Spec, m.Pool.Workspace
	session, err := m.Pool.Runner.Start(ctx, guest.Spec{
		Setup: goal.Setup{Run: script}, Underlays: below, Limits: forPreparing(shared.Limits, w.Size),
		Authority: shared.Authority, Mounts: shared.Mounts, Path: shared.Path,
	})
	if err != nil {
		return "", err
	}
	defer context.AfterFunc(ctx, func() { _ = session.Close() })()
	dir := w.Beside(rand.Text())
	if err := session.Save(dir); err != nil {
		return "", err
	}
	return m.backend.provide(ctx, dir)
}

// forPreparing leaves a script the room to copy each file twice, and several times the time that git takes for that.
func forPreparing(limits guest.Limits, size workspace.Size) guest.Limits {
	const page = 4 << 10
	limits.Files += 2 * size.Files
	limits.Disk += 2 * (size.Bytes + page*int64(size.Files))
	limits.Setup += time.Duration(size.Files)*5*time.Millisecond + time.Duration(size.Bytes>>20)*time.Second/2
	return limits
}
