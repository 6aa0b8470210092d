package redirect

import (
	"net/http"

	"github.com/gofiber/fiber/v2"

	"signpost/domain/base/weburl"
	"signpost/domain/click"
	"signpost/domain/click/route"
)

// revealed is the part of a view that only the page at KEY+ has.
type revealed struct {
	click.LinkInfo
	Place, ReportURL string
}

// reveal answers KEY+ with where the link leads.
func (h *Handler) reveal(c *fiber.Ctx, request *click.Request) error {
	c.Set(fiber.HeaderCacheControl, "no-store")
	info, err := h.Clicks.Reveal(c.UserContext(), request)
	switch {
	case err != nil:
		return h.showError(c, request, err)
	case info.Stop != "":
		return h.show(c, request, &click.Answer{Link: info.Link, Decision: route.Decision{Action: info.Stop}})
	}
	w, shortURL := h.dictionary.pick(request.AcceptLanguage), request.URLOf(info.Link)
	return h.render(c, http.StatusOK, "reveal.html", view{Words: w, Heading: w.RevealTitle, ShortURL: shortURL, Revealed: &revealed{
		LinkInfo: info, Place: click.PlaceOf(info.URL), ReportURL: h.Directory.Base().Origin + "/-/report?url=" + weburl.Escape(shortURL),
	}})
}
