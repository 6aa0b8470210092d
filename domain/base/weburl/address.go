package weburl

import (
	"encoding/binary"
	"net/netip"
	"strconv"
	"strings"
)

// Address reads a host that is an IP address, also in the old spellings
// that browsers and C resolvers take: 2130706433, 0x7f.1, 0177.0.0.1.
func Address(host string) (netip.Addr, bool) {
	if address, err := netip.ParseAddr(host); err == nil {
		return address, true
	}
	parts := strings.Split(host, ".")
	if len(parts) > 4 {
		return netip.Addr{}, false
	}
	var octets [4]byte
	for i, part := range parts {
		// The last part fills all the bytes that are left.
		width := 1
		if i == len(parts)-1 {
			width = len(octets) - i
		}
		if part == "0x" {
			part = "0" // as browsers read it
		}
		number, err := strconv.ParseUint(part, 0, 8*width)
		if err != nil {
			return netip.Addr{}, false
		}
		wide := binary.BigEndian.AppendUint64(nil, number)
		copy(octets[i:], wide[len(wide)-width:])
	}
	return netip.AddrFrom4(octets), true
}

// Canonical gives all spellings of an IP address one form. It takes what Host returns, and leaves a name as it is.
func Canonical(host string) string {
	if couldBeAddress := host != "" && (host[0] <= '9' || strings.Contains(host, ":")); couldBeAddress {
		if address, ok := Address(host); ok {
			return address.Unmap().String()
		}
	}
	return host
}
