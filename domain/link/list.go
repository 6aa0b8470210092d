package link

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/plaintext"
	"signpost/domain/link/key"
)

// Limits on lists.
const (
	DefaultPageSize = 100
	MaxPageSize     = 1000
	// MaxSearchChars fits any URL that a link can hold.
	MaxSearchChars = 8192
	MaxSearchTerms = 50
)

// Order is the order of a list.
type Order string

// The orders, as the API spells them.
const (
	Newest     Order = "newest"
	Oldest     Order = "oldest"
	MostClicks Order = "clicks"
)

// ArchiveState says whether a list holds archived links.
type ArchiveState string

// The states, as the API's archived parameter spells them.
const (
	InUse    ArchiveState = "false"
	Archived ArchiveState = "true"
	Both     ArchiveState = "all"
)

// Values returns the values of Link.Archived that a list holds.
func (s ArchiveState) Values() []bool {
	if s == Both {
		return []bool{false, true}
	}
	return []bool{s == Archived}
}

// Filter picks a page of a workspace's links. Its zero value is the first page of those in use, newest first.
type Filter struct {
	// Search holds words that must all be somewhere in the key, title or URL; or a short URL.
	Search   string
	Tag      string
	Domain   string
	Campaign string
	Archived ArchiveState
	// Starred keeps the links that the actor has starred.
	Starred bool
	// IDs keeps only these links.
	IDs []ID
	// Deleted lists the trash.
	Deleted bool
	Health  HealthState
	Order   Order
	// After is the Next of the page before.
	After string
	Limit int
}

// Page is a part of a list.
type Page struct {
	Links []Link
	// Next leads on from the page's last link.
	Next string
	// More is false when the next page would be empty.
	More bool
}

// List returns a page of links.
func (s *Service) List(ctx context.Context, actor account.Actor, filter Filter) (Page, error) {
	if err := actor.May(account.Read); err != nil {
		return Page{}, err
	}
	query, err := s.queryOf(actor, filter)
	if err != nil {
		return Page{}, err
	}
	links, more, err := s.find(ctx, query, filter.Search)
	if err != nil || len(links) == 0 {
		return Page{Links: []Link{}}, err
	}
	last := &links[len(links)-1]
	page := Page{Links: links, More: more, Next: Position{ID: last.ID, Clicks: last.Clicks}.Cursor(query.Order)}
	return page, s.show(ctx, actor, page.Links)
}

func (s *Service) queryOf(actor account.Actor, filter Filter) (query *Query, err error) {
	query = &Query{
		WorkspaceID: actor.WorkspaceID, Tag: filter.Tag, Campaign: filter.Campaign,
		IDs: filter.IDs, Deleted: filter.Deleted, Health: filter.Health, Limit: filter.Limit,
		Archived: cmp.Or(filter.Archived, InUse), Order: cmp.Or(filter.Order, Newest),
	}
	if filter.Deleted || len(filter.IDs) > 0 {
		query.Archived = cmp.Or(filter.Archived, Both)
	}
	if !slices.Contains([]HealthState{"", Healthy, Broken, HealthUnknown}, query.Health) {
		return nil, fault.Field("health", "must be ok, broken or unknown")
	}
	if filter.Starred {
		query.StarredBy = actor.UserID
	}
	if !slices.Contains([]ArchiveState{InUse, Archived, Both}, query.Archived) {
		return nil, fault.Field("archived", "must be false, true or all")
	}
	if !slices.Contains([]Order{Newest, Oldest, MostClicks}, query.Order) {
		return nil, fault.Field("sort", "must be newest, oldest or clicks")
	}
	if filter.Domain != "" {
		domain, err := s.domains.For(actor.WorkspaceID, filter.Domain)
		if err != nil {
			return nil, err
		}
		query.DomainID = domain.ID
	}
	return query, cmp.Or(
		CheckBulk("id", len(filter.IDs)),
		query.search(filter.Search),
		query.After.parse(filter.After, query.Order),
		cleanLimit(&query.Limit),
		plaintext.Line("tag", &query.Tag, MaxTagChars),
		plaintext.Line("campaign", &query.Campaign, MaxUTMChars),
	)
}

func cleanLimit(limit *int) error {
	if *limit = cmp.Or(*limit, DefaultPageSize); *limit < 1 || *limit > MaxPageSize {
		return fault.Field("limit", "must be from 1 to %d", MaxPageSize)
	}
	return nil
}

// find answers a short URL with its link alone, even if that is archived, since nothing else can have been meant.
func (s *Service) find(ctx context.Context, query *Query, search string) (links []Link, more bool, err error) {
	id, err := s.linkAt(ctx, query.WorkspaceID, search)
	switch {
	case err != nil:
		return nil, false, err
	case id == 0 || query.Deleted:
		return s.store.FindLinks(ctx, query)
	case query.After.ID != 0:
		return nil, false, nil
	}
	found, err := s.store.Link(ctx, query.WorkspaceID, id)
	return []Link{found}, false, err
}

// IDAt returns the workspace's link that a visitor of the address would get, or 0.
func (s *Service) IDAt(ctx context.Context, actor account.Actor, address string) (ID, error) {
	if err := actor.May(account.Read); err != nil {
		return 0, err
	}
	return s.linkAt(ctx, actor.WorkspaceID, address)
}

func (s *Service) linkAt(ctx context.Context, workspace account.WorkspaceID, address string) (ID, error) {
	// Locate would take go/wiki, whose host has no dot, for a stray word.
	if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
		address = "https://" + address
	}
	place, err := s.domains.Locate(address)
	if err != nil || !place.Named || place.Path == "" {
		return 0, nil
	}
	typed := plaintext.Storable(place.Path)
	keys, links, err := s.store.LinksInSlot(ctx, SlotOf(place.Domain.Home().ID, typed))
	if index := key.Match(typed, keys); index >= 0 && links[index].WorkspaceID == workspace {
		return links[index].ID, nil
	}
	return 0, err
}

// Tags returns a page of the tags that the workspace's links have, in order. A limit of 0 is the default.
func (s *Service) Tags(ctx context.Context, actor account.Actor, after string, limit int) ([]string, error) {
	if err := cmp.Or(actor.May(account.Read), cleanLimit(&limit)); err != nil {
		return nil, err
	}
	return s.store.Tags(ctx, actor.WorkspaceID, plaintext.Storable(after), limit)
}

// Campaigns is Tags for the values of utm.campaign.
func (s *Service) Campaigns(ctx context.Context, actor account.Actor, after string, limit int) ([]string, error) {
	if err := cmp.Or(actor.May(account.Read), cleanLimit(&limit)); err != nil {
		return nil, err
	}
	return s.store.Campaigns(ctx, actor.WorkspaceID, plaintext.Storable(after), limit)
}
