// Package share lets anyone who holds a secret address read one subject's stats, and nothing else.
package share

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"time"

	"signpost/domain/account"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
	"signpost/domain/base/plaintext"
	"signpost/domain/link"
)

// Path is where a share's token goes in its address.
const Path = "/-/shared/"

type shareKind struct{}

// ID identifies a share.
type ID = ident.ID[shareKind]

// Subject picks the links that meet every field that is set. Its zero value is the whole workspace.
type Subject struct {
	LinkID   link.ID `json:"linkId,omitempty"`
	Tag      string  `json:"tag,omitempty"`
	Campaign string  `json:"campaign,omitempty" doc:"A link's utm.campaign."`
}

// Filters returns the subject as a report's filters.
func (s Subject) Filters() dimension.Filters {
	return slices.Concat(dimension.OnlyLink(s.LinkID), dimension.Only(dimension.Tag, s.Tag), dimension.Only(dimension.Campaign, s.Campaign))
}

// Share is a read-only report that needs no account. A subject has at most one.
type Share struct {
	ID ID `json:"id"`
	Subject
	View
	URL       string    `json:"url" doc:"Whoever has this address can read the report."`
	CreatedAt time.Time `json:"createdAt"`

	WorkspaceID account.WorkspaceID `json:"-"`
	CreatorID   account.UserID      `json:"-"`
	Token       string              `json:"-"`
}

// Store keeps shares.
type Store interface {
	// AddShare stores a share unless its subject has one.
	AddShare(ctx context.Context, share Share) error
	SetShareView(ctx context.Context, id ID, view View) error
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
	store   Store
	links   *link.Service
	reports *stats.Service
	baseURL string
}

// NewService returns the share use cases.
func NewService(store Store, links *link.Service, reports *stats.Service, baseURL string) *Service {
	return &Service{store: store, links: links, reports: reports, baseURL: baseURL}
}

// Request asks for a share.
type Request struct {
	Subject
	View
}

// Create shares a subject. A share that it already has keeps its address, and takes the parts of the view that are given.
func (s *Service) Create(ctx context.Context, actor account.Actor, request Request) (made Share, isNew bool, err error) {
	subject := request.Subject
	if err := cmp.Or(actor.MayDisclose(), subject.clean(), request.check()); err != nil {
		return Share{}, false, err
	}
	if subject.LinkID != 0 {
		if _, err := s.links.Get(ctx, actor, subject.LinkID); err != nil {
			return Share{}, false, err
		}
	}
	added := Share{
		Subject: subject, View: request.over(View{TimeZone: cmp.Or(actor.TimeZone, "UTC")}),
		WorkspaceID: actor.WorkspaceID, CreatorID: actor.UserID, Token: rand.Text(), CreatedAt: time.Now(),
	}
	if err := s.store.AddShare(ctx, added); err != nil {
		return Share{}, false, err
	}
	if made, err = s.Of(ctx, actor, subject); err != nil {
		return Share{}, false, err
	}
	if view := request.over(made.View); view != made.View {
		made.View, err = view, s.store.SetShareView(ctx, made.ID, view)
	}
	return made, made.Token == added.Token, err
}

// Of returns a subject's share, or a NotFound fault.
func (s *Service) Of(ctx context.Context, actor account.Actor, subject Subject) (Share, error) {
	if err := cmp.Or(actor.MayDisclose(), subject.clean()); err != nil {
		return Share{}, err
	}
	found, err := s.store.ShareOf(ctx, actor.WorkspaceID, subject)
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
	return s.store.DeleteShare(ctx, actor.WorkspaceID, id)
}

// Open returns what a token may read.
func (s *Service) Open(ctx context.Context, token string) (*Reader, error) {
	found, err := s.store.ShareByToken(ctx, plaintext.Storable(token))
	reader := &Reader{Subject: found.Subject, View: found.View, reports: s.reports, links: s.store, guest: account.Actor{
		WorkspaceID: found.WorkspaceID, Role: account.Viewer, Credential: account.Credential{Scopes: []account.Scope{account.Read}},
	}}
	if err == nil && found.LinkID != 0 {
		var shared link.Link
		shared, err = s.links.Get(ctx, reader.guest, found.LinkID)
		if reader.Private = isPrivate(&shared); !reader.Private {
			reader.ShortURL = shared.ShortURL
		}
	}
	if fault.Is(err, fault.NotFound) {
		return nil, fault.New(fault.NotFound, "this report is not shared, or no longer is")
	}
	return reader, err
}

func (s *Service) present(share *Share) {
	share.URL = s.baseURL + Path + share.Token
}

func (s *Subject) clean() error {
	return cmp.Or(plaintext.Line("tag", &s.Tag, link.MaxTagChars), plaintext.Line("campaign", &s.Campaign, link.MaxUTMChars))
}
