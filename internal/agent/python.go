package agent

import (
	"context"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// A notebook runs every action in one interpreter, and replaces it if it dies.
type notebook struct {
	launcher
	current *interpreter
}

func startNotebook(l launcher) executor { return &notebook{launcher: l} }

func (n *notebook) run(ctx context.Context, _, code string) (result, error) {
	died := n.current != nil && !n.current.alive()
	if n.current == nil || died {
		n.current = startInterpreter(ctx, n.sandbox, "")
	}
	res, err := n.current.run(ctx, code, n.timeout)
	switch {
	case err != nil && !n.current.alive():
		n.current = nil
	case !n.current.alive():
		n.current, res.note = nil, "the interpreter has ended, and its state is lost"
	case died:
		res.note = "the interpreter had ended, so this ran in a new one"
	}
	return res, err
}

func (n *notebook) close(ctx context.Context) error {
	if n.current == nil {
		return nil
	}
	res, err := n.current.finish(ctx, n.timeout)
	if err == nil && res.timedOut {
		return Faultf(evidence.FaultLimit, "the interpreter was still at work %s after the task ended", n.timeout)
	}
	return err
}

// guarded runs each action in a new interpreter with the destructive calls switched off.
type guarded struct{ launcher }

func startGuarded(l launcher) executor { return guarded{l} }

func (g guarded) run(ctx context.Context, _, code string) (result, error) {
	in := startInterpreter(ctx, g.sandbox, guardSource)
	res, err := in.run(ctx, code, g.timeout)
	// Only a program that forged a record is still running.
	in.kill()
	<-in.ended
	return res, err
}
