package redirect

import (
	"github.com/gofiber/fiber/v2"

	"signpost/domain/base/fault"
)

func (h *Handler) appleAssociation(c *fiber.Ctx) error {
	file := h.domain(c).AppleAssociation()
	if len(file.AppLinks.Details) == 0 {
		return fault.New(fault.NotFound, "no iOS app is registered on this domain")
	}
	return c.JSON(file)
}

func (h *Handler) assetLinks(c *fiber.Ctx) error {
	statements := h.domain(c).AssetLinks()
	if len(statements) == 0 {
		return fault.New(fault.NotFound, "no Android app with a fingerprint is registered on this domain")
	}
	return c.JSON(statements)
}
