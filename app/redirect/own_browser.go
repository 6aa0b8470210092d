package redirect

import (
	"html/template"
	"net/http"

	"github.com/gofiber/fiber/v2"

	"signpost/domain/account"
	"signpost/domain/base/ident"
	"signpost/domain/click"
)

// ownBrowser is the page on which a member leaves their browser's clicks out, or counts them again.
// It is on every short domain, since a cookie belongs to one.
func (h *Handler) ownBrowser(c *fiber.Ctx) error {
	workspace := ident.Parse[account.WorkspaceID](c.Params("workspace"))
	if workspace <= 0 {
		return c.Next()
	}
	c.Set(fiber.HeaderCacheControl, "no-store")
	cookie, path := click.OwnBrowserCookie(workspace), click.OwnBrowserPath+workspace.String()
	if c.Method() == http.MethodPost {
		if c.Get("Sec-Fetch-Site") == "cross-site" {
			return fiber.ErrForbidden
		}
		if c.FormValue("counted") != "" {
			cookie.Value = ""
		}
		h.server.SetLinkCookies(c, []click.Cookie{cookie})
		return sendTo(c, path)
	}
	return h.render(c, http.StatusOK, "own_browser.html", view{
		Words: h.dictionary.pick("en"), Heading: "Your own clicks on " + h.domain(c).Host, URL: template.URL(path),
		LeftOut: c.Cookies(cookie.Name) != "",
	})
}
