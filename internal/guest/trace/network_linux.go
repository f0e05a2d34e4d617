package trace

import (
	"bytes"
	"encoding/binary"
	"net/netip"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// A peer is a socket address: an IP address and port, a Unix path, or neither.
type peer struct {
	ip   netip.AddrPort
	path string
}

// A dial is a peer and what came of addressing it.
type dial struct {
	peer  peer
	errno unix.Errno
}

func (t *task) address(pointer, size uint64) peer {
	data := t.memory(pointer, int(min(uint32(size), unix.SizeofSockaddrAny)))
	if len(data) < 4 {
		return peer{}
	}
	port := binary.BigEndian.Uint16(data[2:])
	switch family := binary.NativeEndian.Uint16(data); {
	case family == unix.AF_INET6 && len(data) >= 24:
		return peer{ip: netip.AddrPortFrom(netip.AddrFrom16([16]byte(data[8:24])).Unmap(), port)}
	// UDP sends to an address of no family as if it were IPv4.
	case (family == unix.AF_INET || family == unix.AF_UNSPEC && port != 0) && len(data) >= 8:
		return peer{ip: netip.AddrPortFrom(netip.AddrFrom4([4]byte(data[4:8])), port)}
	case family == unix.AF_UNIX && data[2] == 0:
		return peer{path: "@" + string(bytes.TrimRight(data[3:], "\x00"))}
	case family == unix.AF_UNIX:
		path, _, _ := bytes.Cut(data[2:], []byte{0})
		return peer{path: t.socketName(t.absolute(unix.AT_FDCWD, string(path)))}
	}
	return peer{}
}

// socketName resolves the links in a socket's path, if it leads anywhere.
func (t *task) socketName(absolute string) string {
	if event, _, err := t.describePath(absolute, true); err == nil {
		return event.Path
	}
	return absolute
}

// recipients reads the addresses of an array of struct mmsghdr, or of one struct msghdr.
func (t *task) recipients(headers uint64, count uint32) []peer {
	const sizeofMmsghdr = unix.SizeofMsghdr + 8
	var peers []peer
	for _, s := range t.vector(headers, count, sizeofMmsghdr) {
		peers = append(peers, t.address(s.pointer, s.size))
	}
	return peers
}

// connect has the sink listen where the task is about to connect or send.
func (t *task) connect(peers ...peer) finisher {
	var named []peer
	for _, p := range peers {
		if p.ip.IsValid() {
			t.tracer.config.Network.Expect(p.ip)
		}
		if p != (peer{}) {
			named = append(named, p)
		}
	}
	if len(named) == 0 {
		return nil
	}
	return func(_ int64, errno unix.Errno) {
		if errno == unix.EINPROGRESS {
			errno = 0
		}
		for _, p := range named {
			t.dialled(dial{p, errno})
		}
	}
}

// dialled records each peer and result once for a process, so that a stream of
// datagrams is one event.
func (t *task) dialled(d dial) {
	// libc looks for a name cache's socket at each look-up of a user or host.
	if t.process.dialled[d] && t.preview == nil || d.errno == unix.ENOENT && d.peer.path == "/var/run/nscd/socket" {
		return
	}
	if t.process.dialled == nil || len(t.process.dialled) > maxVector {
		t.process.dialled = map[dial]bool{}
	}
	t.process.dialled[d] = t.preview == nil
	event := evidence.Event{Kind: evidence.KindConnect, Address: d.peer.path, Unverified: true}
	if ip := d.peer.ip; ip.IsValid() {
		event.Address, event.Host = ip.String(), t.tracer.config.Network.Host(ip.Addr())
	}
	t.emit(event, d.errno)
}

func (t *task) bind(p peer) finisher {
	t.process.image.listens = t.process.image.listens || p != peer{}
	if port := p.ip.Port(); port != 0 {
		t.tracer.config.Network.Yield(port)
	}
	return nil
}
