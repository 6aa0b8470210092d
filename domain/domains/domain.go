// Package domains knows the short domains that the server answers for.
package domains

import (
	"net/url"

	"signpost/domain/account"
	"signpost/domain/ident"
)

type domainKind struct{}

// ID identifies a domain. Links hold it instead of a host name, so that the base URL can change.
type ID = ident.ID[domainKind]

// BaseID is the domain of SIGNPOST_BASE_URL, on which every workspace can make links.
const BaseID ID = 1

// Domain is a short domain that is being served.
type Domain struct {
	ID ID
	// WorkspaceID owns the domain's settings. For the base domain it is the operator's.
	WorkspaceID account.WorkspaceID
	Host        string
	// Default is set where the workspace's new links go unless they name another domain.
	Default bool
	// Origin is the scheme and host, with any port, that short URLs start with.
	Origin string
}

// ShortURL returns the address of a key on this domain.
func (d *Domain) ShortURL(key string) string {
	return d.Origin + (&url.URL{Path: "/" + key}).EscapedPath()
}
