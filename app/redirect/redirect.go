// Package redirect answers a short link: with a 302 where it can, and with a small page where it must.
package redirect

import (
	"bytes"
	"net/http"

	"github.com/gofiber/fiber/v2"
	"github.com/gofiber/fiber/v2/utils"

	"signpost/app/server"
	"signpost/domain/click"
	"signpost/domain/domains"
	"signpost/domain/route"
)

// Handler answers every path that no other route has taken.
type Handler struct {
	server  *server.Server
	clicks  *click.Service
	domains *domains.Directory
	pages   *pages
}

// Mount adds the catch-all route, so it comes after every other.
func Mount(srv *server.Server, clicks *click.Service, directory *domains.Directory) error {
	pages, err := parsePages()
	if err != nil {
		return err
	}
	h := &Handler{server: srv, clicks: clicks, domains: directory, pages: pages}
	srv.Get("/robots.txt", func(c *fiber.Ctx) error {
		// Links stay open to crawlers, since X reads no preview that robots.txt forbids.
		return c.SendString("User-agent: *\nDisallow: /-/\nDisallow: /api/\n")
	})
	srv.Get("/*", h.follow)
	srv.Post("/*", h.follow)
	return nil
}

func (h *Handler) follow(c *fiber.Ctx) error {
	request := h.read(c)
	answer, err := h.clicks.Follow(c.UserContext(), &request)
	// A browser that remembered the answer would skip the next edit, and the next count.
	c.Response().Header.SetCanonical([]byte(fiber.HeaderCacheControl), []byte("no-store"))
	switch {
	case err != nil:
		return h.showError(c, err)
	case answer.Action == route.Redirect, answer.Action == route.Ended && answer.URL != "":
		c.Response().Header.SetCanonical([]byte(fiber.HeaderLocation), utils.UnsafeBytes(answer.URL))
		c.Status(http.StatusFound)
		return nil
	}
	return h.show(c, &request, &answer)
}

// read borrows the request's bytes instead of copying them, which click.Request allows.
func (h *Handler) read(c *fiber.Ctx) click.Request {
	header, uri := &c.Request().Header, c.Request().URI()
	request := click.Request{
		Domain:    h.domains.Serving(utils.UnsafeString(h.server.Host(c))),
		Path:      utils.UnsafeString(bytes.TrimPrefix(uri.Path(), []byte("/"))),
		Query:     utils.UnsafeString(uri.QueryString()),
		UserAgent: utils.UnsafeString(header.UserAgent()),
		Address:   h.server.Client(c),
		Probe:     header.IsHead(),
		Insists:   header.IsPost(),
	}
	request.AcceptLanguage = utils.UnsafeString(header.Peek(fiber.HeaderAcceptLanguage))
	request.Referrer = utils.UnsafeString(header.Referer())
	request.Country = h.server.Country(c, request.Address)
	for _, name := range [...]string{"Sec-Purpose", "Purpose", "X-Purpose", "X-Moz"} {
		if purpose := header.Peek(name); len(purpose) > 0 {
			purpose = bytes.ToLower(purpose)
			request.Probe = request.Probe || bytes.Contains(purpose, []byte("prefetch")) || bytes.Contains(purpose, []byte("preview"))
		}
	}
	if request.Insists {
		request.Password = string(c.Request().PostArgs().Peek("password"))
	}
	return request
}
