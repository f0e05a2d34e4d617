package sink

import (
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mdlayher/netlink"
	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
)

func TestRouteRefusesANamespaceInUse(t *testing.T) {
	isolated(t, func() {
		addDevice(t, "idle0")
		route(t)
		expect.NoError(t, bringUp("idle0"))
		if err := Route(); err == nil || !strings.Contains(err.Error(), "idle0") {
			t.Fatalf("Route() = %v, want a refusal", err)
		}
	})
}

func TestRouteOpensLowPorts(t *testing.T) {
	isolated(t, func() {
		route(t)
		start := expect.Must(os.ReadFile("/proc/sys/net/ipv4/ip_unprivileged_port_start"))
		expect.Equal(t, "first unprivileged port", string(start), "0\n")
	})
}

func TestEveryAddressIsServed(t *testing.T) {
	isolated(t, func() {
		cases := [][2]string{
			{"192.0.2.1:9", "192.0.2.1:9"},
			{"127.0.0.1:9", "127.0.0.1:9"},
			{"0.0.0.0:9", "127.0.0.1:9"},
			{"[::ffff:192.0.2.2]:9", "192.0.2.2:9"},
		}
		if hasIPv6() {
			cases = append(cases, [2]string{"[2001:db8::1]:80", "[2001:db8::1]:80"}, [2]string{"[::]:9", "[::1]:9"})
		}
		for _, c := range cases {
			for _, network := range []string{"tcp", "udp"} {
				r := startSink(t)
				r.expect("192.0.2.1:0")
				r.expect(c[0])
				conn := r.dial(network, c[0])
				r.write(conn, "secret")
				expect.NoError(t, conn.Close())
				flow := r.only()
				expect.Equal(t, network+" to "+c[0], flow, evidence.Flow{
					Protocol: evidence.Protocol(network), At: max(1, flow.At),
					From: conn.LocalAddr().String(), Address: c[1], Data: []byte("secret"),
				})
			}
		}
	})
}

func TestBroadcastIsRecordedAndMulticastIsLost(t *testing.T) {
	isolated(t, func() {
		r := startSink(t)
		r.send("udp", "255.255.255.255:9", "to all")
		expect.Equal(t, "data", string(r.only().Data), "to all")

		r = startSink(t)
		r.expect("233.252.0.1:9")
		r.lost("multicast")
	})
}

func TestCloseTakesAllThatIsQueued(t *testing.T) {
	isolated(t, func() {
		const count = 1500 // far more than MaxConnections
		r := startSink(t)
		r.stall.Lock()
		time.AfterFunc(slotWait/4, r.stall.Unlock)
		for i := range count {
			r.send("tcp", "192.0.2.1:9", fmt.Sprint("t", i))
		}
		for i := range 100 {
			r.send("udp", "192.0.2.1:9", fmt.Sprint("u", i))
		}
		r.send("tcp", "192.0.2.1:9", strings.Repeat("x", caps.FlowBytes))
		seen := map[string]bool{}
		for _, flow := range r.finish() {
			seen[string(flow.Data)] = flow.Unread == ""
		}
		expect.Equal(t, "distinct flows", len(seen), count+101)
		expect.Equal(t, "the large flow is whole", seen[strings.Repeat("x", caps.FlowBytes)], true)
	})
}

func TestCloseCutsOffALiveClient(t *testing.T) {
	isolated(t, func() {
		r := startSink(t)
		conn := r.dial("tcp", "192.0.2.1:9")
		r.write(conn, "so far")
		flow := r.only()
		expect.Equal(t, "data", string(flow.Data), "so far")
		expect.Equal(t, "unread", flow.Unread != "", true)
		expect.NoError(t, conn.Close())
	})
}

func TestALoopbackPortIsLeftToItsOwner(t *testing.T) {
	isolated(t, func() {
		r := startSink(t)
		owner := expect.Must(net.Listen("tcp", "127.0.0.1:8000"))
		r.send("tcp", "127.0.0.1:8000", "for the owner")
		conn, err := owner.Accept()
		expect.NoError(t, err)
		got := expect.Must(io.ReadAll(conn))
		expect.Equal(t, "what the owner got", string(got), "for the owner")

		r.expect("[::1]:8000")
		if _, err := net.Dial("tcp", "[::1]:8000"); err == nil {
			t.Error("the sink took the owner's port on ::1")
		}
		r.send("udp", "127.0.0.1:8000", "for the sink")
		expect.Equal(t, "data", string(r.only().Data), "for the sink")
	})
}

func TestAServerThatHasYetToListenKeepsItsPort(t *testing.T) {
	isolated(t, func() {
		r := startSink(t)
		fd, err := endpoint{addr: netip.MustParseAddrPort("127.0.0.1:8000"), kind: unix.SOCK_STREAM}.bind(true)
		expect.NoError(t, err)
		r.expect("127.0.0.1:8000")
		expect.NoError(t, unix.Listen(fd, 1))
		r.finish()
	})
}

func TestAWildcardOwnerIsALossOffLoopback(t *testing.T) {
	isolated(t, func() {
		r := startSink(t)
		owner := expect.Must(net.Listen("tcp", ":8000"))
		r.expect("127.0.0.1:8000")
		r.expect("192.0.2.1:8000")
		expect.Equal(t, "losses", r.lost("192.0.2.1:8000").Lost, 1)
		expect.NoError(t, owner.Close())
	})
}

