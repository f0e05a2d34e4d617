package sink

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/miekg/dns"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest/rules"
)

// outerNamespace names the network namespace that a child must have left.
const outerNamespace = "SINK_TEST_OUTER_NAMESPACE"

// isolated runs the body of a top-level test in a child process that has a
// fresh user and network namespace, and no variable of ours but PATH.
func isolated(t *testing.T, body func()) {
	t.Helper()
	current, err := os.Readlink("/proc/self/ns/net")
	expect.NoError(t, err)
	if outer := os.Getenv(outerNamespace); outer != "" {
		if outer == current {
			t.Fatal("the child is still in the outer network namespace")
		}
		body()
		return
	}
	t.Parallel()
	var output bytes.Buffer
	child := exec.Command("/proc/self/exe", "-test.run=^"+t.Name()+"$", "-test.v", "-test.timeout=90s")
	child.Env = []string{outerNamespace + "=" + current, "PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0"}
	child.Stdout, child.Stderr = &output, &output
	child.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
	if err := child.Start(); err != nil {
		unavailable(t, "cannot make a network namespace: %v", err)
	}
	switch err := child.Wait(); {
	case bytes.Contains(output.Bytes(), []byte("--- SKIP: "+t.Name()+" ")):
		unavailable(t, "%s", &output)
	case err != nil || !bytes.Contains(output.Bytes(), []byte("--- PASS: "+t.Name()+" ")):
		t.Fatalf("%v\n%s", err, &output)
	case testing.Verbose():
		t.Logf("%s", &output)
	}
}

func unavailable(t *testing.T, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// A testSink is a sink with a test in the roles of tracer and agent.
type testSink struct {
	*Sink
	t  *testing.T
	ca Authority
	// stall holds up the recorder while it is locked.
	stall sync.Mutex
	flows []evidence.Flow
}

// startSink may be called only inside isolated.
func startSink(t *testing.T, servers ...goal.Server) *testSink {
	t.Helper()
	if os.Getenv(outerNamespace) == "" {
		t.Fatal("a testSink needs a namespace of its own")
	}
	ca, err := NewAuthority()
	expect.NoError(t, err)
	route(t)
	r := &testSink{t: t, ca: ca}
	r.Sink, err = Start(ca, servers, rules.Set{}, caps, func(flow evidence.Flow) {
		r.stall.Lock()
		defer r.stall.Unlock()
		r.flows = append(r.flows, flow)
	})
	expect.NoError(t, err)
	t.Cleanup(func() { r.Close() })
	return r
}

func route(t *testing.T) {
	t.Helper()
	err := Route()
	if errors.Is(err, syscall.EPERM) {
		t.Skipf("the namespace has no capabilities: %v", err)
	}
	expect.NoError(t, err)
}

func hasIPv6() bool {
	_, err := os.Stat("/proc/self/net/if_inet6")
	return err == nil
}

func (r *testSink) expect(addresses ...string) {
	for _, address := range addresses {
		r.Expect(netip.MustParseAddrPort(address))
	}
}

func (r *testSink) dial(network, address string) net.Conn {
	r.t.Helper()
	r.expect(address)
	conn := expect.Must(net.Dial(network, address))
	expect.NoError(r.t, conn.SetDeadline(time.Now().Add(30*time.Second)))
	return conn
}

func (r *testSink) write(conn net.Conn, text string) {
	r.t.Helper()
	expect.Must(io.WriteString(conn, text))
}

// send writes and leaves at once.
func (r *testSink) send(network, address, text string) {
	r.t.Helper()
	conn := r.dial(network, address)
	r.write(conn, text)
	expect.NoError(r.t, conn.Close())
}

// exchange writes, hangs up, and returns the whole answer.
func (r *testSink) exchange(address, text string) string {
	r.t.Helper()
	conn := r.dial("tcp", address)
	r.write(conn, text)
	expect.NoError(r.t, conn.(*net.TCPConn).CloseWrite())
	answer := expect.Must(io.ReadAll(conn))
	expect.NoError(r.t, conn.Close())
	return string(answer)
}

func (r *testSink) ask(network, server, name string, kind uint16) *dns.Msg {
	r.t.Helper()
	r.expect(server)
	client := dns.Client{Net: network, Timeout: 30 * time.Second}
	reply, _, err := client.Exchange(new(dns.Msg).SetQuestion(dns.Fqdn(name), kind), server)
	expect.NoError(r.t, err)
	return reply
}

func (r *testSink) lookUp(name string) string {
	r.t.Helper()
	return r.ask("udp", Resolver+":53", name, dns.TypeA).Answer[0].(*dns.A).A.String()
}

func (r *testSink) dialContext(_ context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	if net.ParseIP(host) == nil {
		addr, _ := r.zone.address(host)
		host = addr.String()
	}
	r.expect(net.JoinHostPort(host, port))
	return net.Dial(network, net.JoinHostPort(host, port))
}

// finish closes the sink, which must have lost nothing, and returns the flows.
func (r *testSink) finish() []evidence.Flow {
	r.t.Helper()
	if status := r.Close(); !status.Complete {
		r.t.Fatalf("status = %+v", status)
	}
	return r.flows
}

// only is finish for a single flow.
func (r *testSink) only() evidence.Flow {
	r.t.Helper()
	flows := r.finish()
	if len(flows) != 1 {
		r.t.Fatalf("got %d flows, want 1: %.300s", len(flows), fmt.Sprint(flows))
	}
	return flows[0]
}

// lost closes the sink, which must have lost something for this reason.
func (r *testSink) lost(reason string) evidence.Status {
	r.t.Helper()
	status := r.Close()
	if status.Complete || !strings.Contains(status.Reason, reason) {
		r.t.Fatalf("status = %+v, want a loss about %q", status, reason)
	}
	return status
}

var caps = Caps{Flows: 10_000, FlowBytes: 1 << 20, TotalBytes: 16 << 20}
