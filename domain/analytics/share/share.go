// Package share lets anyone who holds a secret address read one subject's stats, and nothing else.
package share

import (
	"cmp"
	"context"
	"crypto/rand"
	"time"

	"signpost/domain/account"
	"signpost/domain/analytics/stats"
	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
	"signpost/domain/base/password"
	"signpost/domain/link"
)

// Path is where a share's token goes in its address.
const Path = "/-/shared/"

type shareKind struct{}

// ID identifies a share.
type ID = ident.ID[shareKind]

// Share is a read-only report that needs no account. A subject has at most one.
type Share struct {
	ID ID `json:"id"`
	Subject
	stats.Period
	Disclosure
	HasPassword bool      `json:"hasPassword"`
	ExpiresAt   time.Time `json:"expiresAt,omitzero"`
	URL         string    `json:"url" doc:"Whoever has this address, and the password if there is one, can read the report."`
	CreatedAt   time.Time `json:"createdAt"`

	WorkspaceID  account.WorkspaceID `json:"-"`
	CreatorID    account.UserID      `json:"-"`
	Token        string              `json:"-"`
	PasswordHash string              `json:"-"`
}

// Disclosure is what a share shows only if its sharer says so.
type Disclosure struct {
	ShowsRevenue   bool `json:"showsRevenue"`
	ShowsInternals bool `json:"showsInternals"`
}

// Expired reports whether the share has ended by itself.
func (s *Share) Expired() bool {
	return !s.ExpiresAt.IsZero() && !s.ExpiresAt.After(time.Now())
}

// Store keeps shares.
type Store interface {
	// AddShare stores a share unless its subject has one.
	AddShare(ctx context.Context, share Share) error
	// UpdateShare stores all that Create can change.
	UpdateShare(ctx context.Context, share Share) error
	ShareOf(ctx context.Context, workspace account.WorkspaceID, subject Subject) (Share, error)
	// ShareByToken finds none in a workspace that has been deleted, or by an account that is disabled.
	ShareByToken(ctx context.Context, token string) (Share, error)
	// Shares returns a page of them, oldest first.
	Shares(ctx context.Context, workspace account.WorkspaceID, after ID, limit int) ([]Share, error)
	DeleteShare(ctx context.Context, workspace account.WorkspaceID, id ID) error
	LinkStore
}

// LinkStore finds the links that a report names.
type LinkStore interface {
	// LinksByID leaves out those that are deleted.
	LinksByID(ctx context.Context, ids []link.ID) (map[link.ID]link.Link, error)
}

// Service holds the use cases of shares. A share's address is a secret, so even listing them takes the write scope.
type Service struct {
	store     Store
	links     *link.Service
	reports   *stats.Service
	audit     *account.AuditLog
	baseURL   string
	passwords *password.Checker[ID]
}

// NewService returns the share use cases.
func NewService(store Store, links *link.Service, reports *stats.Service, audit *account.AuditLog, baseURL string) *Service {
	return &Service{
		store: store, links: links, reports: reports, audit: audit, baseURL: baseURL, passwords: password.NewChecker[ID]("report"),
	}
}

// Request asks for a share. What it leaves out stays as it is in a share that the subject has already.
type Request struct {
	Subject
	stats.Period
	Password       *string    `json:"password,omitempty" writeOnly:"true" doc:"Empty removes the password."`
	ExpiresAt      *time.Time `json:"expiresAt,omitempty" doc:"When the address stops working."`
	ShowsRevenue   *bool      `json:"showsRevenue,omitempty"`
	ShowsInternals *bool      `json:"showsInternals,omitempty" doc:"Adds destinations, tags, campaigns, domains, pattern values and sharers."`
}

