// Package domains knows the short domains that the server answers for, and the apps that are tied to them.
package domains

import (
	"net/url"
	"regexp"
	"slices"

	"signpost/domain/account"
	"signpost/domain/base/ident"
	"signpost/domain/base/weburl"
)

type domainKind struct{}

// ID identifies a domain. Links hold it instead of a host name, so that the base URL can change.
type ID = ident.ID[domainKind]

// BaseID is the domain of SIGNPOST_BASE_URL, on which every workspace can make links.
const BaseID ID = 1

// Domain is a short domain. It is served once it is verified.
type Domain struct {
	ID       ID     `json:"id"`
	Host     string `json:"host"`
	Origin   string `json:"origin" doc:"What short URLs start with."`
	Base     bool   `json:"base" doc:"The server's own domain, on which every workspace can make links."`
	Verified bool   `json:"verified"`
	Default  bool   `json:"default" doc:"New links go here unless they name another domain."`
	Proof    Proof  `json:"proof,omitzero" doc:"The DNS record that verifies the domain."`
	Settings

	// WorkspaceID owns the domain's settings. For the base domain it is the operator's.
	WorkspaceID account.WorkspaceID `json:"-"`
	// Apps and Main are set only on the domains of a Directory.
	Apps Apps `json:"-"`
	// Main is the domain whose second host this is, and whose keys it serves.
	Main *Domain `json:"-"`

	longLinkPatterns []*regexp.Regexp
}

// Proof is a DNS record that only the domain's owner can publish.
type Proof struct {
	Type  string `json:"type" enum:"TXT"`
	Name  string `json:"name"`
	Value string `json:"value"`
}

// ShortURL returns the address of a key on this domain.
func (d *Domain) ShortURL(key string) string {
	return d.Origin + (&url.URL{Path: "/" + key}).EscapedPath()
}

// Home returns the domain whose keys, settings and apps this one serves.
func (d *Domain) Home() *Domain {
	if d.Main != nil {
		return d.Main
	}
	return d
}

// SecondOrigin is Origin for the second host, or "".
func (d *Domain) SecondOrigin() string {
	if d.SecondHost == "" {
		return ""
	}
	return "https://" + d.SecondHost
}

// OwnDestination returns where a path that names no link leads, or "". A destination is screened
// again, since it may have been saved before its host was blocked, or came to be served here.
func (d *Domain) OwnDestination(path string, screen weburl.Screen) string {
	switch {
	case path == "" && d.RootURL != "" && screen.Check(d.RootURL) == nil:
		return d.RootURL
	case d.NotFoundURL != "" && screen.Check(d.NotFoundURL) == nil:
		return d.NotFoundURL
	}
	return ""
}

// AllowsLongLinksTo reports whether a long link, which anyone can write, may lead to the URL.
func (d *Domain) AllowsLongLinksTo(destination string) bool {
	return slices.ContainsFunc(d.longLinkPatterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(destination) })
}

// locate fills in what follows from the host, which for the base domain is a setting.
func (d *Domain) locate(base *url.URL) {
	d.Origin = "https://" + d.Host
	if d.Base = d.ID == BaseID; d.Base {
		d.Host, d.Origin = hostName(base.Host), base.String()
	}
}
