// Package dashboard serves the pages for people: the form at /, and everything under /-/.
// Its screens call the same use cases as the API, which check every permission. A screen asks only to know what to offer.
package dashboard

import (
	"net/http"
	"net/netip"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gofiber/fiber/v2"

	"signpost/app/server"
	"signpost/domain/abuse"
	"signpost/domain/account"
	"signpost/domain/account/submission"
	"signpost/domain/account/team"
	"signpost/domain/analytics/share"
	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
	"signpost/domain/base/fault"
	"signpost/domain/base/limit"
	"signpost/domain/click"
	"signpost/domain/domains"
	"signpost/domain/domains/doctor"
	"signpost/domain/link"
	"signpost/domain/link/qr"
	"signpost/domain/transfer"
	"signpost/domain/upload"
	"signpost/domain/webhook"
)

// Preview images are the one thing that a page loads from elsewhere.
const contentSecurityPolicy = "default-src 'self'; img-src 'self' https: http: data:; object-src 'none'; " +
	"base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

// Parts are the use cases behind the screens.
type Parts struct {
	Directory *domains.Directory
	Accounts  *account.Service
	Teams     *team.Service
	Domains   *domains.Service
	Links     *link.Service
	Tester    *click.Tester
	Codes     *qr.Service
	Uploads   *upload.Service
	Webhooks  *webhook.Service
	Visits    *visit.Service
	Stats     *stats.Service
	Shares    *share.Service
	Doctor    *doctor.Service
	Transfers *transfer.Service
	Abuse     *abuse.Service
	OpenAPI   *huma.OpenAPI

	Submissions *submission.Service
}

// Dashboard is where each group of screens is mounted.
type Dashboard struct {
	Parts
	server  *server.Server
	screens screens
	cookies cookieJar
	origins *http.CrossOriginProtection
	// anonymousForms bounds the writes that strangers can cause, since every submission is recorded.
	anonymousForms *limit.Limiter[netip.Prefix]
}

// Mount adds the assets and every screen.
func Mount(srv *server.Server, parts Parts) error {
	base := parts.Directory.Base().Origin
	d := &Dashboard{Parts: parts, server: srv, cookies: newCookieJar(base), origins: http.NewCrossOriginProtection()}
	d.anonymousForms = limit.New[netip.Prefix]("forms from this client", 300, time.Minute)
	if err := d.origins.AddTrustedOrigin(base); err != nil {
		return err
	}
	files, err := loadAssets()
	if err != nil {
		return err
	}
	if d.screens, err = d.parseScreens(files); err != nil {
		return err
	}
	d.mountAssets(files)
	d.server.Get(rootPath, d.onBaseDomain(leadToLinks))
	d.mountSignIn()
	d.mountNewLink()
	// The editor comes after these, since its path would take their names for ids.
	d.mountLinks()
	d.mountDrafts()
	d.mountImages()
	d.mountEditor()
	d.mountHistory()
	d.mountAnalytics()
	d.mountShares()
	d.get("/-/tester", d.showTester)
	d.post("/-/workspaces/switch", d.switchWorkspace)
	d.mountSettings()
	d.mountAbuse()
	return nil
}

const rootPath = "/-/"

func leadToLinks(c *fiber.Ctx) error {
	// Fiber also sends /- here, which is a key.
	if c.Path() != rootPath {
		return c.Next()
	}
	return c.Redirect(linksPath)
}

// handler answers a request. An error that it returns becomes an error page.
type handler func(*request) error

// get mounts a page for members. Anyone else is sent to sign in.
func (d *Dashboard) get(path string, handle handler) {
	d.getPublic(path, membersOnly(inShownWorkspace(handle)))
}

// post mounts the target of a member's form.
func (d *Dashboard) post(path string, handle handler) {
	d.postPublic(path, membersOnly(handle))
}

// getPublic mounts a page that needs no session. The actor is zero without one.
func (d *Dashboard) getPublic(path string, handle handler) {
	d.server.Get(path, d.serve(handle))
}

// postPublic mounts the target of a form that needs no session.
func (d *Dashboard) postPublic(path string, handle handler) {
	d.server.Post(path, d.serve(fromOwnForm(handle)))
}

func (d *Dashboard) serve(handle handler) fiber.Handler {
	return d.onBaseDomain(func(c *fiber.Ctx) error {
		c.Set(fiber.HeaderContentSecurityPolicy, contentSecurityPolicy)
		c.Set(fiber.HeaderCacheControl, "no-store")
		// The paths of tickets and shared reports are secrets.
		c.Set(fiber.HeaderReferrerPolicy, "same-origin")
		r := &request{Context: c.UserContext(), http: c, dashboard: d}
		err := r.identify()
		if err == nil {
			err = handle(r)
		}
		if err != nil {
			return r.showError(err)
		}
		return nil
	})
}

// onBaseDomain leaves other domains to their links, so that no cookie is ever set or read on a customer's host.
func (d *Dashboard) onBaseDomain(next fiber.Handler) fiber.Handler {
	return func(c *fiber.Ctx) error {
		if d.Directory.Serving(string(d.server.Host(c))).ID != domains.BaseID {
			return c.Next()
		}
		c.Set(fiber.HeaderXContentTypeOptions, "nosniff")
		return next(c)
	}
}

var errSignedOut = fault.New(fault.Unauthenticated, "you are signed out; sign in and try again")

func membersOnly(next handler) handler {
	return func(r *request) error {
		switch {
		case r.signedIn():
			return next(r)
		case r.http.Method() == http.MethodPost:
			return errSignedOut
		}
		r.rememberPage()
		return r.redirect(signInPath, "")
	}
}
