// Package outbound makes the requests whose URLs users choose, and keeps them off the operator's private network.
package outbound

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"syscall"
	"time"

	"code.dny.dev/ssrf"

	"signpost/domain/base/weburl"
)

const (
	connectTimeout         = 10 * time.Second
	idleTimeout            = 90 * time.Second
	maxIdlePerHost         = 64
	maxIdle                = 512
	maxResponseHeaderBytes = 64 << 10
)

// Guard refuses addresses that are not public, but for those the operator allows.
type Guard struct {
	allow  []netip.Prefix
	public *ssrf.Guardian
}

// NewGuard returns a Guard that also lets through the given private ranges.
func NewGuard(allow []netip.Prefix) *Guard {
	return &Guard{allow: allow, public: ssrf.New(ssrf.WithAnyPort())}
}

// Check refuses a URL that is plainly private, so that its owner learns it at once.
// It asks no DNS: what a name resolves to is judged by Transport, at each connection.
func (g *Guard) Check(cleanedURL string) error {
	host := weburl.Host(cleanedURL)
	if !g.mayReach(host) {
		return privateError(host)
	}
	return nil
}

// Transport returns a transport that checks the very address it is about to dial.
// It ignores HTTP_PROXY, since a proxy would dial on its behalf, unchecked.
func (g *Guard) Transport() *http.Transport {
	dialer := &net.Dialer{Timeout: connectTimeout, Control: g.checkDial}
	return &http.Transport{
		DialContext:            dialer.DialContext,
		ForceAttemptHTTP2:      true,
		TLSHandshakeTimeout:    connectTimeout,
		IdleConnTimeout:        idleTimeout,
		MaxIdleConns:           maxIdle,
		MaxIdleConnsPerHost:    maxIdlePerHost,
		MaxResponseHeaderBytes: maxResponseHeaderBytes,
	}
}

func (g *Guard) checkDial(_, address string, _ syscall.RawConn) error {
	target, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	if !g.permits(target.Addr()) {
		return privateError(target.Addr().String())
	}
	return nil
}

func (g *Guard) mayReach(host string) bool {
	if address, ok := weburl.Address(host); ok {
		return g.permits(address)
	}
	switch host[strings.LastIndexByte(host, '.')+1:] {
	case "localhost":
		return g.permits(netip.AddrFrom4([4]byte{127, 0, 0, 1})) || g.permits(netip.IPv6Loopback())
	case "internal", "local":
		// Such a name may well lie in an allowed network, and only dialling will tell.
		return slices.ContainsFunc(g.allow, func(network netip.Prefix) bool { return !network.Addr().IsLoopback() })
	}
	return true
}

func (g *Guard) permits(address netip.Addr) bool {
	address = address.Unmap()
	allowed := slices.ContainsFunc(g.allow, func(network netip.Prefix) bool { return network.Contains(address) })
	// The guardian wants a network and a port too; it tells the family from the address.
	return allowed || g.public.Safe("tcp4", netip.AddrPortFrom(address, 0).String(), nil) == nil
}

var errPrivate = errors.New("points to the private address")

func privateError(host string) error {
	return fmt.Errorf("%w %s, which the operator can allow with SIGNPOST_OUTBOUND_ALLOW", errPrivate, host)
}
