package server

import (
	"time"

	"github.com/gofiber/fiber/v2"

	"signpost/domain/click"
)

// SetLinkCookies sets a guarded link's cookies for the whole host, since a key has many spellings.
func (s *Server) SetLinkCookies(c *fiber.Ctx, cookies []click.Cookie) {
	for _, cookie := range cookies {
		c.Cookie(&fiber.Cookie{
			Name: cookie.Name, Value: cookie.Value, Path: "/", MaxAge: int(cookie.Lifetime / time.Second),
			HTTPOnly: true, Secure: s.isSecure(c), SameSite: fiber.CookieSameSiteLaxMode,
		})
	}
}

// isSecure reports whether the visitor's own connection is HTTPS.
func (s *Server) isSecure(c *fiber.Ctx) bool {
	return c.Context().IsTLS() || s.trusts(peer(c)) && c.Get(fiber.HeaderXForwardedProto) == "https"
}
