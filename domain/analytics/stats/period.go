package stats

import (
	"cmp"
	"slices"
	"time"

	"signpost/domain/base/fault"
)

// Ranges are the names of the periods that end now.
var Ranges = []string{"24h", "7d", "30d", "90d", "12m"}

// Bounds of a period that is given by its days.
const (
	FirstYear    = 1990
	MaxRangeDays = 3660
)

// Period is the time that a saved or shared report opens on.
type Period struct {
	TimeZone string `json:"timeZone,omitempty" doc:"The IANA zone of its days. Left out, the caller's, or else the workspace's."`
	Range    string `json:"range,omitempty" enum:"24h,7d,30d,90d,12m" doc:"A period that ends now. With no period, 30d."`
	From     string `json:"from,omitempty" doc:"In place of range, the first day, such as 2027-01-31."`
	To       string `json:"to,omitempty" doc:"The last day. Left out, today."`
}

// Over returns another period with the parts that this one names.
func (p Period) Over(other Period) Period {
	if p.Range == "" && p.From == "" {
		p.Range, p.From, p.To = other.Range, other.From, other.To
	}
	p.TimeZone = cmp.Or(p.TimeZone, other.TimeZone)
	return p
}

// Check names the field that is wrong.
func (p Period) Check() error {
	if _, err := Zone(p.TimeZone); err != nil {
		return fault.Field("timeZone", "is not an IANA time zone such as Europe/Berlin")
	}
	switch {
	case p.From == "" && p.To == "" && (p.Range == "" || slices.Contains(Ranges, p.Range)):
		return nil
	case p.Range != "":
		return fault.Field("range", "must be 24h, 7d, 30d, 90d or 12m, and comes without days")
	}
	from, fromErr := time.Parse(time.DateOnly, p.From)
	to, toErr := time.Parse(time.DateOnly, cmp.Or(p.To, time.Now().AddDate(0, 0, 1).Format(time.DateOnly)))
	switch {
	case fromErr != nil || from.Year() < FirstYear:
		return fault.Field("from", "must be a day in %d or later, such as 2027-01-31", FirstYear)
	case toErr != nil || to.Before(from) || !to.Before(from.AddDate(0, 0, MaxRangeDays)):
		return fault.Field("to", "must be a day from the first day to ten years after it")
	}
	return nil
}
