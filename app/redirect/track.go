package redirect

import (
	"github.com/gofiber/fiber/v2"

	"signpost/templates"
)

// trackScript serves the script for shops on every domain, so that a shop can load it from its own.
func trackScript(c *fiber.Ctx) error {
	c.Set(fiber.HeaderCacheControl, "public, max-age=86400")
	c.Set(fiber.HeaderXContentTypeOptions, "nosniff")
	// These let a page check the script's integrity, or load it under Cross-Origin-Embedder-Policy.
	c.Set(fiber.HeaderAccessControlAllowOrigin, "*")
	c.Set(fiber.HeaderCrossOriginResourcePolicy, "cross-origin")
	return c.Type("js", "utf-8").SendString(templates.TrackScript)
}
