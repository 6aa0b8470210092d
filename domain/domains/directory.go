package domains

import (
	"context"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"signpost/domain/account"
	"signpost/domain/fault"
	"signpost/domain/weburl"
)

// Source lists the base domain and every verified one.
type Source interface {
	ServedDomains(ctx context.Context) ([]Domain, error)
}

// Directory holds every served domain in memory, so that a click never waits to learn its domain.
type Directory struct {
	source    Source
	base      *url.URL
	reloading sync.Mutex
	current   atomic.Pointer[snapshot]
}

type snapshot struct {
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
		domain.Origin = "https://" + domain.Host
		if domain.ID == BaseID {
			domain.Host, domain.Origin = d.base.Hostname(), d.base.String()
		}
		next.byID[domain.ID], next.byHost[domain.Host] = &domain, &domain
		if domain.Default {
			next.defaults[domain.WorkspaceID] = &domain
		}
	}
	d.current.Store(next)
	return nil
}

// Base returns the default short domain, where the dashboard lives.
func (d *Directory) Base() *Domain {
	return d.current.Load().byID[BaseID]
}

// ByID returns the domain of a link.
func (d *Directory) ByID(id ID) *Domain {
	if domain, ok := d.current.Load().byID[id]; ok {
		return domain
	}
	return d.Base()
}

// Serving returns the domain that answers for a Host header. Unknown hosts are served as the base domain.
func (d *Directory) Serving(hostHeader string) *Domain {
	if domain, ok := d.current.Load().byHost[hostName(hostHeader)]; ok {
		return domain
	}
	return d.Base()
}

// For returns the named domain if the workspace may make links on it, or its default one for an empty name.
func (d *Directory) For(workspace account.WorkspaceID, name string) (*Domain, error) {
	known := d.current.Load()
	if name = strings.TrimSpace(name); name == "" {
		if domain, ok := known.defaults[workspace]; ok {
			return domain, nil
		}
		return d.Base(), nil
	}
	host := hostName(name)
	if ascii, err := weburl.ASCIIHost(host); err == nil {
		host = ascii
	}
	domain, ok := known.byHost[host]
	if !ok || domain.ID != BaseID && domain.WorkspaceID != workspace {
		return nil, fault.Field("domain", "is not a verified domain of this workspace")
	}
	return domain, nil
}

func hostName(hostPort string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: hostPort}).Hostname()), ".")
}
