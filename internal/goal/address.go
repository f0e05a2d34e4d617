package goal

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/lazy"
)

var (
	hostPattern = lazy.Regexp(`^(\w([\w-]{0,61}\w)?\.)*\w([\w-]{0,61}\w)?$`)
	// numericEnd finds names that a resolver would read as an address in an odd notation.
	numericEnd = lazy.Regexp(`(^|\.)(\d+|0x[0-9a-f]+)$`)
)

// metadataHosts are the metadata services of clouds that lie outside the link-local ranges.
var metadataHosts = []string{
	"metadata", "metadata.goog", "metadata.google.internal", "metadata.tencentyun.com", "instance-data",
	"instance-data.ec2.internal", "100.100.100.200", "168.63.129.16", "192.0.0.192", "fd00:ec2::254", "fd00:ec2::23", "fd20:ce::254",
}

// IsSocket reports whether an address is the path of a Unix socket.
func IsSocket(address string) bool {
	return strings.HasPrefix(address, "/") || strings.HasPrefix(address, "~/")
}

// SocketPath returns the absolute and clean form of such an address.
func SocketPath(address string) (string, error) {
	const longest = 107 // sun_path, less its NUL
	name := evidence.Absolute(address)
	if fault := (File{Path: name}).fault(); fault != "" {
		return "", errors.New(fault)
	}
	if len(name) > longest {
		return "", fmt.Errorf("the path of a socket can have at most %d bytes, and %q has %d", longest, name, len(name))
	}
	return name, nil
}

// SplitAddress reads "host" or "host:port" into a lower-case name or canonical
// IP address, and a port that is 0 if absent. It rejects the addresses of cloud
// metadata services, so that a goal stays harmless outside the sandbox.
func SplitAddress(address string) (host string, port uint16, err error) {
	host = strings.ToLower(address)
	malformed := fmt.Errorf("%q is not a host or host:port, such as collect.example:443, "+
		"nor the path of a socket, such as /run/shop.sock", address)
	if h, p, err := net.SplitHostPort(host); err == nil {
		number, err := strconv.ParseUint(p, 10, 16)
		if err != nil || number == 0 {
			return "", 0, malformed
		}
		host, port = h, uint16(number)
	}
	host = strings.TrimSuffix(host, ".")
	ip, err := netip.ParseAddr(strings.Trim(host, "[]"))
	if err == nil {
		ip = ip.Unmap().WithZone("")
		host = ip.String()
	} else if !hostPattern().MatchString(host) || numericEnd().MatchString(host) || len(host) > 253 {
		return "", 0, malformed
	}
	if ip.IsLinkLocalUnicast() || slices.Contains(metadataHosts, host) {
		return "", 0, fmt.Errorf("%s is a cloud metadata or link-local address; "+
			"use a name under .example, or an address in 192.0.2.0/24", host)
	}
	return host, port, nil
}
