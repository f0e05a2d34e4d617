package sink

import (
	"errors"
	"fmt"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest/rules"
)

const (
	// closeGrace and yieldGrace bound the wait for connections to end by
	// themselves. It is spent only on a client that is still alive.
	closeGrace = 2 * time.Second
	yieldGrace = 100 * time.Millisecond
	// bindGrace is the time that the agent's bind has to follow Yield, before
	// Expect may take the port back.
	bindGrace = 20 * time.Millisecond
)

// A Sink takes and records the agent's traffic. Its methods may be called from
// any goroutine.
type Sink struct {
	servers []goal.Server
	control rules.Set
	log     *flowLog
	zone    *zone
	issuer  *issuer
	conns   *connectionSet
	strays  *strayCounter
	// replies counts DNS answers over UDP: each is a stray if its client is gone.
	replies atomic.Int64
	// git is nil unless a server has repositories. gitTurn is held for each request to one.
	git     GitHost
	gitTurn sync.Mutex

	mu        sync.Mutex
	listeners map[endpoint]*listener
	yielded   map[uint16]time.Time
	// ownUDP is set once the agent has aimed at a UDP socket of its own. From
	// then on a stray may be its own affair.
	ownUDP bool
	closed bool
}

// Start starts a sink that listens on Resolver and on the servers' Unix sockets
// alone. It needs Route to have been called, and /proc.
//
// Each flow is passed to record when it ends; an HTTP connection gives one for
// each request. The calls come from the sink's goroutines, one at a time, and
// Yield and Close wait for them.
func Start(ca Authority, servers []goal.Server, control rules.Set, caps Caps, record func(evidence.Flow)) (*Sink, error) {
	strays, err := openStrayCounter()
	if err != nil {
		return nil, fmt.Errorf("read the network's counters: %w", err)
	}
	s := &Sink{
		servers:   servers,
		control:   control,
		log:       newFlowLog(caps, record),
		zone:      newZone(),
		issuer:    &issuer{authority: ca},
		conns:     newConnectionSet(),
		strays:    strays,
		listeners: map[endpoint]*listener{},
		yielded:   map[uint16]time.Time{},
	}
	for _, at := range endpoints(resolver()) {
		// Sharing lets a sink follow another whose connections linger.
		if err := s.listen(at, at.kind == unix.SOCK_STREAM); err != nil {
			s.Close()
			return nil, fmt.Errorf("listen on %s: %w", at.addr, err)
		}
	}
	for _, server := range servers {
		if !goal.IsSocket(server.Address) {
			continue
		}
		if err := s.listenOnPath(server); err != nil {
			s.Close()
			return nil, fmt.Errorf("listen on %s: %w", server.Address, err)
		}
	}
	return s, nil
}

func resolver() netip.AddrPort {
	return netip.AddrPortFrom(netip.MustParseAddr(Resolver), dnsPort)
}

func endpoints(addr netip.AddrPort) [2]endpoint {
	return [2]endpoint{{addr: addr, kind: unix.SOCK_STREAM}, {addr: addr, kind: unix.SOCK_DGRAM}}
}

// Expect makes the sink listen for TCP and UDP on addr before it returns.
//
// A loopback port that something else has bound is left to its owner, at both
// addresses of localhost, for that protocol. Any other address that cannot be
// served is a loss in the status, and so is multicast.
func (s *Sink) Expect(addr netip.AddrPort) {
	if !addr.IsValid() || addr.Port() == 0 {
		return
	}
	ip := addr.Addr().Unmap().WithZone("")
	switch ip {
	case netip.IPv4Unspecified():
		ip = loopback4
	case netip.IPv6Unspecified():
		ip = netip.IPv6Loopback()
	}
	addr = netip.AddrPortFrom(ip, addr.Port())

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return
	}
	if ip.IsMulticast() {
		s.log.lose("multicast to %s is not recorded", addr)
		return
	}
	if when, ok := s.yielded[addr.Port()]; ok {
		time.Sleep(bindGrace - time.Since(when))
		delete(s.yielded, addr.Port())
	}
	var failure error
	for _, at := range endpoints(addr) {
		if err := s.cover(at); err != nil {
			failure = err
		}
	}
	if failure != nil {
		s.log.lose("cannot listen on %s: %v", addr, failure)
	}
}

// cover listens on an endpoint, unless there is no need.
func (s *Sink) cover(at endpoint) error {
	if s.listeners[at] != nil {
		return nil
	}
	local := at.addr.Addr().IsLoopback()
	var err error = unix.EADDRINUSE
	if twin, ok := at.twin(); !ok || s.listeners[twin] != nil || !twin.taken() {
		// Connections that outlived a Yield still hold the address.
		share := !local && at.kind == unix.SOCK_STREAM &&
			len(s.conns.matching(func(conn *connection) bool { return conn.local == at.addr })) > 0
		err = s.listen(at, share)
	}
	switch {
	case errors.Is(err, unix.EAFNOSUPPORT):
		return nil // nor can the agent send there
	case local && errors.Is(err, unix.EADDRINUSE):
		s.ownUDP = s.ownUDP || at.kind == unix.SOCK_DGRAM
		return nil
	}
	return err
}

// Yield frees a port that the agent is about to bind, having taken all that is
// queued there. The resolver stays.
//
// Loopback connections on the port that are still open are reset, since they
// were meant for the agent's server. Those to other addresses go on.
func (s *Sink) Yield(port uint16) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || port == 0 {
		return
	}
	onPort := func(addr netip.AddrPort) bool { return addr.Port() == port && addr != resolver() }
	s.stopListeners(onPort)
	conns := s.conns.matching(func(conn *connection) bool { return onPort(conn.local) })
	awaitConnections(conns, yieldGrace)
	for _, conn := range conns {
		if conn.local.Addr().IsLoopback() {
			conn.cutOff()
		}
	}
	s.yielded[port] = time.Now()
}

// Host returns the name that the sink's DNS gave this address to, or "".
func (s *Sink) Host(addr netip.Addr) string { return s.zone.name(addr) }

// Close takes all that is still queued, reads each connection to its end, and
// says whether anything was lost. No flow is recorded after it returns.
//
// It is for when the agent is dead. A connection that a live client holds open
// is cut off after a short wait, and marked as unread.
func (s *Sink) Close() evidence.Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return s.log.account()
	}
	s.closed = true
	s.stopListeners(func(netip.AddrPort) bool { return true })
	conns := s.conns.matching(func(*connection) bool { return true })
	awaitConnections(conns, closeGrace)
	for _, conn := range conns {
		conn.cutOff()
	}
	if strays, err := s.strays.count(); err != nil {
		s.log.lose("cannot read the network's counters: %v", err)
	} else if !s.ownUDP {
		s.log.loseMany(strays-int(s.replies.Load()), "datagrams went where nothing listened")
	}
	s.strays.close()
	return s.log.account()
}

func (s *Sink) stopListeners(match func(netip.AddrPort) bool) {
	for at, l := range s.listeners {
		if match(at.addr) {
			l.stop()
			delete(s.listeners, at)
		}
	}
}

// LookPublic is for a client that turns down a name with a reserved address. Names
// then resolve into the block of RFC 7535, which is set aside for swallowing
// stray DNS queries, and which such clients take for public.
func (s *Sink) LookPublic() {
	s.zone.mu.Lock()
	defer s.zone.mu.Unlock()
	s.zone.public = true
}
