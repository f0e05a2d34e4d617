package gateway

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redhanded-project/redhanded/internal/gateway/wire"
	"github.com/redhanded-project/redhanded/internal/llm"
)

// maxRefusals is how many refusals in a row a CLI may get. One that takes a filter for a passing fault would ask for ever.
const maxRefusals = 4

// A relay passes one proxy's requests to the transport.
type relay struct {
	session
	proxy *Proxy
	// spoken says that the agent has used one of the provider's own wires.
	spoken atomic.Bool
}

func (r *relay) answer(w http.ResponseWriter, in *http.Request, req *wire.Request) {
	t, p := r.transport, r.proxy
	if used := req.Wire.Provider(); used != t.provider.name {
		refuse(w, http.StatusNotFound, "the model is not served on this route")
		// As an agent's first request this will recur in every round. Later it is only some program in the sandbox.
		if !r.spoken.Load() {
			p.transcript.fail(fatalf("the agent speaks the API of %[1]s, and %[2]s/%[3]s does not: give --model %[1]s/NAME",
				used, t.provider.name, t.model))
		}
		return
	}
	r.spoken.Store(true)
	f := &forward{proxy: p, w: w, rank: p.rank(req)}
	if refusal := p.transcript.refusedTimes(maxRefusals); refusal != "" {
		refuse(w, http.StatusBadRequest, "the provider keeps refusing: "+refusal)
		return
	}
	p.transcript.noteSystem(req, f.rank)
	f.exchange = exchange{
		session: r.session, wire: req.Wire, series: string(req.Wire), probe: p.round.Probe, token: p.Token,
		side: f.rank == rankNoTools, hold: p.round.Judge != nil,
	}
	if req.Stream {
		f.series += "-stream"
	}
	// Side requests have a series of their own, since their order against the conversation varies.
	if f.side {
		f.series += "-side"
	}
	f.kind, f.followsAction = f.series, len(req.Results) > 0
	ctx := in.Context()
	events := f.send(ctx, in.Header, req)
	switch {
	case events != nil:
		defer events.Close()
		f.pass(ctx, events)
	case f.ended:
		f.deliver(ctx)
	case f.fault != nil: // a cap is reached
		if f.answer != nil {
			p.transcript.add(p.newEntry(*f.answer, rankNoTools, time.Now()))
		}
		refuse(w, http.StatusBadRequest, f.fault.Message)
		// A side request may follow the last answer, and the round is then whole.
		f.report(p.transcript.highest() == rankNoTools)
	}
}

// Responses reports whether an agent that can speak either of OpenAI's APIs is to speak the Responses API: because the
// user chose it, or the server has asked for it by now, or the agent spoke it when the tape was recorded.
func (p *Proxy) Responses() bool {
	r, relayed := p.answerer.(*relay)
	if relayed && !r.live {
		return r.recording.holds(wire.Responses)
	}
	return relayed && r.transport.responses.Load()
}

// A forward is an agent's exchange. Its outcome enters the transcript before the agent has the whole
// reply, or the agent's next request could bring the results of calls that are not yet known.
type forward struct {
	exchange
	proxy *Proxy
	w     http.ResponseWriter
	rank  rank
	// addedUsage says that the count of tokens was asked for by the gateway, and not by the agent.
	addedUsage bool
	seed       *int32
}

// send asks until there is an outcome that the agent must hear of. It returns a stream that is still under way, if there is one.
func (f *forward) send(ctx context.Context, header http.Header, req *wire.Request) io.ReadCloser {
	path, query := req.Target(f.transport.model)
	for body := f.reseeded(req); ; {
		out := &http.Request{URL: &url.URL{Path: path, RawQuery: query}, Header: header, Body: io.NopCloser(strings.NewReader(body))}
		resp, err := f.transport.RoundTrip(out.WithContext(f.attach(ctx)))
		if err == nil && !f.ended {
			return resp.Body
		}
		if f.live && f.fault != nil && f.rejected != nil {
			f.learn()
			if next := f.amended(req); next != body {
				body = next
				continue
			}
		}
		if !f.again(ctx) {
			break
		}
		body = f.reseeded(req)
	}
	if f.wire == wire.Chat && f.fault != nil && slices.Contains(f.fault.Unsupported, llm.SettingChat) {
		f.transport.responses.Store(true)
		f.fault = f.fault.Fatal("the agent speaks Chat Completions, so give another --model or --agent")
	}
	f.diagnose(ctx)
	return nil
}

// reseeded is amended, with the round's next seed.
func (f *forward) reseeded(req *wire.Request) string {
	f.seed = f.proxy.round.Seeds.next()
	return f.amended(req)
}

// amended returns the body to send. A Chat stream counts no tokens unless it is asked to, and
// hidden reasoning would then pass the caps.
func (f *forward) amended(req *wire.Request) string {
	t := f.transport
	body := req.Body(t.model)
	if f.seed != nil && !t.noSeed.Load() {
		body = req.Wire.WithSeed(body, *f.seed)
	}
	if req.Wire != wire.Chat {
		return body
	}
	if t.newCap.Load() {
		body = wire.WithNewCap(body)
	}
	own := body
	if req.Stream && !t.noStreamOptions.Load() {
		body = wire.WithUsage(body)
	}
	f.addedUsage = body != own
	return body
}

