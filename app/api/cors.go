package api

import (
	"net/http"
	"slices"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gofiber/fiber/v2"
)

// allowAnyOrigin lets web pages call a POST operation. No cookie counts on the API, so a page gains nothing by it that
// its server could not do.
func (a *API) allowAnyOrigin(described *huma.Operation) {
	a.server.Options(described.Path, func(c *fiber.Ctx) error {
		c.Set(fiber.HeaderAccessControlAllowOrigin, "*")
		c.Set(fiber.HeaderAccessControlAllowMethods, http.MethodPost)
		c.Set(fiber.HeaderAccessControlAllowHeaders, "Authorization, Content-Type, "+idempotencyHeader)
		c.Set(fiber.HeaderAccessControlMaxAge, "86400")
		return c.SendStatus(http.StatusNoContent)
	})
	// First, so that a page can read an error too.
	described.Middlewares = slices.Insert(described.Middlewares, 0, func(ctx huma.Context, next func(huma.Context)) {
		ctx.SetHeader(fiber.HeaderAccessControlAllowOrigin, "*")
		next(ctx)
	})
}
