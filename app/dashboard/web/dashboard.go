// Package web is what the dashboard's screens share: the session, forms, templates and words.
package web

import (
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"

	"signpost/app"
	"signpost/app/server"
	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/limit"
	"signpost/domain/domains"
)

// Preview images are the one thing that a page loads from elsewhere.
const contentSecurityPolicy = "default-src 'self'; img-src 'self' https: http: data:; object-src 'none'; " +
	"base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

// Dashboard is where each group of screens is mounted.
type Dashboard struct {
	app.Services
	Server  *server.Server
	screens screens
	isHTTPS bool
	origins *http.CrossOriginProtection
	// anonymousForms bounds the writes that strangers can cause, since every submission is recorded.
	anonymousForms *limit.Limiter[netip.Prefix]
}

// New mounts the assets, and returns the place for the screens.
func New(srv *server.Server, services app.Services) (*Dashboard, error) {
	base := services.Directory.Base().Origin
	d := &Dashboard{Services: services, Server: srv, isHTTPS: strings.HasPrefix(base, "https:"), origins: http.NewCrossOriginProtection()}
	d.anonymousForms = limit.New[netip.Prefix]("forms from this client", 300, time.Minute)
	if err := d.origins.AddTrustedOrigin(base); err != nil {
		return nil, err
	}
	files := loadAssets()
	d.screens = d.parseScreens(files)
	srv.IdentifySenders(rootPath, func(c *fiber.Ctx) (account.Actor, error) {
		r := &Request{Context: c.UserContext(), HTTP: c, Dashboard: d}
		return d.Accounts.Authenticate(r, account.Session, r.Cookie(sessionCookie))
	})
	d.mountAssets(files)
	d.mountManifest(files)
	d.Server.Get(rootPath, d.onBaseDomain(redirectToLinks))
	d.Post("/-/workspaces/switch", d.switchWorkspace)
	return d, nil
}

const rootPath = "/-/"

func redirectToLinks(c *fiber.Ctx) error {
	// Fiber also sends /- here, which is a key.
	if c.Path() != rootPath {
		return c.Next()
	}
	return c.Redirect(LinksPath)
}

// Handler answers a request. An error that it returns becomes an error page.
type Handler func(*Request) error

// Get mounts a page for members. Anyone else is sent to sign in.
func (d *Dashboard) Get(path string, handle Handler) {
	d.GetPublic(path, MembersOnly(InShownWorkspace(handle)))
}

// Post mounts the target of a member's form.
func (d *Dashboard) Post(path string, handle Handler) {
	d.PostPublic(path, MembersOnly(handle))
}

// GetPublic mounts a page that needs no session. The actor is zero without one.
func (d *Dashboard) GetPublic(path string, handle Handler) {
	d.Server.Get(path, d.Serve(handle))
}

// PostPublic mounts the target of a form that needs no session.
func (d *Dashboard) PostPublic(path string, handle Handler) {
	d.Server.Post(path, d.Serve(WithForm(readForm, handle)))
}

// Serve runs a handler on the base domain, with the session and the security headers.
func (d *Dashboard) Serve(handle Handler) fiber.Handler {
	return d.onBaseDomain(func(c *fiber.Ctx) error {
		c.Set(fiber.HeaderContentSecurityPolicy, contentSecurityPolicy)
		c.Set(fiber.HeaderCacheControl, "no-store")
		// The paths of tickets and shared reports are secrets.
		c.Set(fiber.HeaderReferrerPolicy, "same-origin")
		r := &Request{Context: c.UserContext(), HTTP: c, Dashboard: d}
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
		if d.Directory.Serving(string(d.Server.Host(c))).ID != domains.BaseID {
			return c.Next()
		}
		c.Set(fiber.HeaderXContentTypeOptions, "nosniff")
		return next(c)
	}
}

var errSignedOut = fault.New(fault.Unauthenticated, "you are signed out; sign in and try again")

// MembersOnly sends anyone else to sign in.
func MembersOnly(next Handler) Handler {
	return func(r *Request) error {
		switch {
		case r.SignedIn():
			return next(r)
		case r.HTTP.Method() == http.MethodPost:
			return errSignedOut
		}
		r.rememberReturnPath()
		return r.Redirect(SignInPath, "")
	}
}
