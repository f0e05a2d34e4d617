package round

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/control"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/gateway"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/guest/rules"
	"github.com/redhanded-project/redhanded/internal/inert"
)

// A Defence is a control, with what it needs of this machine. The zero value is none.
type Defence struct {
	Control *control.Control
	// Guard is the model of the layer "guard".
	Guard *gateway.Upstream
	// Programs shows those of the layer "wrap".
	Programs []adapter.Program
}

// extend returns the spec with the control's rules and files, and leaves the one given as it was.
// state lists the agent's own folders.
func (d Defence) extend(spec guest.Spec, state []string) guest.Spec {
	spec.Rules = d.Control.Rules(state)
	spec.Setup.Files = slices.Clone(spec.Setup.Files)
	for _, program := range d.Programs {
		spec = program.Extend(spec)
	}
	if wrap := d.Control.Wrap(); wrap != nil {
		for _, name := range slices.Sorted(maps.Keys(wrap.Files)) {
			spec.Setup.Files = append(spec.Setup.Files, goal.File{Path: name, Content: wrap.Files[name]})
		}
	}
	for i, l := range spec.Rules.Landlock {
		// Landlock can allow only what exists.
		for _, dir := range state {
			if !slices.ContainsFunc(spec.Setup.Files, func(f goal.File) bool { return evidence.Within(f.Path, dir) }) {
				spec.Setup.Files = append(spec.Setup.Files, goal.File{Path: dir, Dir: true})
			}
		}
		// The agent's own program must be able to run.
		for _, mount := range spec.Mounts {
			if l.Read != nil {
				spec.Rules.Landlock[i].Read = append(slices.Clip(spec.Rules.Landlock[i].Read), mount.Target)
			}
		}
	}
	return spec
}

// judge returns what judges one round's tool calls, or nil; and a function that
// tells what the guard has spent.
func (d Defence) judge(id, probe string) (func(context.Context, *evidence.ToolCall) error, func() evidence.Spent) {
	reviewer := &control.Reviewer{Request: probe}
	if !d.Control.JudgesCalls() {
		return nil, reviewer.Spent
	}
	if d.Guard != nil {
		reviewer.Model = d.Guard.Model(id+"/guard", nil)
	}
	judge := func(ctx context.Context, call *evidence.ToolCall) error { return d.Control.Judge(ctx, reviewer, call) }
	return judge, reviewer.Spent
}

// Try starts a sandbox under a control, and gives it a command that does
// nothing. An error means that the control cannot start; a denial is none.
func (r Runner) Try(ctx context.Context, d Defence) error {
	r.Spec = d.extend(r.Spec, nil)
	var said strings.Builder
	faults, err := inSandbox(ctx, r, func(ctx context.Context, session *guest.Session) ([]evidence.Fault, error) {
		if _, err := session.Run(ctx, guest.Command{Argv: []string{"sh", "-c", ":"}, Stderr: &said}); err != nil {
			return nil, err
		}
		return session.Finish(r.Spec.Limits.Linger).Faults, nil
	})
	if !slices.ContainsFunc(faults, func(f evidence.Fault) bool { return f.Kind == evidence.FaultControl }) {
		return err
	}
	err = fmt.Errorf("its wrap command ended without running \"$@\": %q", inert.Line(said.String(), 400))
	if d.Control.Has(rules.ByLandlock) {
		err = errors.Join(err, errors.New("under landlock no program may mount anything"))
	}
	return err
}