// Create shares a subject. A share that it already has keeps its address, unless that has expired.
func (s *Service) Create(ctx context.Context, actor account.Actor, request Request) (made Share, isNew bool, err error) {
	hash, err := s.check(ctx, actor, &request)
	if err != nil {
		return Share{}, false, err
	}
	if old, err := s.store.ShareOf(ctx, actor.WorkspaceID, request.Subject); err == nil && old.Expired() {
		if err := s.store.DeleteShare(ctx, actor.WorkspaceID, old.ID); err != nil {
			return Share{}, false, err
		}
	}
	added := request.over(Share{
		Subject: request.Subject, Period: stats.Period{TimeZone: cmp.Or(actor.TimeZone, s.reports.Zone(actor.WorkspaceID).String())},
		WorkspaceID: actor.WorkspaceID, CreatorID: actor.UserID, Token: rand.Text(), CreatedAt: time.Now(),
	}, hash)
	if err := s.store.AddShare(ctx, added); err != nil {
		return Share{}, false, err
	}
	if made, err = s.store.ShareOf(ctx, actor.WorkspaceID, request.Subject); err != nil {
		return Share{}, false, err
	}
	action := account.ShareCreated
	if isNew = made.Token == added.Token; !isNew {
		made, action = request.over(made, hash), account.ShareEdited
		err = s.store.UpdateShare(ctx, made)
	}
	if err == nil {
		s.audit.Record(ctx, actor, action, "share %s of %s", made.ID, made.describe())
	}
	s.present(&made)
	return made, isNew, err
}

// check also returns the hash of the request's password.
func (s *Service) check(ctx context.Context, actor account.Actor, request *Request) (hash string, err error) {
	if err := cmp.Or(actor.MayDisclose(), request.clean(), request.Check()); err != nil {
		return "", err
	}
	if end := request.ExpiresAt; end != nil && !end.IsZero() && end.Before(time.Now()) {
		return "", fault.Field("expiresAt", "must be in the future")
	}
	if request.LinkID != 0 {
		if _, err := s.links.Get(ctx, actor, request.LinkID); err != nil {
			return "", err
		}
	}
	if err := s.reports.CheckFilters(ctx, actor, request.Filters()); err != nil || request.Password == nil {
		return "", err
	}
	return password.Hash(*request.Password)
}

func (r *Request) over(share Share, passwordHash string) Share {
	share.Period = r.Over(share.Period)
	share.ExpiresAt = *cmp.Or(r.ExpiresAt, &share.ExpiresAt)
	share.ShowsRevenue = *cmp.Or(r.ShowsRevenue, &share.ShowsRevenue)
	share.ShowsInternals = *cmp.Or(r.ShowsInternals, &share.ShowsInternals)
	if r.Password != nil {
		share.PasswordHash = passwordHash
	}
	return share
}

// Of returns a subject's share, or a NotFound fault.
func (s *Service) Of(ctx context.Context, actor account.Actor, subject Subject) (Share, error) {
	if err := actor.MayDisclose(); err != nil {
		return Share{}, err
	}
	found, err := s.store.ShareOf(ctx, actor.WorkspaceID, subject)
	if found.Expired() {
		return Share{}, fault.Missing("share")
	}
	s.present(&found)
	return found, err
}

// List returns a page of the workspace's shares, oldest first.
func (s *Service) List(ctx context.Context, actor account.Actor, after ID, limit int) ([]Share, error) {
	if err := actor.MayDisclose(); err != nil {
		return nil, err
	}
	shares, err := s.store.Shares(ctx, actor.WorkspaceID, after, limit)
	for i := range shares {
		s.present(&shares[i])
	}
	return shares, err
}

// Revoke ends a share at once. Sharing the subject again gives another address.
func (s *Service) Revoke(ctx context.Context, actor account.Actor, id ID) error {
	if err := actor.May(account.Write); err != nil {
		return err
	}
	if err := s.store.DeleteShare(ctx, actor.WorkspaceID, id); err != nil {
		return err
	}
	s.audit.Record(ctx, actor, account.ShareRevoked, "share %s", id)
	return nil
}

func (s *Subject) describe() string {
	switch {
	case s.Query != "":
		return "the report " + s.Filters().Query().Encode()
	case s.LinkID != 0:
		return "link " + s.LinkID.String()
	case s.Tag != "":
		return "the tag " + s.Tag
	case s.Campaign != "":
		return "the campaign " + s.Campaign
	}
	return "the workspace"
}

func (s *Service) present(share *Share) {
	share.URL, share.HasPassword = s.baseURL+Path+share.Token, share.PasswordHash != ""
}
