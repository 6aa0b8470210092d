package domains

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/weburl"
)

// Source lists the base domain and every verified one, each with its apps.
type Source interface {
	ServedDomains(ctx context.Context) ([]Domain, error)
}

// Directory holds every served domain in memory, so that a click never waits to learn its domain or its apps.
// The domains that it returns are shared, and must not be changed.
type Directory struct {
	source    Source
	base      *url.URL
	reloading sync.Mutex
	current   atomic.Pointer[snapshot]
}

type snapshot struct {
	base     *Domain
	byID     map[ID]*Domain
	byHost   map[string]*Domain
	defaults map[account.WorkspaceID]*Domain
}

// NewDirectory reads the domains once. Call Reload when they change.
func NewDirectory(ctx context.Context, source Source, base *url.URL) (*Directory, error) {
	directory := &Directory{source: source, base: base}
	return directory, directory.Reload(ctx)
}

// Reload replaces what the directory knows. On an error it keeps what it had.
func (d *Directory) Reload(ctx context.Context) error {
	d.reloading.Lock()
	defer d.reloading.Unlock()
	served, err := d.source.ServedDomains(ctx)
	if err != nil {
		return err
	}
	next := &snapshot{byID: map[ID]*Domain{}, byHost: map[string]*Domain{}, defaults: map[account.WorkspaceID]*Domain{}}
	for _, domain := range served {
		domain.locate(d.base)
		if domain.longLinkPatterns, err = domain.compilePatterns(); err != nil {
			return err
		}
		next.byID[domain.ID], next.byHost[domain.Host] = &domain, &domain
		if domain.Default {
			next.defaults[domain.WorkspaceID] = &domain
		}
	}
	// If the base URL has been moved onto a workspace's domain, the dashboard must still answer there.
	next.base = next.byID[BaseID]
	next.byHost[next.base.Host] = next.base
	for _, domain := range next.byID {
		if second, ok := next.byHost[domain.SecondHost]; ok && !second.Base {
			second.Main = domain
		}
	}
	d.current.Store(next)
	return nil
}

// Base returns the default short domain, where the dashboard lives.
func (d *Directory) Base() *Domain {
	return d.current.Load().base
}

// All returns every served domain, oldest first.
func (d *Directory) All() []*Domain {
	return slices.SortedFunc(maps.Values(d.current.Load().byID), func(a, b *Domain) int { return cmp.Compare(a.ID, b.ID) })
}

// ByID returns the domain of a link.
func (d *Directory) ByID(id ID) *Domain {
	return cmp.Or(d.current.Load().byID[id], d.Base())
}

// Named returns the served domain of a host, which may carry a port.
func (d *Directory) Named(host string) (*Domain, bool) {
	domain, ok := d.current.Load().byHost[hostName(host)]
	return domain, ok
}

// Serving returns the domain that answers for a Host header. Unknown hosts are served as the base domain.
func (d *Directory) Serving(hostHeader string) *Domain {
	if domain, ok := d.Named(hostHeader); ok {
		return domain
	}
	return d.Base()
}

// Place is where on this server a URL leads.
type Place struct {
	// Domain serves the host. Named is false for an unknown host, which falls back to the base domain.
	Domain *Domain
	Named  bool
	// Path is decoded, and has no first slash.
	Path, Query string
}

// Locate reads a short URL as someone typed it. Its error is about that field.
func (d *Directory) Locate(typed string) (Place, error) {
	cleaned, err := weburl.CleanWeb(typed)
	if err != nil {
		return Place{}, err
	}
	address, err := url.Parse(cleaned)
	if err != nil {
		return Place{}, errors.New("is not a short link of this server")
	}
	domain, named := d.Named(address.Host)
	return Place{Domain: cmp.Or(domain, d.Base()), Named: named, Path: strings.TrimPrefix(address.Path, "/"), Query: address.RawQuery}, nil
}

// For returns the named domain if the workspace may make links on it, or its default one for an empty name.
func (d *Directory) For(workspace account.WorkspaceID, name string) (*Domain, error) {
	if name = strings.TrimSpace(name); name == "" {
		return cmp.Or(d.current.Load().defaults[workspace], d.Base()), nil
	}
	host := hostName(name)
	if ascii, err := weburl.ASCIIHost(host); err == nil {
		host = ascii
	}
	domain, ok := d.current.Load().byHost[host]
	switch {
	case !ok || !domain.Base && domain.WorkspaceID != workspace:
		return nil, fault.Field("domain", "is not a verified domain of this workspace")
	case domain.Main != nil:
		return nil, fault.Field("domain", "is the second host of %s, and has no links of its own", domain.Main.Host)
	}
	return domain, nil
}

func hostName(hostPort string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: hostPort}).Hostname()), ".")
}
