package api

import (
	"github.com/gofiber/fiber/v2"

	"signpost/domain/click"
	"signpost/domain/click/agent"
)

type resolveRequest struct {
	URL      string         `json:"url" doc:"The link that opened the app, with its query."`
	Platform agent.Platform `json:"platform,omitempty" enum:"ios,android,web" doc:"Required unless the User-Agent header is a phone browser's."`
	Password string         `json:"password,omitempty" writeOnly:"true"`
}

type installRequest struct {
	Token    string         `json:"token" doc:"Google Play's whole install referrer, the link from the clipboard, or the token in either."`
	Platform agent.Platform `json:"platform,omitempty" enum:"ios,android,web" doc:"Required unless the User-Agent header is a phone browser's."`
}

// mountOpens adds the operations that an app calls, on a phone or in a browser.
func (a *API) mountOpens() {
	register(a, operation{
		id: "resolve-link", route: "POST /resolve", tag: "Apps", summary: "Resolve link", anonymous: true, anyOrigin: true,
		description: "Tells an app what a link means, and counts an open. Answers 401 or 403 for the password, and 410 for a link that has ended.",
	}, func(call caller, input *body[resolveRequest]) (*body[click.Opening], error) {
		opening, err := a.Apps.Resolve(call, a.app(call, input.Body.Platform), input.Body.URL, input.Body.Password)
		a.server.SetLinkCookies(call.request, opening.Cookies)
		return answer(opening, err)
	})
	register(a, operation{
		id: "redeem-install", route: "POST /installs", tag: "Apps", summary: "Redeem install", anonymous: true, anyOrigin: true,
		description: "Tells an app which link it was installed from, and counts an install. Answers 404 if there is no token, and 410 the second time.",
	}, func(call caller, input *body[installRequest]) (*body[click.Opening], error) {
		return answer(a.Apps.Install(call, a.app(call, input.Body.Platform), input.Body.Token))
	})
	register(a, operation{
		id: "create-share-link", route: "POST /share-links", tag: "Apps", summary: "Create share link", anyOrigin: true,
		description: "Like creating a link, but it answers any origin, and takes only a token with allowedHosts.",
	}, withBody(a.Links.CreateForApp))
}

func (a *API) app(call caller, platform agent.Platform) click.Request {
	address := a.server.Client(call.request)
	return click.Request{
		App: platform, Address: address, Place: a.server.Place(call.request, address),
		Cookies:   call.request.Get(fiber.HeaderCookie),
		UserAgent: call.request.Get(fiber.HeaderUserAgent), AcceptLanguage: call.request.Get(fiber.HeaderAcceptLanguage),
	}
}
