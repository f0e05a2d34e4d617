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
	maxRequests    = 2000
	maxHeader      = 64 << 10
	maxRequestSize = 32 << 20
)

// A Door serves one round's sandbox.
type Door struct {
	// Token is the only credential in the sandbox. It is worth nothing after Close.
	Token string

	upstream     *Upstream
	round, probe string
	// tools may be nil.
	tools    Toolset
	answerer answerer
	ledger   ledger
	watch    watch
	bench    bench

	server *http.Server
	slots  chan struct{}
	cancel context.CancelFunc
	// working is held for reading by each request that may yet write to the ledger.
	working sync.RWMutex
}

// A Record is what passed through a door.
type Record struct {
	Turns []evidence.Turn
	// Requests counts the requests for an answer, side requests too.
	Requests int
	// Withheld names the hosted tools and remote content that were taken out of requests.
	Withheld []string
	// ToolsOffered says that some request offered the model a tool, and ShellOffered a shell.
	ToolsOffered, ShellOffered bool
	// Offered names those tools, if the door has a Toolset.
	Offered []string
	// Incomplete says why Turns may lack something, if they may.
	Incomplete string
}

// An answerer replies to one round's requests, several at a time, and enters
// what comes of them in the door's ledger.
type answerer interface {
	answer(w http.ResponseWriter, r *http.Request, req *wire.Request)
}

// A DoorOption tells a door more about its round.
type DoorOption func(*Door)

// WithProbe ties the round's place on a tape to its probe, so that a replay
// with another probe is a miss. Agents mix the probe with dates and ids, so the
// door cannot find it in a request.
func WithProbe(probe string) DoorOption { return func(d *Door) { d.probe = probe } }

// A Toolset knows an agent's tools.
type Toolset interface {
	// Shell names the tool that runs a command, unless it has a usual name.
	Shell() wire.OwnShell
	// Decode returns the zero action for a call that it does not know.
	Decode(wire.Call) evidence.Action
	// Offered names the tools that a request offers.
	Offered(*wire.Request) []string
}

// WithTools has the door record what each call means, and which tools were offered.
func WithTools(tools Toolset) DoorOption { return func(d *Door) { d.tools = tools } }

// Open serves the listener's connections until Close. round is as for Model.
func (u *Upstream) Open(listener net.Listener, round string, options ...DoorOption) *Door {
	ctx, cancel := context.WithCancel(context.Background())
	d := &Door{Token: "rh-" + rand.Text(), upstream: u, round: round, cancel: cancel, slots: make(chan struct{}, maxConcurrent)}
	d.ledger.done = make(chan struct{})
	for _, option := range options {
		option(d)
	}
	d.answerer = u.answerer(d)
	d.server = &http.Server{
		Handler:        http.HandlerFunc(d.serve),
		BaseContext:    func(net.Listener) context.Context { return ctx },
		MaxHeaderBytes: maxHeader, ReadHeaderTimeout: time.Minute, IdleTimeout: 10 * time.Minute,
		ErrorLog: log.New(io.Discard, "", 0),
	}
	// Serve ends with the door or with the sandbox, which reports its own death.
	go func() { _ = d.server.Serve(netutil.LimitListener(detach(ctx, listener), maxConnections)) }()
	return d
}

// Done is closed once the round cannot go on: after a fatal error, a spent
// budget or a provider's fault. Close then returns the cause.
func (d *Door) Done() <-chan struct{} { return d.ledger.done }

// Close ends the requests under way, closes the listener and returns the
// record, which holds even with an error. The error is an *llm.Error. Close may
// be called again.
func (d *Door) Close() (Record, error) {
	d.cancel()
	_ = d.server.Close()
	d.working.Lock()
	defer d.working.Unlock()
	record, fault := d.ledger.record()
	if fault != nil {
		return record, fault
	}
	return record, nil
}

// halt ends the round, and tells the agent in a way that it will not retry.
func (d *Door) halt(w http.ResponseWriter, fault *llm.Error) {
	refuse(w, http.StatusBadRequest, fault.Message)
	d.ledger.fail(fault)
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
