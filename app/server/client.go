package server

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"
)

// Client returns the visitor's address. Behind trusted proxies that is the last address in X-Forwarded-For
// that is not one of them: whatever stands before it, the visitor may have made up.
func (s *Server) Client(c *fiber.Ctx) netip.Addr {
	client := peer(c)
	if !s.trusts(client) {
		s.noteUntrustedProxy(c, client)
		return client
	}
	for _, header := range slices.Backward(c.Request().Header.PeekAll(fiber.HeaderXForwardedFor)) {
		for _, hop := range slices.Backward(strings.Split(string(header), ",")) {
			address, ok := parseHop(strings.TrimSpace(hop))
			if !ok {
				return client
			}
			if client = address; !s.trusts(client) {
				return client
			}
		}
	}
	return client
}

// Host returns the host that the visitor asked for. It may be part of the server's buffer.
func (s *Server) Host(c *fiber.Ctx) []byte {
	if s.trusts(peer(c)) {
		if forwarded := c.Request().Header.Peek(fiber.HeaderXForwardedHost); len(forwarded) > 0 {
			return forwarded
		}
	}
	return c.Request().URI().Host()
}

func (s *Server) trusts(address netip.Addr) bool {
	return slices.ContainsFunc(s.options.TrustedProxies, func(proxies netip.Prefix) bool { return proxies.Contains(address) })
}

func peer(c *fiber.Ctx) netip.Addr {
	address, _ := netip.AddrFromSlice(c.Context().RemoteIP())
	return address.Unmap()
}

// parseHop also takes the port that some load balancers add.
func parseHop(hop string) (netip.Addr, bool) {
	if address, err := netip.ParseAddr(hop); err == nil {
		return address.Unmap().WithZone(""), true
	}
	withPort, err := netip.ParseAddrPort(hop)
	return withPort.Addr().Unmap().WithZone(""), err == nil
}
