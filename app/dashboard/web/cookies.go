package web

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"
)

// The cookies that the dashboard sets.
const (
	SessionCookie = "signpost_session"
	// SSOCookie holds the secret of a single sign-on that is under way.
	SSOCookie     = "signpost_sso"
	csrfCookie    = "signpost_csrf"
	flashCookie   = "signpost_flash"
	warningCookie = "signpost_warning"
	// wantedCookie holds the page that someone asked for before they were sent to sign in.
	wantedCookie = "signpost_wanted"
	// zoneCookie is set by the page's script.
	zoneCookie = "signpost_zone"
)

// cookieJar names and flags the cookies. On https their prefix stops a sibling subdomain from planting one.
type cookieJar struct {
	secure bool
	prefix string
}

func newCookieJar(origin string) cookieJar {
	if strings.HasPrefix(origin, "https:") {
		return cookieJar{secure: true, prefix: "__Host-"}
	}
	return cookieJar{}
}

// Cookie returns one of the dashboard's cookies, or "".
func (r *Request) Cookie(name string) string {
	value, _ := url.QueryUnescape(r.HTTP.Cookies(r.Dashboard.cookies.prefix + name)) // a mangled cookie counts as none
	return value
}

// SetCookie sets a cookie that scripts cannot read.
func (r *Request) SetCookie(name, value string, lifetime time.Duration) {
	jar := r.Dashboard.cookies
	r.HTTP.Cookie(&fiber.Cookie{
		Name: jar.prefix + name, Value: url.QueryEscape(value), Path: "/", Expires: time.Now().Add(lifetime),
		Secure: jar.secure, HTTPOnly: true, SameSite: fiber.CookieSameSiteLaxMode,
	})
}

// SharePass returns what KeepSharePass has kept for a share.
func (r *Request) SharePass(token string) string {
	return r.Cookie(sharePassCookie(token))
}

// KeepSharePass spares a shared report's reader its password for a week.
func (r *Request) KeepSharePass(token, pass string) {
	r.SetCookie(sharePassCookie(token), pass, 7*24*time.Hour)
}

// sharePassCookie does not name the token, since the cookie goes with every request to the host.
func sharePassCookie(token string) string {
	return fmt.Sprintf("signpost_share%.6x", sha256.Sum256([]byte(token)))
}

// ClearCookie removes a cookie.
func (r *Request) ClearCookie(name string) {
	const longAgo = -365 * 24 * time.Hour
	r.SetCookie(name, "", longAgo)
}

// rememberPage lets an address from a mail or a colleague survive the sign-in. A script's request is no page.
func (r *Request) rememberPage() {
	if r.isNavigation() {
		r.SetCookie(wantedCookie, Address(r.HTTP.Path(), r.Query()), time.Hour)
	}
}

// WantedPage returns the page that was remembered, which is never another site's, or else the list of links.
func (r *Request) WantedPage() string {
	wanted := r.Cookie(wantedCookie)
	r.ClearCookie(wantedCookie)
	if !strings.HasPrefix(wanted, "/-/") {
		return LinksPath
	}
	return wanted
}
