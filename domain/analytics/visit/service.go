package visit

import (
	"cmp"
	"context"
	"iter"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/plaintext"
	"signpost/domain/click/agent"
	"signpost/domain/domains"
	"signpost/domain/link"
)

const exportPage = 1000

// Filter picks a page of a workspace's visits, oldest first. Zero fields let everything through,
// and of a list any one value will do.
type Filter struct {
	LinkIDs []link.ID
	// From is included and To is not.
	From, To  time.Time
	Kinds     []Kind
	Platforms []agent.Platform
	Countries []string
	Bot       *bool
	QR        *bool
	// After is the last visit of the page before.
	After ID
	Limit int
}

// Store reads visits.
type Store interface {
	Visits(ctx context.Context, workspace account.WorkspaceID, filter Filter) ([]Visit, error)
	// LastVisit returns the id of the workspace's newest visit, or 0.
	LastVisit(ctx context.Context, workspace account.WorkspaceID) (ID, error)
	// OwnsLink returns a NotFound fault unless the link is, or was, the workspace's.
	OwnsLink(ctx context.Context, workspace account.WorkspaceID, id link.ID) error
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
	if err := s.allow(ctx, actor, filter); err != nil {
		return nil, err
	}
	return s.page(ctx, actor.WorkspaceID, filter)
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
	if err := s.allow(ctx, actor, filter); err != nil {
		return nil, err
	}
	last, err := s.store.LastVisit(ctx, actor.WorkspaceID)
	filter.Limit = exportPage
	return func(yield func(Visit, error) bool) {
		for {
			page, err := s.page(ctx, actor.WorkspaceID, filter)
			if err != nil {
				yield(Visit{}, err)
				return
			}
			for _, visit := range page {
				if visit.ID > last || !yield(visit, nil) {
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

func (s *Service) allow(ctx context.Context, actor account.Actor, filter Filter) error {
	if err := actor.May(account.Read); err != nil {
		return err
	}
	if !filter.To.IsZero() && filter.To.Before(filter.From) {
		return fault.Field("to", "must be after from")
	}
	err := cmp.Or(checkTexts("country", filter.Countries), checkTexts("platform", filter.Platforms), checkTexts("kind", filter.Kinds))
	if err != nil {
		return err
	}
	for _, id := range filter.LinkIDs {
		if err := s.store.OwnsLink(ctx, actor.WorkspaceID, id); err != nil {
			return err
		}
	}
	return nil
}

// checkTexts refuses what PostgreSQL cannot compare, such as a NUL, before an export has begun to stream.
func checkTexts[Text ~string](field string, values []Text) error {
	for _, value := range values {
		if plaintext.Storable(string(value)) != string(value) {
			return fault.Field(field, "is not valid text")
		}
	}
	return nil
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
