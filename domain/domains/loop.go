package domains

import (
	"cmp"
	"net"
	"net/url"
	"path"
	"strings"

	"signpost/domain/base/plaintext"
	"signpost/domain/base/weburl"
)

// LeadsHere reports whether a cleaned URL has a place on this server.
func (d *Directory) LeadsHere(destination string) bool {
	_, here := d.PlaceOf(destination)
	return here
}

// PlaceOf returns where a browser that follows a cleaned URL arrives, if this server would look for a link there.
// It would not under /-/, where uploaded images and shared reports are.
func (d *Directory) PlaceOf(destination string) (Place, bool) {
	served := d.current.Load()
	host := weburl.Canonical(weburl.Host(destination))
	domain, named := served.byHost[host]
	if !named && !isSameAddress(host, weburl.Canonical(served.base.Host)) {
		return Place{}, false
	}
	place := Place{Domain: cmp.Or(domain, served.base), Named: named}
	// A browser reads a backslash as a slash, and follows a URL that Go cannot parse.
	parsed, err := url.Parse(strings.ReplaceAll(destination, `\`, "/"))
	if err != nil {
		return place, true
	}
	place.Path, place.Query = plaintext.Storable(strings.TrimPrefix(path.Clean("/"+parsed.Path), "/")), parsed.RawQuery
	port := strings.TrimLeft(parsed.Port(), "0")
	ownPort := port == d.base.Port() || isUsualPort(port) && (isUsualPort(d.base.Port()) || named && !domain.Base)
	return place, ownPort && !strings.HasPrefix(place.Path, "-/")
}

// isUsualPort takes http and https as one, since a proxy redirects from one to the other.
func isUsualPort(port string) bool {
	return port == "" || port == "80" || port == "443"
}

func isSameAddress(a, b string) bool {
	return a == b || isLoopback(b) && isLoopback(a)
}

func isLoopback(host string) bool {
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}
