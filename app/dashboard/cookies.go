package dashboard

import (
	"net/url"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"
)

const (
	sessionCookie = "signpost_session"
	csrfCookie    = "signpost_csrf"
	flashCookie   = "signpost_flash"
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

func (r *request) cookie(name string) string {
	value, _ := url.QueryUnescape(r.http.Cookies(r.dashboard.cookies.prefix + name)) // a mangled cookie counts as none
	return value
}

func (r *request) setCookie(name, value string, lifetime time.Duration) {
	jar := r.dashboard.cookies
	r.http.Cookie(&fiber.Cookie{
		Name: jar.prefix + name, Value: url.QueryEscape(value), Path: "/", Expires: time.Now().Add(lifetime),
		Secure: jar.secure, HTTPOnly: true, SameSite: fiber.CookieSameSiteLaxMode,
	})
}

func (r *request) clearCookie(name string) {
	const longAgo = -365 * 24 * time.Hour
	r.setCookie(name, "", longAgo)
}