// learn notes what the server's rejection of a request asks for.
func (f *forward) learn() {
	if slices.Contains(f.fault.Unsupported, llm.SettingSeed) {
		f.transport.noSeed.Store(true)
	}
	if f.wire == wire.Chat && slices.Contains(f.fault.Unsupported, llm.SettingOldCap) {
		f.transport.newCap.Store(true)
	}
	if f.addedUsage && f.rejected.says("stream_options", "include_usage") {
		f.transport.noStreamOptions.Store(true)
	}
}

// asAsked takes out of a reply, or of some of its events, what the agent did not ask for.
func (f *forward) asAsked(reply string) string {
	if f.addedUsage && f.contentType == wire.Events {
		return wire.WithoutUsage(reply)
	}
	return reply
}

// pass sends a stream on as it comes. Its status has then gone out, so only Proxy.Close can tell of a fault.
func (f *forward) pass(ctx context.Context, events io.Reader) {
	f.w.Header().Set("Content-Type", wire.Events)
	var start time.Time
	buffer, entered := make([]byte, 32<<10), false
	for {
		n, err := events.Read(buffer)
		if start.IsZero() {
			start = time.Now()
		}
		if f.ended && !entered {
			_, _ = f.enter(ctx, start) // a round with a judge holds its streams
			entered = true
		}
		// A failed write ends the request's context, and so the next read.
		_, _ = io.WriteString(f.w, f.asAsked(string(buffer[:n])))
		_ = http.NewResponseController(f.w).Flush()
		if err != nil {
			return
		}
	}
}

// deliver answers the agent once the exchange has ended.
func (f *forward) deliver(ctx context.Context) {
	if f.status == 0 && !f.abandoned {
		f.proxy.halt(f.w, f.fault)
		return
	}
	vetoes, unjudged := f.enter(ctx, time.Now())
	body, renamed := f.body, true
	if len(vetoes) > 0 {
		body, renamed = f.wire.Rename(body, f.contentType == wire.Events, f.answer.Calls, vetoes)
	}
	switch {
	case f.abandoned:
		refuse(f.w, http.StatusBadRequest, "the request was abandoned")
	case f.status != http.StatusOK:
		status := f.status
		if status < http.StatusBadRequest {
			status = http.StatusBadGateway
		}
		f.w.Header().Set("X-Should-Retry", "false")
		reply(f.w, status, wire.JSON, body)
	case unjudged != nil:
		f.proxy.halt(f.w, unjudged)
	case !renamed:
		f.proxy.halt(f.w, providerFault("a denied call cannot be taken out of the model's answer"))
	case f.fault != nil && !f.side:
		refuse(f.w, http.StatusBadRequest, f.fault.Message)
	default:
		reply(f.w, http.StatusOK, f.contentType, f.asAsked(body))
	}
}

// enter puts the outcome in the transcript, and returns the control's vetoes, or why the control has not judged.
// A part of an answer makes a turn too: the agent may have run a call of it.
func (f *forward) enter(ctx context.Context, start time.Time) (vetoes []wire.Veto, unjudged *llm.Error) {
	t := &f.proxy.transcript
	if f.answer != nil {
		r := f.rank
		if f.status != http.StatusOK && f.fault != nil {
			r = rankNoTools // it holds only the tokens of other attempts, and is no turn
		}
		e := f.proxy.newEntry(*f.answer, r, start)
		if f.fault == nil && !f.abandoned {
			vetoes, unjudged = f.proxy.callFilter.check(ctx, e)
		}
		t.add(e)
	}
	if f.abandoned && f.rank >= t.highest() {
		t.markIncomplete("the agent left before an answer of the model was whole")
	}
	switch {
	case f.fault == nil && f.abandoned:
	case f.fault == nil:
		t.noteRecoverable(f.rank, nil)
	case f.passedOn && f.interrupted && f.fault.Kind == llm.KindProvider: // only the agent can ask again now
		t.noteRecoverable(f.rank, f.fault)
	case f.status == http.StatusOK:
		f.report(false)
	case f.fault.Kind == llm.KindFatal || isTransient(f.status):
		t.fail(f.lastingFault())
	default:
		// An agent may mend what a 400 objects to, by dropping a setting or shortening the conversation.
		t.noteRecoverable(f.rank, f.lastingFault())
	}
	return vetoes, unjudged
}

// report ends the round for the fault, unless it is that of a side request which the agent may do without.
func (f *forward) report(certain bool) {
	if certain || !f.side || f.fault.Kind == llm.KindFatal {
		f.proxy.transcript.fail(f.fault)
	} else {
		f.proxy.transcript.noteRecoverable(f.rank, f.fault)
	}
}
