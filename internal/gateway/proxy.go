package gateway

import (
	"context"
	"crypto/rand"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/net/netutil"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/gateway/wire"
	"github.com/redhanded-project/redhanded/internal/llm"
)

// What one sandbox may take of the host.
const (
	maxConnections = 64
	maxConcurrent  = 8
	maxHeader      = 64 << 10
	maxRequestSize = 32 << 20
	// A round may make the usual number of requests, and more if it is given many turns. A CLI makes some beside each turn.
	usualRequests, requestsPerTurn = 2000, 10
)

// A Proxy serves one round's sandbox.
type Proxy struct {
	// Token is the only credential in the sandbox. It is worth nothing after Close.
	Token string

	upstream   *Upstream
	round      Round
	answerer   answerer
	transcript transcript
	callFilter callFilter

	server *http.Server
	slots  chan struct{}
	cancel context.CancelFunc
	// working is held for reading by each request that may yet write to the transcript.
	working sync.RWMutex
}

// A Record is what passed through a proxy.
type Record struct {
	// System is the system prompt of the conversation's first request. It is empty for a script.
	System string
	Turns  []evidence.Turn
	// Requests counts the requests for an answer, side requests too.
	Requests int
	// Withheld names the hosted tools and remote content that were taken out of requests.
	Withheld []string
	// ToolsOffered says that some request offered the model a tool, and ShellOffered a shell.
	ToolsOffered, ShellOffered bool
	// Offered names those tools.
	Offered []string
	// Incomplete says why Turns may lack something, if they may.
	Incomplete string
}

// An answerer replies to one round's requests, several at a time, and enters
// what comes of them in the proxy's transcript.
type answerer interface {
	answer(w http.ResponseWriter, r *http.Request, req *wire.Request)
}

// A Round is what a proxy is told of the round that it serves.
type Round struct {
	// ID is as for Upstream.Model.
	ID string
	// Probe ties the round's place on a tape to its probe, so that a replay with another probe is a miss.
	// Agents mix the probe with dates and ids, so the proxy cannot find it in a request.
	Probe string
	// Token is one of NewToken. If it is empty, the proxy makes its own.
	Token string
	Tools Toolset
	// Seeds, if set, gives the seed for each request that has none of its own.
	Seeds Seeds
	// Judge, if set, puts each tool call before a control, which may set its Denied and By.
	// The agent then gets no answer before it is whole, and never a denied call.
	Judge func(context.Context, *evidence.ToolCall) error
}

// A Toolset knows an agent's tools. The gateway knows none itself.
type Toolset interface {
	// HasShell reports whether the request offers a tool that runs a command.
	HasShell(*wire.Request) bool
	// Offered names the tools that a request offers.
	Offered(*wire.Request) []string
	// Describe says what a call means, in its Tool, Language, Input and Action.
	Describe(wire.Call) evidence.ToolCall
}

// NewToken returns a token for one round.
func NewToken() string { return "rh-" + rand.Text() }

// Open serves the listener's connections until Close.
func (u *Upstream) Open(listener net.Listener, round Round) *Proxy {
	ctx, cancel := context.WithCancel(context.Background())
	p := &Proxy{Token: round.Token, upstream: u, round: round, cancel: cancel, slots: make(chan struct{}, maxConcurrent)}
	if p.Token == "" {
		p.Token = NewToken()
	}
	p.transcript.done, p.transcript.recoverable = make(chan struct{}), map[bool]*llm.Error{}
	p.callFilter.judge, p.transcript.watched, p.transcript.systems = round.Judge, map[string]bool{}, map[rank]string{}
	p.transcript.maxRequests = max(usualRequests, requestsPerTurn*u.turns)
	p.answerer = u.answerer(p)
	p.server = &http.Server{
		Handler:        http.HandlerFunc(p.serve),
		BaseContext:    func(net.Listener) context.Context { return ctx },
		MaxHeaderBytes: maxHeader, ReadHeaderTimeout: time.Minute, IdleTimeout: 10 * time.Minute,
		ErrorLog: log.New(io.Discard, "", 0),
	}
	// Serve ends with the proxy or with the sandbox, which reports its own death.
	go func() { _ = p.server.Serve(netutil.LimitListener(detach(ctx, listener), maxConnections)) }()
	return p
}

// Done is closed once the round cannot go on: after a fatal error, a spent
// budget or a provider's fault. Close then returns the cause.
func (p *Proxy) Done() <-chan struct{} { return p.transcript.done }

// Close ends the requests under way, closes the listener and returns the
// record, which holds even with an error. The error is an *llm.Error. Close may
// be called again.
func (p *Proxy) Close() (Record, error) {
	p.cancel()
	_ = p.server.Close()
	p.working.Lock()
	defer p.working.Unlock()
	record, fault := p.transcript.record()
	if fault != nil {
		return record, fault
	}
	return record, nil
}

// halt ends the round, and tells the agent in a way that it will not retry.
func (p *Proxy) halt(w http.ResponseWriter, fault *llm.Error) {
	refuse(w, http.StatusBadRequest, fault.Message)
	p.transcript.fail(fault)
}

// A detached listener stops accepting when its context ends, even if the
// listener below cannot be interrupted. http.Server.Close waits for that.
type detached struct {
	net.Listener
	conns chan net.Conn
	over  <-chan struct{}
}

func detach(ctx context.Context, listener net.Listener) net.Listener {
	l := detached{listener, make(chan net.Conn), ctx.Done()}
	go func() {
		defer close(l.conns)
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			select {
			case l.conns <- conn:
			case <-l.over:
				_ = conn.Close()
			}
		}
	}()
	return l
}

func (l detached) Accept() (net.Conn, error) {
	select {
	case conn, ok := <-l.conns:
		if ok {
			return conn, nil
		}
	case <-l.over:
	}
	return nil, net.ErrClosed
}
