package redirect

import (
	"cmp"
	"fmt"
	"html/template"
	"net/http"
	"strings"

	"github.com/gofiber/fiber/v2"

	"signpost/app/server"
	"signpost/domain/base/fault"
	"signpost/domain/click"
	"signpost/domain/click/agent"
	"signpost/domain/click/route"
	"signpost/domain/domains"
	"signpost/domain/domains/appstore"
	"signpost/domain/link/preview"
	"signpost/templates"
)

// contentSecurityPolicy names by hash the style and script that pages carry inline, so that a phone needs one request.
// It ends with the styles, so that a brand's can be added. It has no form-action, which browsers would apply to the
// redirect after the password form too.
var contentSecurityPolicy = "default-src 'none'; base-uri 'none'; frame-ancestors 'none'; img-src https: http: data:; script-src " +
	server.PolicyHash(templates.VisitorScript) + "; style-src " + server.PolicyHash(templates.VisitorStyle)

type view struct {
	Style, BrandStyle template.CSS
	Brand             domains.Brand
	Script            template.JS
	Words             *words

	// Mark names the picture above a notice. Detail is in English, for whoever made the link.
	Mark, Heading, Message, Detail string
	Card                           preview.Card
	ShortURL                       string
	// These are built from URLs that have passed weburl.Clean, which is what makes their schemes safe.
	URL, Button, WayOut template.URL
	// Code is a QR code as a data: URL.
	Code template.URL

	Page    *route.Page
	App     *domains.App
	ToStore bool
	// Guarded is set for a link with a password or a cap.
	Guarded bool
	// Banner is the content of Safari's Smart App Banner.
	Banner string

	Revealed *revealed
	// LeftOut is set for a browser whose clicks are not counted.
	LeftOut bool
}

func (h *Handler) show(c *fiber.Ctx, request *click.Request, answer *click.Answer) error {
	w := h.dictionary.pick(request.AcceptLanguage)
	v := view{Words: w, ShortURL: request.URLOf(answer.Link), URL: template.URL(answer.URL)}
	switch answer.Action {
	case route.HandOff:
		v.handOff(answer)
		return h.render(c, http.StatusOK, "handoff.html", v)
	case route.ShowCode:
		return h.showCode(c, v, answer)
	case route.Preview, route.Withhold, route.Confirm:
		v.Card = answer.Link.Card()
		v.Heading = cmp.Or(v.Card.Title, request.Domain.Host)
		if answer.Action != route.Preview {
			v.URL, v.Guarded = template.URL(request.NextQuery()), true
		}
		if answer.Link.MaxClicks > 0 {
			v.Message = w.CappedHelp
		}
		return h.render(c, http.StatusOK, "preview.html", v)
	case route.CheckDevice:
		v.Heading, v.URL = request.Domain.Host, template.URL(request.NextQuery())
		return h.render(c, http.StatusOK, "device.html", v)
	case route.AskPassword:
		v.Heading, v.URL = w.PasswordTitle, template.URL(request.NextQuery())
		return h.askPassword(c, v, answer.PasswordError)
	case route.NotStarted:
		return h.render(c, http.StatusNotFound, "notice.html", view{Words: w, Mark: "clock", Heading: w.NotStartedTitle, Message: w.NotStartedHelp})
	case route.Paused:
		return h.render(c, http.StatusNotFound, "notice.html", view{Words: w, Mark: "clock", Heading: w.PausedTitle, Message: w.NotStartedHelp})
	case route.Disabled:
		return h.render(c, http.StatusGone, "notice.html", view{Words: w, Mark: "lock", Heading: w.DisabledTitle})
	default:
		return h.render(c, http.StatusGone, "notice.html", view{Words: w, Mark: "clock", Heading: w.EndedTitle, Message: w.EndedHelp})
	}
}

func (v *view) handOff(answer *click.Answer) {
	v.Card, v.Page, v.App, v.Guarded = answer.Link.Card(), answer.Page, answer.App, answer.Link.Guarded()
	v.Button, v.WayOut = template.URL(v.Page.Button), template.URL(v.Page.WayOut)
	v.ToStore = appstore.PlayPackage(answer.URL) != "" || appstore.AppleID(answer.URL) != ""
	v.Heading = cmp.Or(v.Card.Title, v.Words.OpenTitle)
	if v.App == nil {
		return
	}
	v.Heading = cmp.Or(v.Card.Title, fmt.Sprintf(v.Words.OpenNamed, v.App.Name))
	if id := v.App.IOS.AppStoreID; id != "" && v.Page.Platform == agent.IOS {
		// A comma in the visitor's query would start another of the banner's fields.
		v.Banner = "app-id=" + id + ", app-argument=" + strings.ReplaceAll(v.Page.ResumeURL, ",", "%2C")
	}
}

func (h *Handler) askPassword(c *fiber.Ctx, v view, err error) error {
	if err == nil {
		return h.render(c, http.StatusOK, "password.html", v)
	}
	problem := h.server.Explain(c, err)
	switch problem.Fault.Kind {
	case fault.Forbidden:
		v.Message = v.Words.WrongPassword
	case fault.RateLimited:
		v.Message = v.Words.TooManyGuesses
	case fault.Unavailable:
		v.Message = v.Words.UnavailableHelp
	}
	return h.render(c, problem.Status, "password.html", v)
}

func (h *Handler) showError(c *fiber.Ctx, request *click.Request, err error) error {
	w, problem := h.dictionary.pick(request.AcceptLanguage), h.server.Explain(c, err)
	switch problem.Fault.Kind {
	case fault.NotFound:
		return h.render(c, problem.Status, "notice.html", view{Words: w, Heading: w.NotFoundTitle, Message: w.NotFoundHelp})
	case fault.Invalid:
		// Only a long link can be invalid, and Firebase answered those with 400.
		return h.render(c, http.StatusBadRequest, "notice.html", view{Words: w, Heading: w.RefusedTitle, Detail: problem.Fault.Error()})
	default:
		return h.render(c, problem.Status, "notice.html", view{Words: w, Mark: "clock", Heading: w.UnavailableTitle, Message: w.UnavailableHelp})
	}
}

func (h *Handler) render(c *fiber.Ctx, status int, name string, v view) error {
	v.Style, v.Script = template.CSS(templates.VisitorStyle), template.JS(templates.VisitorScript)
	v.Brand = h.domain(c).Home().Brand
	policy := contentSecurityPolicy
	if style := brandStyle(v.Brand); style != "" {
		v.BrandStyle, policy = template.CSS(style), policy+" "+server.PolicyHash(style)
	}
	c.Set(fiber.HeaderContentSecurityPolicy, policy)
	c.Set(fiber.HeaderXContentTypeOptions, "nosniff")
	c.Status(status).Type("html", "utf-8")
	return h.pages.ExecuteTemplate(c, name, v)
}
