package link

import (
	"signpost/domain/base/money"
)

// ConversionTotals are all the conversions that a link has been credited with.
type ConversionTotals struct {
	Leads   int64      `json:"leads,omitempty" doc:"Only getting or listing links tells, as for sales and revenue."`
	Sales   int64      `json:"sales,omitempty"`
	Revenue money.Sums `json:"revenue,omitempty" doc:"Sales less refunds, in minor units, for each currency."`
}

// TracksConversions reports whether the link hands out click ids, in a workspace with this default.
func (s *Spec) TracksConversions(byDefault bool) bool {
	if s.TrackConversions != nil {
		return *s.TrackConversions
	}
	return byDefault
}
