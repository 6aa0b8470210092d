package server

import (
	"net/http"
	"strings"

	"github.com/gofiber/fiber/v2"
	"github.com/gofiber/fiber/v2/middleware/adaptor"
)

// Certificates is what plain HTTP needs to know when the server has HTTPS of its own.
type Certificates interface {
	// Challenges answers a certificate authority.
	Challenges() http.Handler
	// SecureOrigin returns where a host answers over HTTPS, or "" if it does not.
	SecureOrigin(hostHeader string) string
}

// MountHTTPS answers challenges, and sends plain requests for the routes mounted after it to HTTPS.
func (s *Server) MountHTTPS(certificates Certificates) {
	s.Get("/.well-known/acme-challenge/:token", adaptor.HTTPHandler(certificates.Challenges()))
	s.Use(func(c *fiber.Ctx) error {
		if s.isSecure(c) {
			return c.Next()
		}
		origin := certificates.SecureOrigin(string(s.Host(c)))
		if origin == "" {
			return c.Next()
		}
		uri := c.Request().URI()
		target := origin + "/" + strings.TrimPrefix(string(uri.PathOriginal()), "/")
		if query := uri.QueryString(); len(query) > 0 {
			target += "?" + string(query)
		}
		return c.Redirect(target, fiber.StatusPermanentRedirect)
	})
}
