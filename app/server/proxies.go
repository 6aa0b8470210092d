package server

import (
	"net/netip"

	"github.com/gofiber/fiber/v2"
)

// noteUntrustedProxy remembers a peer that seems to be the operator's own proxy: it is on a private
// network, and says whom it forwards for. Every visitor behind it counts as the same one.
func (s *Server) noteUntrustedProxy(c *fiber.Ctx, peer netip.Addr) {
	if (peer.IsPrivate() || peer.IsLoopback()) && s.untrustedProxy.Load() == nil && len(c.Request().Header.Peek(fiber.HeaderXForwardedFor)) > 0 {
		s.untrustedProxy.Store(new(peer))
	}
}

// TakeUntrustedProxy returns such a peer, or nil if none has been seen since the last call.
func (s *Server) TakeUntrustedProxy() *netip.Addr {
	return s.untrustedProxy.Swap(nil)
}
