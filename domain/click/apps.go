package click

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"signpost/domain/analytics/visit"
	"signpost/domain/base/fault"
	"signpost/domain/click/agent"
	"signpost/domain/click/route"
	"signpost/domain/domains"
	"signpost/domain/link"
	"signpost/domain/link/key"
)

// Installs finds the link of an install token.
type Installs interface {
	LinkByID(ctx context.Context, id link.ID) (link.Link, error)
}

// Apps holds the use cases that an app on a phone calls. They are public, as a short link is.
type Apps struct {
	clicks   *Service
	domains  *domains.Directory
	installs Installs
}

// NewApps returns the use cases of apps.
func NewApps(clicks *Service, directory *domains.Directory, installs Installs) *Apps {
	return &Apps{clicks: clicks, domains: directory, installs: installs}
}

// WebApp is the platform of an app that runs in a browser.
const WebApp agent.Platform = "web"

// Opening is what a link means to its app.
type Opening struct {
	ShortURL   string            `json:"shortUrl"`
	DeepLink   string            `json:"deepLink" doc:"What to show: the platform's deep link, or else the same as url."`
	URL        string            `json:"url" doc:"Where the link leads on the web."`
	Data       link.Data         `json:"data"`
	UTM        link.UTM          `json:"utm"`
	MinVersion string            `json:"minVersion,omitempty" doc:"The oldest version of the app that understands the link."`
	Params     key.Values        `json:"params" doc:"The values of the link's pattern."`
	Query      map[string]string `json:"query" doc:"The short link's own query. Of a repeated name, the first value."`
	SharedBy   string            `json:"sharedBy,omitempty" doc:"The user who shared the link."`
	ClickID    string            `json:"clickId,omitempty" doc:"For POST /conversions, if the link tracks them."`
	Cookies    []Cookie          `json:"-"`
}

// Resolve tells an app what the link that opened it means, and counts the open. Like a click, it needs
// the link's password and spends its cap, unless the URL holds a hand-off page's pass.
func (a *Apps) Resolve(ctx context.Context, request Request, shortURL, password string) (Opening, error) {
	if err := cmp.Or(request.locate(a.domains, shortURL), a.markAsApp(&request)); err != nil {
		return Opening{}, err
	}
	request.Password = password
	found, err := find(ctx, a.clicks.Links, a.clicks.Screen, &request)
	if err != nil {
		return Opening{}, err
	}
	answer, err := a.clicks.follow(ctx, &request, found)
	if err != nil {
		return Opening{}, err
	}
	return openingOf(&request, &answer)
}

// Install redeems the token in a Play referrer or a copied link, once, and counts the install.
// The click that issued the token has given the password and spent the cap.
func (a *Apps) Install(ctx context.Context, request Request, carrier string) (Opening, error) {
	now := time.Now()
	token, genuine := a.clicks.signer.readInstall(tokenIn(carrier), now)
	if !genuine {
		return Opening{}, fault.New(fault.NotFound, "this holds no install token, or one that has expired")
	}
	if token.link == 0 {
		// A long link is stored nowhere, so the copied address itself says what it means.
		return a.Resolve(ctx, request, carrier, "")
	}
	found, err := a.linkOf(ctx, token)
	if err != nil {
		return Opening{}, err
	}
	request.Domain, request.Query = a.domains.ByID(found.DomainID), token.query
	if err := a.markAsApp(&request); err != nil {
		return Opening{}, err
	}
	c := a.clicks.begin(&request, found)
	c.visitor.Unlocked, c.visitor.ClickID, c.visitor.Variant = true, token.clickID, token.variant
	answer := Answer{Link: found, ClickID: token.clickID, Decision: route.Decide(found, &c.visitor, now)}
	opened, err := openingOf(&request, &answer)
	if err != nil {
		return Opening{}, err
	}
	first, err := a.clicks.Redemptions.Redeem(ctx, found.WorkspaceID, token.nonce, token.expiresAt)
	if err != nil {
		return Opening{}, err
	}
	if !first {
		return Opening{}, fault.New(fault.Gone, "this install token has been redeemed")
	}
	a.clicks.record(visit.Install, &c, &answer.Decision)
	return opened, nil
}

// linkOf finds the link again as a click does, which is what applies the blocklist.
func (a *Apps) linkOf(ctx context.Context, token installToken) (*link.Link, error) {
	stored, err := a.installs.LinkByID(ctx, token.link)
	if err != nil {
		return nil, err
	}
	found, err := a.clicks.Links.Find(ctx, stored.DomainID, stored.Key)
	if err == nil && !a.clicks.signer.unlocks(token, found) {
		return nil, fault.New(fault.Gone, "the link's password has changed since this install token was issued")
	}
	if err == nil && len(token.params) > 0 {
		found = found.FilledWith(found.Pattern().Path(token.params), token.params)
	}
	return found, err
}

// markAsApp takes the platform from the User-Agent header, where the app has named none.
func (a *Apps) markAsApp(request *Request) error {
	request.App, request.Confirmed = cmp.Or(request.App, a.clicks.Agents.Classify(request.UserAgent).Platform), true
	if !slices.Contains([]agent.Platform{agent.IOS, agent.Android, WebApp}, request.App) {
		return fault.Field("platform", "must be ios, android or web")
	}
	return nil
}

// tokenIn finds the install token in a referrer or a link. Any other text is taken for the token itself.
func tokenIn(carrier string) string {
	if _, after, found := strings.Cut(carrier, route.InstallMarker+"="); found {
		carrier = after
	}
	carrier = strings.TrimSpace(carrier)
	if end := strings.IndexAny(carrier, "&# \n"); end >= 0 {
		return carrier[:end]
	}
	return carrier
}

func openingOf(request *Request, answer *Answer) (Opening, error) {
	switch answer.Action {
	case route.Open:
	case route.AskPassword:
		return Opening{}, answer.PasswordError
	case route.NotStarted, route.Paused:
		return Opening{}, fault.New(fault.NotFound, "%s", answer.Reason)
	default:
		return Opening{}, fault.New(fault.Gone, "%s", answer.Reason)
	}
	l := answer.Link
	_, query := readMarkers(request.Query)
	opened := Opening{
		ShortURL: request.URLOf(l), DeepLink: answer.DeepLink, URL: answer.URL, UTM: answer.UTM(l), SharedBy: l.SharedBy,
		Data: link.Data{}, Params: key.Values{}, Query: firstValues(query), ClickID: answer.ClickID, Cookies: answer.Cookies,
	}
	maps.Copy(opened.Data, l.Data)
	maps.Copy(opened.Params, l.Params)
	switch request.App {
	case agent.IOS:
		opened.MinVersion = l.IOS.MinVersion
	case agent.Android:
		opened.MinVersion = l.Android.MinVersion
	}
	return opened, nil
}
