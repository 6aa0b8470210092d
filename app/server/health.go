package server

import (
	"context"
	"time"

	"github.com/gofiber/fiber/v2"
)

// MountHealth adds /-/health, which answers while the process does, and /-/ready, which also needs the database.
func (s *Server) MountHealth(ping func(context.Context) error) {
	s.Get("/-/health", func(c *fiber.Ctx) error {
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
