package domains

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/limit"
	"signpost/domain/base/weburl"
)

// MaxDomains bounds the domains of one workspace.
const MaxDomains = 200

var (
	errNoHostName = errors.New("is not a host name like go.shop.example")
	errBase       = fault.New(fault.Forbidden, "the base domain belongs to the operator's workspace")
)

// Store keeps domains and apps.
type Store interface {
	// Domains returns the base domain and the workspace's own, verified or not, oldest first.
	Domains(ctx context.Context, workspace account.WorkspaceID) ([]Domain, error)
	Apps(ctx context.Context, workspace account.WorkspaceID) ([]App, error)
	// WriteDomains runs write in a transaction that every Directory hears of. Only one runs at a time,
	// and none beside a write of links, so what it has read still holds when it writes.
	WriteDomains(ctx context.Context, write func(Tx) error) error
}

// Tx is the store within WriteDomains.
type Tx interface {
	Domains(workspace account.WorkspaceID) ([]Domain, error)
	// IsServed reports whether any workspace has verified the host.
	IsServed(host string) (bool, error)
	// HasLinks is for any domain but the base.
	HasLinks(id ID) (bool, error)
	// SaveDomain gives a new domain its id.
	SaveDomain(domain *Domain) error
	ClearDefault(workspace account.WorkspaceID) error
	DeleteDomain(id ID) error

	Apps(workspace account.WorkspaceID) ([]App, error)
	// SaveApp gives a new app its id.
	SaveApp(app *App) error
	DeleteApp(workspace account.WorkspaceID, id AppID) error
}

// Service holds the use cases of domains and apps.
type Service struct {
	store     Store
	directory *Directory
	resolver  Resolver
	screen    weburl.Screen
	audit     *account.AuditLog
	lookUps   *limit.Limiter[account.WorkspaceID]
}

// NewService returns the use cases of domains and apps.
func NewService(store Store, directory *Directory, resolver Resolver, screen weburl.Screen, audit *account.AuditLog) *Service {
	return &Service{
		store: store, directory: directory, resolver: resolver, screen: screen, audit: audit,
		lookUps: limit.New[account.WorkspaceID]("attempts to verify a domain", 60, time.Minute),
	}
}

// List returns the base domain, and then the workspace's own.
func (s *Service) List(ctx context.Context, actor account.Actor) ([]Domain, error) {
	if err := actor.May(account.Read); err != nil {
		return nil, err
	}
	all, err := s.store.Domains(ctx, actor.WorkspaceID)
	return s.present(actor, all), err
}

// Get returns one of the domains that List does.
func (s *Service) Get(ctx context.Context, actor account.Actor, id ID) (Domain, error) {
	if err := actor.May(account.Read); err != nil {
		return Domain{}, err
	}
	return s.get(ctx, actor, id)
}

func (s *Service) get(ctx context.Context, actor account.Actor, id ID) (Domain, error) {
	all, err := s.store.Domains(ctx, actor.WorkspaceID)
	if err != nil {
		return Domain{}, err
	}
	return pick(s.present(actor, all), id)
}

// Add claims a host. A claim does nothing until it is verified, so any number of workspaces may hold one.
// A host that the workspace has claimed before is returned as it is.
func (s *Service) Add(ctx context.Context, actor account.Actor, typedHost string) (added Domain, isNew bool, err error) {
	if err := actor.May(account.Manage); err != nil {
		return Domain{}, false, err
	}
	host, err := cleanHost(typedHost)
	if err != nil {
		return Domain{}, false, fault.At("host", err)
	}
	if host == s.directory.Base().Host {
		return Domain{}, false, fault.FieldConflict("host", "is the base domain, which every workspace has")
	}
	added = Domain{WorkspaceID: actor.WorkspaceID, Host: host, Proof: Proof{Value: "signpost-verify=" + rand.Text()}}
	err = s.write(ctx, actor, func(tx Tx, all []Domain) error {
		if at := slices.IndexFunc(all, func(d Domain) bool { return d.Host == host }); at >= 0 {
			added = all[at]
			return nil
		}
		if len(all) > MaxDomains {
			return fault.Field("host", "would be more than the %d domains that a workspace can have", MaxDomains)
		}
		isNew = true
		return tx.SaveDomain(&added)
	})
	if err != nil {
		return Domain{}, false, err
	}
	if isNew {
		s.audit.Record(ctx, actor, account.DomainAdded, "%s", host)
	}
	added, err = s.get(ctx, actor, added.ID)
	return added, isNew, err
}

// Remove ends a claim. It refuses a domain that still has links, since they may be printed somewhere.
func (s *Service) Remove(ctx context.Context, actor account.Actor, id ID) error {
	if err := actor.May(account.Manage); err != nil {
		return err
	}
	if id == BaseID {
		return fault.New(fault.Conflict, "the base domain is set by SIGNPOST_BASE_URL, and cannot be removed")
	}
	var removed Domain
	err := s.write(ctx, actor, func(tx Tx, all []Domain) (err error) {
		if removed, err = pick(all, id); err != nil {
			return err
		}
		if main := mainOf(all, removed.Host); main != nil {
			return fault.New(fault.Conflict, "%s is the second host of %s; clear that setting first", removed.Host, main.Host)
		}
		hasLinks, err := tx.HasLinks(id)
		if err != nil {
			return err
		}
		if hasLinks {
			return fault.New(fault.Conflict, "%s still has links, which would stop working; delete them first, archived ones too", removed.Host)
		}
		return tx.DeleteDomain(id)
	})
	if err == nil {
		s.audit.Record(ctx, actor, account.DomainRemoved, "%s", removed.Host)
	}
	return err
}

// write hands work the domains as they are within the transaction.
func (s *Service) write(ctx context.Context, actor account.Actor, work func(tx Tx, all []Domain) error) error {
	return s.store.WriteDomains(ctx, func(tx Tx) error {
		all, err := tx.Domains(actor.WorkspaceID)
		if err != nil {
			return err
		}
		return work(tx, s.present(actor, all))
	})
}

// present shows the domains as the actor's workspace sees them.
func (s *Service) present(actor account.Actor, all []Domain) []Domain {
	hasDefault := slices.ContainsFunc(all, func(d Domain) bool { return d.Default && d.ID != BaseID })
	for i := range all {
		domain := &all[i]
		domain.locate(s.directory.base)
		if domain.Base {
			domain.Default = !hasDefault
		} else {
			domain.Proof.Type, domain.Proof.Name = "TXT", "_signpost."+domain.Host
		}
		if domain.WorkspaceID != actor.WorkspaceID {
			domain.Settings = Settings{}
		}
	}
	return all
}

func pick(all []Domain, id ID) (Domain, error) {
	at := slices.IndexFunc(all, func(d Domain) bool { return d.ID == id })
	if at < 0 {
		return Domain{}, fault.Missing("domain")
	}
	return all[at], nil
}

// mainOf returns the domain whose second host this is, or nil.
func mainOf(all []Domain, host string) *Domain {
	if at := slices.IndexFunc(all, func(d Domain) bool { return d.SecondHost == host }); at >= 0 {
		return &all[at]
	}
	return nil
}
