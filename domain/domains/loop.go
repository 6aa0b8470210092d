package domains

import (
	"net/netip"
	"net/url"
	"path"
	"strings"

	"signpost/domain/weburl"
)

// LeadsHere reports whether a cleaned URL is one that this server would answer with a link.
// The paths under /-/, such as uploaded images and shared reports, are not.
func (d *Directory) LeadsHere(destination string) bool {
	served := d.current.Load()
	host := weburl.Canonical(weburl.Host(destination))
	if _, named := served.byHost[host]; !named && !isSameAddress(host, weburl.Canonical(served.base.Host)) {
		return false
	}
	// A browser reads a backslash as a slash, and follows a URL that Go cannot parse.
	parsed, err := url.Parse(strings.ReplaceAll(destination, `\`, "/"))
	if err != nil {
		return true
	}
	port := strings.TrimLeft(parsed.Port(), "0")
	ownPort := port == d.base.Port() || isUsualPort(port) && (isUsualPort(d.base.Port()) || served.isCustom(host))
	return ownPort && !strings.HasPrefix(path.Clean(parsed.Path), "/-/")
}

func (s *snapshot) isCustom(host string) bool {
	domain, ok := s.byHost[host]
	return ok && !domain.Base
}

// isUsualPort takes http and https as one, since a proxy redirects from one to the other.
func isUsualPort(port string) bool {
	return port == "" || port == "80" || port == "443"
}

func isSameAddress(a, b string) bool {
	return a == b || isLoopback(b) && isLoopback(a)
}

func isLoopback(host string) bool {
	if host == "" || host[0] > ':' {
		return host == "localhost"
	}
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback()
}
