package domains

import (
	"context"
	"errors"
	"net/netip"
	"net/url"
	"path"
	"strings"

	"signpost/domain/weburl"
)

var (
	errBlocked = errors.New("leads to a host that this server's operator has blocked")
	errLoop    = errors.New("leads back to this server; use the address where that link ends up")
)

// Blocklist knows the hosts that nothing may lead to.
type Blocklist interface {
	Blocks(cleanedURL string) bool
}

// Heed makes Screen refuse what the blocklist does. Call it before the directory is shared, and Reload when the list changes.
func (d *Directory) Heed(ctx context.Context, blocklist Blocklist) error {
	d.blocklist = blocklist
	return d.Reload(ctx)
}

// Blocks reports whether the operator has blocked the host of a cleaned URL.
func (d *Directory) Blocks(destination string) bool {
	return d.blocklist != nil && d.blocklist.Blocks(destination)
}

// Screen refuses a cleaned URL that no link, domain or webhook may lead to: a blocked host, or this server itself.
func (d *Directory) Screen(destination string) error {
	return d.screen(d.current.Load(), destination)
}

func (d *Directory) screen(served *snapshot, destination string) error {
	switch {
	case d.Blocks(destination):
		return errBlocked
	case d.loops(served, destination):
		return errLoop
	}
	return nil
}

// dropRefused takes out of service the destinations that were saved before their host was blocked, or came to be served here.
func (d *Directory) dropRefused(served *snapshot) {
	for _, domain := range served.byID {
		domain.screen = d.Screen
		for _, destination := range []*string{&domain.RootURL, &domain.NotFoundURL} {
			if d.screen(served, *destination) != nil {
				*destination = ""
			}
		}
	}
}

// loops lets the paths under /-/ pass, such as uploaded images and shared reports, since no link answers there.
func (d *Directory) loops(served *snapshot, destination string) bool {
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
