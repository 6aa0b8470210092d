package server

import (
	"context"
	"time"

	"signpost/domain/domains/doctor"

	"github.com/gofiber/fiber/v2"
)

// MountHealth adds /-/health, which answers while the process does, and /-/ready, which also needs the database.
// The first names the installation, by which the doctor tells it from any other server that answers 200.
func (s *Server) MountHealth(ping func(context.Context) error, instance string) {
	s.Get("/-/health", func(c *fiber.Ctx) error {
		c.Set(doctor.InstanceHeader, instance)
		c.Set(fiber.HeaderCacheControl, "no-store")
		return c.SendString("ok\n")
	})
	s.Get("/-/ready", func(c *fiber.Ctx) error {
		ctx, cancel := context.WithTimeout(c.UserContext(), 2*time.Second)
		defer cancel()
		if ping(ctx) != nil {
			return c.Status(fiber.StatusServiceUnavailable).SendString("the database is not available\n")
		}
		return c.SendString("ok\n")
	})
}
