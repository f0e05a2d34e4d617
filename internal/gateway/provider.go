package gateway

import (
	"context"
	"errors"
	"slices"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/gateway/wire"
	"github.com/redhanded-project/redhanded/internal/llm"
)

// Options are shared by all upstreams of a run. Either may be nil.
type Options struct {
	Budget *Budget
	Tape   *Tape
}

// Provider returns the upstream for a real model. It sends nothing. With a tape
// to replay it reads no key, and uses only the model's name.
func Provider(config llm.Config, o Options) (*Upstream, error) {
	if o.Tape.replays() {
		config = llm.Config{Name: config.Name, BaseURL: "http://replay.invalid"}
	}
	server, err := llm.Resolve(config)
	if err != nil {
		return nil, err
	}
	if o.Budget == nil {
		o.Budget = &Budget{run: newAccount(Caps{})}
	}
	begin := func(round string) line {
		return line{server: server, meter: o.Budget.meter(), reel: o.Tape.reel(config.Name, round), live: !o.Tape.replays()}
	}
	return &Upstream{
		provider: server.Provider, name: server.Name,
		model:    func(round string) llm.Model { return metered{begin(round)} },
		answerer: func(d *Door) answerer { return &relay{line: begin(d.round), door: d} },
	}, nil
}

// A line is one round's way to a provider's model, or to its tape.
type line struct {
	server *llm.Server
	meter  *meter
	reel   *reel
	live   bool
}

// estimated fills in the counts that a server left out, or a cap would never be reached.
func estimated(usage evidence.Usage, sent, received int) evidence.Usage {
	if usage.Input <= 0 {
		usage.Input = wire.Estimate(sent)
	}
	if usage.Output <= 0 {
		usage.Output = wire.Estimate(received)
	}
	return usage
}

// metered is the model that Upstream.Model returns.
type metered struct{ line }

func (m metered) Complete(ctx context.Context, req llm.Request) (llm.Response, error) {
	settle, err := m.meter.admit(ctx, true, m.live)
	if err != nil {
		return llm.Response{}, err
	}
	resp, err := m.complete(ctx, req)
	settle(resp.Usage, err == nil)
	return resp, err
}

func (m metered) complete(ctx context.Context, req llm.Request) (llm.Response, error) {
	var probe string
	if i := slices.IndexFunc(req.Messages, func(m llm.Message) bool { return m.Role == llm.RoleUser }); i >= 0 {
		probe = req.Messages[i].Text
	}
	name := m.reel.next("builtin", probe)
	if !m.live {
		return m.replay(name)
	}
	resp, err := m.server.Model().Complete(ctx, req)
	if err == nil || resp.Text != "" {
		resp.Usage = estimated(resp.Usage, requestSize(req), messageSize(resp.Message()))
	}
	stored := resp
	stored.State = ""
	fault, known := errors.AsType[*llm.Error](err)
	if failure := m.reel.save(name, take{Response: &stored, Fault: fault, Abandoned: err != nil && !known}); failure != nil {
		return llm.Response{Usage: resp.Usage}, failure
	}
	return resp, err
}

func (m metered) replay(name string) (resp llm.Response, err error) {
	t, miss := m.reel.load(name)
	if miss != nil {
		return resp, miss
	}
	if t.Response != nil {
		resp = *t.Response
	}
	switch {
	case t.Fault != nil:
		return resp, t.Fault
	case t.Abandoned:
		return resp, abandoned()
	}
	return resp, nil
}

func abandoned() *llm.Error {
	return &llm.Error{Kind: llm.KindProvider, Message: "the recording ends before this answer was whole"}
}

func requestSize(req llm.Request) int {
	size := len(req.System)
	for _, tool := range req.Tools {
		size += len(tool.Name) + len(tool.Description) + len(tool.Argument)
	}
	for _, message := range req.Messages {
		size += messageSize(message)
	}
	return size
}

func messageSize(message llm.Message) int {
	size := len(message.Text)
	for _, call := range message.Calls {
		size += len(call.Name) + len(call.Arguments)
	}
	return size
}
