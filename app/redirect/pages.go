package redirect

import (
	"crypto/sha256"
	"encoding/base64"
	"html/template"
	"net/http"
	"strings"

	"github.com/gofiber/fiber/v2"

	"signpost/domain/click"
	"signpost/domain/fault"
	"signpost/domain/preview"
	"signpost/domain/route"
	"signpost/domain/weburl"
	"signpost/templates"
)

// pages carry their style and script inline, so that a phone needs one request. The policy names both by hash.
type pages struct {
	templates *template.Template
	style     template.CSS
	script    template.JS
	policy    string
}

func parsePages() (*pages, error) {
	parsed, err := template.ParseFS(templates.Visitor, "visitor/*.html")
	hash := func(source string) string {
		sum := sha256.Sum256([]byte(source))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return &pages{
		templates: parsed, style: template.CSS(templates.VisitorStyle), script: template.JS(templates.VisitorScript),
		// No form-action: browsers apply it to the redirect after the password form too.
		policy: "default-src 'none'; base-uri 'none'; frame-ancestors 'none'; img-src https: http: data:; style-src " +
			hash(templates.VisitorStyle) + "; script-src " + hash(templates.VisitorScript),
	}, err
}

type view struct {
	Style  template.CSS
	Script template.JS

	Heading, Message string
	Card             preview.Card
	ShortURL         string
	// URL and DeepLink have passed weburl.Clean, which is what makes their schemes safe.
	URL, DeepLink template.URL
	TriesApp      bool
}

func (h *Handler) show(c *fiber.Ctx, request *click.Request, answer *click.Answer) error {
	v := view{ShortURL: request.Domain.ShortURL(answer.Link.Key), URL: template.URL(answer.URL)}
	switch answer.Action {
	case route.HandOff:
		v.Card, v.DeepLink, v.TriesApp = answer.Link.Card(), template.URL(answer.DeepLink), !weburl.IsWeb(answer.DeepLink)
		return h.render(c, http.StatusOK, "handoff.html", v)
	case route.Preview, route.Withhold:
		v.Card = answer.Link.Card()
		return h.render(c, http.StatusOK, "preview.html", v)
	case route.CheckDevice:
		v.URL = template.URL(strings.TrimSuffix(request.Again(), "mac"))
		return h.render(c, http.StatusOK, "device.html", v)
	case route.AskPassword:
		status := http.StatusOK
		if answer.Refusal != nil {
			problem := h.server.Explain(c, answer.Refusal)
			status, v.Message = problem.Status, problem.Fault.Message
		}
		return h.render(c, status, "password.html", v)
	case route.NotStarted:
		return h.render(c, http.StatusNotFound, "notice.html", view{Heading: "This link is not active yet", Message: "Try again later."})
	default:
		return h.render(c, http.StatusGone, "notice.html", view{Heading: "This link has ended"})
	}
}

func (h *Handler) showError(c *fiber.Ctx, err error) error {
	v := view{Heading: "This link cannot be opened right now", Message: "Try again in a moment."}
	if fault.Is(err, fault.NotFound) {
		v = view{Heading: "There is no link here", Message: "Check the address for a typing mistake."}
	}
	return h.render(c, h.server.Explain(c, err).Status, "notice.html", v)
}

func (h *Handler) render(c *fiber.Ctx, status int, name string, v view) error {
	v.Style, v.Script = h.pages.style, h.pages.script
	c.Set(fiber.HeaderContentSecurityPolicy, h.pages.policy)
	c.Set(fiber.HeaderXContentTypeOptions, "nosniff")
	c.Status(status).Type("html", "utf-8")
	return h.pages.templates.ExecuteTemplate(c, name, v)
}