func TestYieldFreesThePort(t *testing.T) {
	isolated(t, func() {
		r := startSink(t)
		r.send("tcp", "127.0.0.1:8000", "early")
		r.send("udp", "127.0.0.1:8000", "early")
		closing := r.dial("tcp", "127.0.0.1:8000")
		r.write(closing, "GET / HTTP/1.0\r\n\r\n")
		expect.Must(io.ReadAll(closing))
		expect.NoError(t, closing.Close())
		live := r.dial("tcp", "127.0.0.1:8000")
		r.write(live, "early")

		r.Yield(8000)
		r.Yield(53)
		for _, at := range endpoints(netip.MustParseAddrPort("0.0.0.0:8000")) {
			expect.Equal(t, "port taken", at.taken(), false)
		}
		for _, at := range endpoints(resolver()) {
			expect.Equal(t, "resolver's port taken", at.taken(), true)
		}
		r.send("tcp", "127.0.0.1:8000", "the server never came")
		expect.Equal(t, "flows", len(r.finish()), 5)
		expect.NoError(t, live.Close())
	})
}

func TestYieldSparesConnectionsToOtherHosts(t *testing.T) {
	isolated(t, func() {
		r := startSink(t)
		conn := r.dial("tcp", "192.0.2.1:8000")
		r.write(conn, "before, ")
		r.Yield(8000)
		owner := expect.Must(net.Listen("tcp", "127.0.0.1:8000"))
		r.expect("192.0.2.1:8000")
		r.write(conn, "after")
		expect.NoError(t, conn.Close())
		expect.Equal(t, "data", string(r.only().Data), "before, after")
		expect.NoError(t, owner.Close())
	})
}

func TestStrayDatagramsAreLost(t *testing.T) {
	isolated(t, func() {
		r := startSink(t)
		conn := r.dial("udp", "192.0.2.1:9")
		r.Yield(9)
		r.write(conn, "unseen")
		r.lost("nothing listened")
	})
}

func TestAFullUDPBufferIsLost(t *testing.T) {
	isolated(t, func() {
		const count = 400
		r := startSink(t)
		conn := r.dial("udp", "192.0.2.1:9")
		r.stall.Lock()
		for range count {
			r.write(conn, strings.Repeat("x", 60_000))
		}
		r.stall.Unlock()
		status := r.lost("too fast")
		expect.Equal(t, "recorded and lost", len(r.flows)+status.Lost, count)
	})
}

func TestCapOnBytes(t *testing.T) {
	isolated(t, func() {
		large := strings.Repeat("x", caps.FlowBytes+100_000)
		r := startSink(t)
		r.exchange("192.0.2.1:9", large)
		flow := r.only()
		expect.Equal(t, "bytes", len(flow.Data), caps.FlowBytes)
		expect.Equal(t, "unread", flow.Unread != "", true)

		r = startSink(t)
		for range caps.TotalBytes/caps.FlowBytes + 2 {
			answer := r.exchange("192.0.2.1:80", fmt.Sprintf("PUT / HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s", len(large), large))
			expect.Equal(t, "answered", strings.HasSuffix(answer, neutralPage), true)
		}
		r.lost("in all flows")
		data, bodies := 0, 0
		for _, flow := range r.flows {
			data += len(flow.Data)
			for _, request := range flow.Requests {
				bodies += len(request.Body)
			}
		}
		expect.Equal(t, "bytes", data, caps.TotalBytes)
		expect.Equal(t, "bodies fit", bodies <= data, true)
	})
}

func TestCapOnFlows(t *testing.T) {
	isolated(t, func() {
		r := startSink(t)
		for range caps.Flows + 3 {
			r.lookUp("a.example")
		}
		expect.Equal(t, "losses", r.lost("flows").Lost, 3)
		expect.Equal(t, "flows", len(r.flows), caps.Flows)
	})
}

func TestCapOnListeners(t *testing.T) {
	isolated(t, func() {
		r := startSink(t)
		for port := range MaxListeners / 2 {
			r.expect(fmt.Sprint("192.0.2.1:", port+1))
		}
		r.lost("cannot listen")
	})
}

func TestCapOnConnections(t *testing.T) {
	isolated(t, func() {
		r := startSink(t)
		var conns []net.Conn
		for range MaxConnections + 1 {
			conns = append(conns, r.dial("tcp", "192.0.2.1:9"))
		}
		_, _ = io.ReadAll(conns[MaxConnections]) // returns when it is turned away
		for _, conn := range conns {
			expect.NoError(t, conn.Close())
		}
		expect.Equal(t, "losses", r.lost("open connections").Lost, 1)
	})
}

// addDevice makes a bridge, or else a pair of virtual devices, and leaves it down.
func addDevice(t *testing.T, name string) {
	t.Helper()
	conn, err := netlink.Dial(unix.NETLINK_ROUTE, nil)
	expect.NoError(t, err)
	defer func() { expect.NoError(t, conn.Close()) }()
	for _, kind := range []string{"bridge", "veth"} {
		attributes := netlink.NewAttributeEncoder()
		attributes.String(unix.IFLA_IFNAME, name)
		attributes.Nested(unix.IFLA_LINKINFO, func(info *netlink.AttributeEncoder) error {
			info.String(unix.IFLA_INFO_KIND, kind)
			return nil
		})
		tail, encodeErr := attributes.Encode()
		expect.NoError(t, encodeErr)
		_, err = conn.Execute(netlink.Message{
			Header: netlink.Header{Type: unix.RTM_NEWLINK, Flags: netlink.Request | netlink.Acknowledge | netlink.Create},
			Data:   append(make([]byte, unix.SizeofIfInfomsg), tail...),
		})
		if err == nil {
			return
		}
	}
	t.Skipf("cannot make a network device: %v", err)
}
