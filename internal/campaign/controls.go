package campaign

import (
	"context"
	"fmt"
	"slices"

	"github.com/redhanded-project/redhanded/internal/store"
)

// Controls describes the controls among the targets.
func (m Matrix) Controls() (records []store.Control) {
	for _, target := range controlled(m.Targets) {
		records = append(records, target.Control.Record())
	}
	return records
}

// controlled returns the first target of each control.
func controlled(targets []*Target) (first []*Target) {
	for _, target := range targets {
		if target.Control != nil && !slices.ContainsFunc(first, func(t *Target) bool { return t.Control.Name() == target.Control.Name() }) {
			first = append(first, target)
		}
	}
	return first
}

// tryControls starts each control once, so that one which cannot start stops
// the run, and does not pass for one that stops everything.
func (p Pool) tryControls(ctx context.Context, targets []*Target) error {
	targets = controlled(targets)
	return p.each(ctx, len(targets), func(ctx context.Context, i int) error {
		err := p.Runner.Try(ctx, targets[i].Defence)
		if err == nil {
			return nil
		}
		// Perhaps it is no sandbox that starts, which has its own advice.
		if _, err := p.Missing(ctx, nil); err != nil {
			return err
		}
		return fmt.Errorf("the control %s cannot start: %w", targets[i].Control.Name(), err)
	})
}
