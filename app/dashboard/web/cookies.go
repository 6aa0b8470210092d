package web

import (
	"net/url"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"
)

// The cookies that the dashboard sets.
const (
	// SSOCookie holds the secret of a single sign-on that is under way.
	SSOCookie     = "signpost_sso"
	sessionCookie = "signpost_session"
	csrfCookie    = "signpost_csrf"
	flashCookie   = "signpost_flash"
	warningCookie = "signpost_warning"
	// wantedCookie holds the page that someone asked for before they were sent to sign in.
	wantedCookie = "signpost_wanted"
	// zoneCookie is set by the page's script.
	zoneCookie = "signpost_zone"
)

// cookieName adds a prefix on https, which stops a sibling subdomain from planting the cookie.
func (d *Dashboard) cookieName(name string) string {
	if d.isHTTPS {
		return "__Host-" + name
	}
	return name
}

// Cookie returns one of the dashboard's cookies, or "".
func (r *Request) Cookie(name string) string {
	value, _ := url.QueryUnescape(r.HTTP.Cookies(r.Dashboard.cookieName(name))) // a mangled cookie counts as none
	return value
}

// SetCookie sets a cookie that scripts cannot read.
func (r *Request) SetCookie(name, value string, lifetime time.Duration) {
	r.HTTP.Cookie(&fiber.Cookie{
		Name: r.Dashboard.cookieName(name), Value: url.QueryEscape(value), Path: "/", Expires: time.Now().Add(lifetime),
		Secure: r.Dashboard.isHTTPS, HTTPOnly: true, SameSite: fiber.CookieSameSiteLaxMode,
	})
}

// takeCookie returns a cookie that serves once, and removes it.
func (r *Request) takeCookie(name string) string {
	value := r.Cookie(name)
	if value != "" {
		r.ClearCookie(name)
	}
	return value
}

// ClearCookie removes a cookie.
func (r *Request) ClearCookie(name string) {
	const longAgo = -365 * 24 * time.Hour
	r.SetCookie(name, "", longAgo)
}

// rememberReturnPath stores the page to return to after signing in. It ignores requests from scripts.
func (r *Request) rememberReturnPath() {
	if r.isNavigation() {
		r.SetCookie(wantedCookie, Address(r.HTTP.Path(), r.Query()), time.Hour)
	}
}

// ReturnPath returns the page that was remembered, which is never another site's, or else the list of links.
func (r *Request) ReturnPath() string {
	wanted := r.takeCookie(wantedCookie)
	if !strings.HasPrefix(wanted, "/-/") {
		return LinksPath
	}
	return wanted
}
