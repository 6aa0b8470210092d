package visit

import (
	"context"
	"iter"
	"time"

	"signpost/domain/account"
	"signpost/domain/analytics/dimension"
	"signpost/domain/base/fault"
	"signpost/domain/domains"
)

const (
	exportPage = 1000
	// latestWindow is how many of the server's visits Latest looks through, where no index leads to those of its filters.
	latestWindow = 20_000
)

// Filter picks a page of a workspace's visits. Zero fields let everything through.
type Filter struct {
	dimension.Filters
	// From is included and To is not.
	From, To time.Time
	Kinds    []Kind
	Bot      *bool
	// After and Before bound the ids, and are left out themselves.
	After, Before ID
	// Newest starts the page from its upper bound.
	Newest bool
	Limit  int
}

// Store reads visits.
type Store interface {
	Visits(ctx context.Context, workspace account.WorkspaceID, filter Filter) ([]Visit, error)
	// LastVisit returns the id of the workspace's newest visit, or 0.
	LastVisit(ctx context.Context, workspace account.WorkspaceID) (ID, error)
	dimension.Links
}

// Service holds the use cases that read visits.
type Service struct {
	store   Store
	domains *domains.Directory
}

// NewService returns the visit use cases.
func NewService(store Store, directory *domains.Directory) *Service {
	return &Service{store: store, domains: directory}
}

// List returns a page of visits, bots included.
func (s *Service) List(ctx context.Context, actor account.Actor, filter Filter) ([]Visit, error) {
	if err := s.check(ctx, actor, &filter); err != nil {
		return nil, err
	}
	return s.page(ctx, actor.WorkspaceID, filter)
}

// Latest returns the newest visits that pass the filters. It looks back only so far, to stay cheap enough to poll.
func (s *Service) Latest(ctx context.Context, actor account.Actor, filters dimension.Filters, limit int) ([]Visit, error) {
	filter := Filter{Filters: filters, Newest: true, Limit: limit}
	if len(filters) > 1 || len(filters) == 1 && filters.Link() == 0 {
		last, err := s.Last(ctx, actor)
		if err != nil {
			return nil, err
		}
		filter.After = max(0, last-latestWindow)
	}
	return s.List(ctx, actor, filter)
}

// Last returns the cursor after which only visits yet to come will stand.
func (s *Service) Last(ctx context.Context, actor account.Actor) (ID, error) {
	if err := actor.May(account.Read); err != nil {
		return 0, err
	}
	return s.store.LastVisit(ctx, actor.WorkspaceID)
}

// Export yields every visit that passes the filter and was stored before the call, a page in memory at a time.
func (s *Service) Export(ctx context.Context, actor account.Actor, filter Filter) (iter.Seq2[Visit, error], error) {
	if err := s.check(ctx, actor, &filter); err != nil {
		return nil, err
	}
	last, err := s.store.LastVisit(ctx, actor.WorkspaceID)
	filter.Before, filter.Limit = last+1, exportPage
	return func(yield func(Visit, error) bool) {
		for {
			page, err := s.page(ctx, actor.WorkspaceID, filter)
			if err != nil {
				yield(Visit{}, err)
				return
			}
			for _, visit := range page {
				if !yield(visit, nil) {
					return
				}
				filter.After = visit.ID
			}
			if len(page) < exportPage {
				return
			}
		}
	}, err
}

// check also prepares the filter for the store.
func (s *Service) check(ctx context.Context, actor account.Actor, filter *Filter) (err error) {
	if err := actor.May(account.Read); err != nil {
		return err
	}
	if !filter.To.IsZero() && filter.To.Before(filter.From) {
		return fault.Field("to", "must be after from")
	}
	for _, kind := range filter.Kinds {
		if kind != Web && kind != Open && kind != Install {
			return fault.Field("kind", "must be web, open or install")
		}
	}
	filter.Filters, err = filter.Resolve(ctx, actor.WorkspaceID, s.store, s.domains)
	return err
}

func (s *Service) page(ctx context.Context, workspace account.WorkspaceID, filter Filter) ([]Visit, error) {
	visits, err := s.store.Visits(ctx, workspace, filter)
	Present(visits, s.domains)
	return visits, err
}

// Present gives visits from the store their short URLs.
func Present(visits []Visit, directory *domains.Directory) {
	for i := range visits {
		visits[i].ShortURL = directory.ByID(visits[i].DomainID).ShortURL(visits[i].Key)
	}
}
