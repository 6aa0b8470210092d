package share

import (
	"cmp"
	"slices"
	"time"

	"signpost/domain/analytics/stats"
	"signpost/domain/base/fault"
)

// Ranges are the names of the periods that end now.
var Ranges = []string{"24h", "7d", "30d", "90d", "12m"}

// Bounds of a period that is given by its days.
const (
	FirstYear    = 1990
	MaxRangeDays = 3660
)

// View is what a shared report shows when it is opened. Its reader can choose another period, but no other time zone.
type View struct {
	TimeZone string `json:"timeZone,omitempty" doc:"The IANA zone of its days. Left out, the caller's, or else UTC."`
	Range    string `json:"range,omitempty" enum:"24h,7d,30d,90d,12m" doc:"A period that ends now. With no period, 30d."`
	From     string `json:"from,omitempty" doc:"In place of range, the first day, such as 2027-01-31."`
	To       string `json:"to,omitempty" doc:"The last day. Left out, today."`
}

// over returns another view with the parts that this one names.
func (v View) over(other View) View {
	if v.Range == "" && v.From == "" {
		v.Range, v.From, v.To = other.Range, other.From, other.To
	}
	v.TimeZone = cmp.Or(v.TimeZone, other.TimeZone)
	return v
}

func (v View) check() error {
	if _, err := stats.Zone(v.TimeZone); err != nil {
		return fault.Field("timeZone", "is not an IANA time zone such as Europe/Berlin")
	}
	switch {
	case v.From == "" && v.To == "" && (v.Range == "" || slices.Contains(Ranges, v.Range)):
		return nil
	case v.Range != "":
		return fault.Field("range", "must be 24h, 7d, 30d, 90d or 12m, and comes without days")
	}
	from, fromErr := time.Parse(time.DateOnly, v.From)
	to, toErr := time.Parse(time.DateOnly, cmp.Or(v.To, time.Now().AddDate(0, 0, 1).Format(time.DateOnly)))
	switch {
	case fromErr != nil || from.Year() < FirstYear:
		return fault.Field("from", "must be a day in %d or later, such as 2027-01-31", FirstYear)
	case toErr != nil || to.Before(from) || !to.Before(from.AddDate(0, 0, MaxRangeDays)):
		return fault.Field("to", "must be a day from the first day to ten years after it")
	}
	return nil
}
