package web

import "github.com/gofiber/fiber/v2"

// mountManifest lets a phone install the dashboard, which on Android puts it into the share sheet.
func (d *Dashboard) mountManifest(files assets) {
	manifest := fiber.Map{
		"name": "Signpost", "start_url": LinksPath, "scope": "/", "display": "standalone",
		"icons": []fiber.Map{{"src": files.path("logo.svg"), "sizes": "any", "type": "image/svg+xml"}},
		"share_target": fiber.Map{
			"action": ShortenPath, "method": "GET", "enctype": fiber.MIMEApplicationForm,
			"params": fiber.Map{"title": "title", "text": "text", "url": "url"},
		},
	}
	d.Server.Get("/-/manifest.webmanifest", d.onBaseDomain(func(c *fiber.Ctx) error {
		return c.JSON(manifest, "application/manifest+json")
	}))
}
