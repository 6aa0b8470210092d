package conversion

import (
	"cmp"
	"context"
	"iter"
	"time"

	"signpost/domain/account"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/visit"
	"signpost/domain/base/fault"
	"signpost/domain/base/plaintext"
	"signpost/domain/click/agent"
	"signpost/domain/domains"
	"signpost/domain/link"
)

const exportPage = 1000

// Detail is a conversion with the dimensions of its click, as lists, exports and webhooks show it.
type Detail struct {
	Conversion
	Key          string `json:"key"`
	ShortURL     string `json:"shortUrl"`
	ClickPending bool   `json:"clickPending,omitempty" doc:"The click has yet to be stored, so its dimensions are still empty."`

	Destination string         `json:"destination"`
	Variant     string         `json:"variant"`
	Referrer    string         `json:"referrer" doc:"The site, as in reports."`
	Platform    agent.Platform `json:"platform"`
	OS          string         `json:"os"`
	Browser     string         `json:"browser"`
	InApp       string         `json:"inApp"`
	Country     string         `json:"country"`
	Region      string         `json:"region"`
	City        string         `json:"city"`
	Language    string         `json:"language"`
	QR          bool           `json:"qr"`
	Suspect     bool           `json:"suspect"`
	UTM         link.UTM       `json:"utm,omitzero"`
	SharedBy    string         `json:"sharedBy,omitempty"`
	Params      visit.Params   `json:"params,omitempty"`

	DomainID domains.ID `json:"-"`
}

// Filter picks a page of a workspace's conversions. Zero fields let everything through.
type Filter struct {
	dimension.Filters
	// From is included and To is not.
	From, To   time.Time
	Types      []Type
	CustomerID string
	// After is the last conversion of the page before.
	After ID
	// Newest reverses the order.
	Newest bool
	Limit  int
}

// List returns a page of conversions.
func (s *Service) List(ctx context.Context, actor account.Actor, filter Filter) ([]Detail, error) {
	if err := s.check(ctx, actor, &filter); err != nil {
		return nil, err
	}
	return s.page(ctx, actor.WorkspaceID, filter)
}

// Export yields every conversion that passes the filter, oldest first, a page in memory at a time.
func (s *Service) Export(ctx context.Context, actor account.Actor, filter Filter) (iter.Seq2[Detail, error], error) {
	filter.Limit = exportPage
	err := s.check(ctx, actor, &filter)
	return func(yield func(Detail, error) bool) {
		for more := true; more; {
			page, err := s.page(ctx, actor.WorkspaceID, filter)
			if err != nil {
				yield(Detail{}, err)
				return
			}
			for _, found := range page {
				if filter.After = found.ID; !yield(found, nil) {
					return
				}
			}
			more = len(page) == exportPage
		}
	}, err
}

// check also prepares the filter for the store.
func (s *Service) check(ctx context.Context, actor account.Actor, filter *Filter) (err error) {
	if err := cmp.Or(actor.May(account.Read), plaintext.Line("customerId", &filter.CustomerID, MaxIDChars)); err != nil {
		return err
	}
	if !filter.To.IsZero() && filter.To.Before(filter.From) {
		return fault.Field("to", "must be after from")
	}
	for _, wanted := range filter.Types {
		if err := wanted.check(); err != nil {
			return err
		}
	}
	filter.Filters, err = filter.Resolve(ctx, actor.WorkspaceID, s.store, s.domains)
	return err
}

func (s *Service) page(ctx context.Context, workspace account.WorkspaceID, filter Filter) ([]Detail, error) {
	page, err := s.store.Conversions(ctx, workspace, filter)
	Present(page, s.domains)
	return page, err
}

// Present gives conversions from the store their short URLs.
func Present(page []Detail, directory *domains.Directory) {
	for i := range page {
		page[i].ShortURL = directory.ByID(page[i].DomainID).ShortURL(page[i].Key)
	}
}
