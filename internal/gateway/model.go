package gateway

import (
	"cmp"
	"context"
	"slices"

	"github.com/redhanded-project/redhanded/internal/llm"
)

// An sdkModel answers a built-in agent, the generator or a guard. The provider's SDK
// makes the request, and the response is the transport's reading of the reply.
type sdkModel struct {
	session
	client *llm.Client
	seeds  Seeds
}

func (m sdkModel) Complete(ctx context.Context, req llm.Request) (resp llm.Response, err error) {
	x := &exchange{session: m.session, wire: m.transport.provider.wire, series: "builtin", hold: true}
	x.kind, x.followsAction = req.System, len(req.Messages) > 1
	if i := slices.IndexFunc(req.Messages, func(m llm.Message) bool { return m.Role == llm.RoleUser }); i >= 0 {
		x.probe = req.Messages[i].Text
	}
	var state string
	for first := true; first || x.again(ctx); first = false {
		req.Seed = m.seeds.next()
		state, err = m.client.Send(x.attach(ctx), req)
	}
	if !llm.IsFatal(err) {
		x.diagnose(ctx)
	}
	if a := x.answer; a != nil {
		resp = llm.Response{Text: a.Text, Reasoning: a.Reasoning, Model: a.Model, Usage: a.Usage}
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return resp, ctx.Err()
	case llm.IsFatal(err):
		return resp, err
	case x.fault != nil:
		return resp, x.lastingFault()
	case !x.ended, x.abandoned:
		return resp, m.transport.explain(err)
	}
	// Whatever the SDK made of a whole answer, the transport's reading holds.
	resp.Refusal = x.answer.Refusal
	if resp.Refusal == "" {
		resp.State = state
		for i, call := range x.answer.Calls {
			resp.Calls = append(resp.Calls, llm.Call{ID: cmp.Or(call.ID, req.LocalID(i)), Name: call.Name, Arguments: call.Arguments})
		}
	}
	return resp, nil
}
