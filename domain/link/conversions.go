package link

import (
	"context"

	"signpost/domain/base/money"
)

// ConversionTotals are all the conversions that a link has been credited with.
type ConversionTotals struct {
	Leads   int64      `json:"leads,omitempty" doc:"Only getting or listing links tells, as for sales and revenue."`
	Sales   int64      `json:"sales,omitempty"`
	Revenue money.Sums `json:"revenue,omitempty" doc:"Sales less refunds, in minor units, for each currency."`
}

// ConversionStore sums the conversions of links.
type ConversionStore interface {
	// ConversionTotals leaves out the links that have none.
	ConversionTotals(ctx context.Context, ids []ID) (map[ID]ConversionTotals, error)
}

// TracksConversions reports whether the link hands out click ids, in a workspace with this default.
func (s *Spec) TracksConversions(byDefault bool) bool {
	if s.TrackConversions != nil {
		return *s.TrackConversions
	}
	return byDefault
}

func (s *Service) addConversionTotals(ctx context.Context, links []Link) error {
	ids := make([]ID, len(links))
	for i := range links {
		ids[i] = links[i].ID
	}
	totals, err := s.store.ConversionTotals(ctx, ids)
	for i := range links {
		links[i].ConversionTotals = totals[links[i].ID]
	}
	return err
}
