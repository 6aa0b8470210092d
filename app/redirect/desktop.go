package redirect

import (
	"cmp"
	"encoding/base64"
	"html/template"
	"net/http"

	"github.com/gofiber/fiber/v2"

	"signpost/domain/click"
)

// showCode is the page that takes a desktop visitor to their phone. The code is inline, so the page is one request.
func (h *Handler) showCode(c *fiber.Ctx, v view, answer *click.Answer) error {
	code, err := h.Codes.ForURL(c.UserContext(), answer.PhoneURL)
	if err != nil {
		// Where no code can be drawn, the visitor still gets to the destination.
		return sendTo(c, answer.URL)
	}
	v.Card = answer.Link.Card()
	v.Heading = cmp.Or(v.Card.Title, v.Words.ScanTitle)
	v.Code = template.URL("data:" + code.MediaType + ";base64," + base64.StdEncoding.EncodeToString(code.Content))
	return h.render(c, http.StatusOK, "desktop.html", v)
}
