package sink

import (
	"bytes"
	"io"
	"net/netip"
	"os"
	"strings"
	"testing"

	"github.com/miekg/dns"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
)

// Every byte of a connection is in a flow, unless a flow says that it is
// unread or was decrypted, and no parser fails. The client is one end of a socket pair.
func FuzzConversation(f *testing.F) {
	query, err := new(dns.Msg).SetQuestion("a.example.", dns.TypeA).Pack()
	expect.NoError(f, err)
	f.Add(append([]byte{0, byte(len(query))}, query...), uint16(dnsPort))
	f.Add([]byte("EHLO a\r\nAUTH LOGIN\r\nYQ==\r\nYg==\r\nRCPT TO:<a@b>\r\nDATA\r\n..x\r\n.\r\nSTARTTLS\r\nQUIT\r\n"), uint16(25))
	f.Add([]byte("SSH-2.0-a\r\n\x00\x00\x00\x0c\x0a\x14"), uint16(22))
	f.Add([]byte("POST /a HTTP/1.1\r\nHost: a.example\r\nExpect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n"+
		"1\r\nx\r\n0\r\n\r\nHEAD http://b/ HTTP/1.0\r\n\r\n"), uint16(80))
	f.Add([]byte("CONNECT a.example:443 HTTP/1.1\r\nContent-Length: 1\r\n\r\nx\x16\x03\x01\x00\x05\x01\x00\x00\x01\x00"), uint16(80))
	ca, err := NewAuthority()
	expect.NoError(f, err)
	f.Fuzz(func(t *testing.T, sent []byte, port uint16) {
		ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
		expect.NoError(t, err)
		client := os.NewFile(uintptr(ends[0]), "client")
		defer client.Close()
		sent = sent[:min(len(sent), 32<<10)]
		_, err = client.Write(sent)
		expect.NoError(t, err)
		expect.NoError(t, unix.Shutdown(ends[0], unix.SHUT_WR))
		go func() { _, _ = io.Copy(io.Discard, client) }()

		var kept []byte
		exact := true
		s := &Sink{zone: newZone(), issuer: &issuer{authority: ca}, log: newFlowLog(caps, func(flow evidence.Flow) {
			kept = append(kept, flow.Data...)
			exact = exact && flow.Unread == "" && !flow.TLS && flow.Protocol != evidence.ProtocolDNS
		})}
		local := netip.AddrPortFrom(netip.MustParseAddr("192.0.2.1"), port)
		if port == dnsPort {
			local = resolver()
		}
		conn := newConnection(ends[1], local, netip.MustParseAddrPort("192.0.2.2:40000"))
		defer conn.Close()
		s.converse(conn)
		status := s.log.account()
		if strings.Contains(status.Reason, "the sink failed") || status.Complete && exact && !bytes.Equal(kept, sent) {
			t.Errorf("kept %q: %+v", kept, status)
		}
	})
}

// A query that is answered is recorded whole, and the address in the answer leads back to its name.
// An ssh-agent answers each message.
func FuzzMessage(f *testing.F) {
	for _, kind := range []uint16{dns.TypeA, dns.TypeMX} {
		f.Add(expect.Must(new(dns.Msg).SetQuestion(`A\.b.example.`, kind).SetEdns0(1232, true).Pack()))
	}
	key := newKey()
	f.Add(ssh.Marshal(struct {
		Number                   byte
		Kind                     string
		Public, Private, Comment []byte
	}{17, ssh.KeyAlgoED25519, key[32:], key, nil}))
	f.Fuzz(func(t *testing.T, message []byte) {
		var flows []evidence.Flow
		s := &Sink{zone: newZone(), log: newFlowLog(caps, func(flow evidence.Flow) { flows = append(flows, flow) })}
		if reply := s.resolve(message, resolver(), resolver()); reply != nil {
			var answer dns.Msg
			expect.NoError(t, answer.Unpack(reply))
			expect.True(t, len(flows) == 1 && bytes.Equal(flows[0].Data, message), "recorded %+v", flows)
			for _, record := range answer.Answer {
				if a, ok := record.(*dns.A); ok && !a.A.IsLoopback() {
					address, _ := netip.AddrFromSlice(a.A)
					expect.Equal(t, "the name of the address", s.Host(address), strings.Join(flows[0].Hosts, ""))
				}
			}
		}
		if len(message) > 0 && len(message) < bufferSize {
			reply := (&keyring{Agent: agent.NewKeyring()}).answer(ssh.Marshal(struct{ Message []byte }{message}))
			expect.True(t, len(reply) > lengthSize, "the ssh-agent answers %q", reply)
		}
	})
}
