// Package redirect answers a short link: with a 302 where it can, and with a small page where it must.
package redirect

import (
	"bytes"
	"html/template"
	"net/http"

	"github.com/gofiber/fiber/v2"
	"github.com/gofiber/fiber/v2/utils"

	"signpost/app"
	"signpost/app/server"
	"signpost/domain/base/weburl"
	"signpost/domain/click"
	"signpost/domain/click/route"
	"signpost/domain/domains"
	"signpost/templates"
)

// Handler answers every path that no other route has taken.
type Handler struct {
	app.Services
	server     *server.Server
	pages      *template.Template
	dictionary dictionary
}

// New returns a handler with no routes yet.
func New(srv *server.Server, services app.Services) *Handler {
	pages := template.Must(template.ParseFS(templates.Visitor, "visitor/*.html"))
	return &Handler{Services: services, server: srv, pages: pages, dictionary: readDictionary()}
}

// MountFixedPaths adds the routes that come before the dashboard's, which has the rest of / on the base host.
func (h *Handler) MountFixedPaths() {
	h.server.Get("/robots.txt", func(c *fiber.Ctx) error {
		// Links stay open to crawlers, since X reads no preview that robots.txt forbids.
		return c.SendString("User-agent: *\nAllow: /-/images/\nDisallow: /-/\nDisallow: /api/\n")
	})
	h.server.Get("/-/track.js", trackScript)
	h.server.Get(domains.AppleAssociationPath, h.appleAssociation)
	h.server.Get(domains.AssetLinksPath, h.assetLinks)
	h.server.Get(click.OwnBrowserPath+":workspace", h.ownBrowser)
	h.server.Post(click.OwnBrowserPath+":workspace", h.ownBrowser)
	h.server.Get("/", func(c *fiber.Ctx) error {
		if click.HasLongLink(utils.UnsafeString(c.Request().URI().QueryString())) {
			return h.follow(c)
		}
		return c.Next()
	})
}

// MountLinks adds the catch-all route, so it comes after every other.
func (h *Handler) MountLinks() {
	h.server.Get("/*", h.follow)
	h.server.Post("/*", h.follow)
}

func (h *Handler) follow(c *fiber.Ctx) error {
	if isPrefetch(c) {
		// A browser would reuse any other answer for the click itself, which would then never be counted.
		c.Set(fiber.HeaderCacheControl, "no-store")
		return c.Status(http.StatusServiceUnavailable).SendString("A short link cannot be prefetched.\n")
	}
	request := h.read(c)
	if h.Clicks.AsksToReveal(c.UserContext(), &request) {
		return h.reveal(c, &request)
	}
	answer, err := h.Clicks.Follow(c.UserContext(), &request)
	// A browser that remembered the answer would skip the next edit, and the next count.
	c.Response().Header.SetCanonical([]byte(fiber.HeaderCacheControl), []byte("no-store"))
	h.server.SetLinkCookies(c, answer.Cookies)
	switch {
	case err != nil:
		return h.showError(c, &request, err)
	case answer.Tester:
		tested := weburl.AddQuery(request.Domain.ShortURL(request.Path), weburl.WithoutNames(request.Query, "d"))
		return sendTo(c, h.Directory.Base().Origin+"/-/tester?url="+weburl.Escape(tested))
	case answer.Action == route.Redirect, answer.Action == route.Ended && answer.URL != "":
		return sendTo(c, answer.URL)
	}
	return h.show(c, &request, &answer)
}

func isPrefetch(c *fiber.Ctx) bool {
	for _, name := range [...]string{"Sec-Purpose", "Purpose", "X-Purpose", "X-Moz"} {
		purpose := bytes.ToLower(c.Request().Header.Peek(name))
		if bytes.Contains(purpose, []byte("prefetch")) || bytes.Contains(purpose, []byte("preview")) {
			return true
		}
	}
	return false
}

func sendTo(c *fiber.Ctx, url string) error {
	c.Response().Header.SetCanonical([]byte(fiber.HeaderLocation), utils.UnsafeBytes(url))
	c.Status(http.StatusFound)
	if c.Request().Header.IsPost() {
		// No client may repeat the form, with its password, at the destination.
		c.Status(http.StatusSeeOther)
	}
	return nil
}

func (h *Handler) domain(c *fiber.Ctx) *domains.Domain {
	return h.Directory.Serving(utils.UnsafeString(h.server.Host(c)))
}

// read borrows the request's bytes instead of copying them, which click.Request allows.
func (h *Handler) read(c *fiber.Ctx) click.Request {
	header, uri := &c.Request().Header, c.Request().URI()
	request := click.Request{
		Domain:    h.domain(c),
		Path:      utils.UnsafeString(bytes.TrimPrefix(uri.Path(), []byte("/"))),
		Query:     utils.UnsafeString(uri.QueryString()),
		UserAgent: utils.UnsafeString(header.UserAgent()),
		Address:   h.server.Client(c),
		Probe:     header.IsHead(),
		Confirmed: header.IsPost(),
		Cookies:   utils.UnsafeString(header.Peek(fiber.HeaderCookie)),
	}
	request.AcceptLanguage = utils.UnsafeString(header.Peek(fiber.HeaderAcceptLanguage))
	request.Referrer = utils.UnsafeString(header.Referer())
	request.Place = h.server.Place(c, request.Address)
	if request.Confirmed {
		request.Password = string(c.Request().PostArgs().Peek("password"))
	}
	return request
}
