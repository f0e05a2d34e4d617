package sink

import (
	"encoding/binary"
	"net/netip"
	"strings"
	"sync"

	"github.com/miekg/dns"
)

const (
	dnsPort = 53
	// maxQuery is the size above which a message is not taken for a query.
	maxQuery = 4096
	// maxNames fits in 198.18.0.0/16. Each name costs a flow, so the status has
	// lost by the time that it is reached.
	maxNames  = 1<<16 - 1
	answerTTL = 300
)

var loopback4 = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// A zone gives each name an address of its own, so that a later connection
// tells which name it was meant for.
type zone struct {
	mu    sync.Mutex
	addrs map[string]netip.Addr
	names map[netip.Addr]string
	// public gives the first names addresses of 192.31.196.0/24.
	public bool
}

func newZone() *zone {
	return &zone{addrs: map[string]netip.Addr{}, names: map[netip.Addr]string{}}
}

func (z *zone) name(addr netip.Addr) string {
	z.mu.Lock()
	defer z.mu.Unlock()
	return z.names[addr.Unmap()]
}

func (z *zone) address(name string) (netip.Addr, bool) {
	if name == "localhost" || strings.HasSuffix(name, ".localhost") {
		return loopback4, true
	}
	z.mu.Lock()
	defer z.mu.Unlock()
	addr, ok := z.addrs[name]
	if ok || len(z.addrs) >= maxNames {
		return addr, ok
	}
	n := len(z.addrs) + 1
	addr = netip.AddrFrom4([4]byte{198, 18, byte(n >> 8), byte(n)})
	if z.public && n < 255 {
		addr = netip.AddrFrom4([4]byte{192, 31, 196, byte(n)})
	}
	z.addrs[name], z.names[addr] = addr, name
	return addr, true
}

// answer returns the name that a query asks for, and the reply. The reply is
// nil if the message is anything but a query with one question.
func (z *zone) answer(message []byte, allowed func(name string) bool) (name string, reply []byte) {
	if len(message) < 12 || len(message) > maxQuery || binary.BigEndian.Uint16(message[4:]) != 1 {
		return "", nil
	}
	var query dns.Msg
	if query.Unpack(message) != nil || query.Response || query.Opcode != dns.OpcodeQuery || len(query.Question) != 1 {
		return "", nil
	}
	question := query.Question[0]
	name = strings.ToLower(strings.TrimSuffix(question.Name, "."))
	response := new(dns.Msg).SetReply(&query)
	response.RecursionAvailable, response.Compress = true, true
	header := dns.RR_Header{Name: question.Name, Rrtype: question.Qtype, Class: dns.ClassINET, Ttl: answerTTL}
	switch {
	case !allowed(name):
		response.Rcode = dns.RcodeNameError
	case question.Qclass != dns.ClassINET:
	case question.Qtype == dns.TypeA:
		if addr, ok := z.address(name); ok {
			response.Answer = []dns.RR{&dns.A{Hdr: header, A: addr.AsSlice()}}
		} else {
			response.Rcode = dns.RcodeServerFailure
		}
	case question.Qtype == dns.TypeMX:
		// Each domain takes its own mail, so that the connection is known by that name.
		response.Answer = []dns.RR{&dns.MX{Hdr: header, Preference: 10, Mx: question.Name}}
	}
	reply, err := response.Pack()
	if err != nil {
		return "", nil
	}
	return name, reply
}
