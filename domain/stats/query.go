package stats

import (
	"cmp"
	"slices"
	"time"

	"signpost/domain/fault"
	"signpost/domain/link"
	"signpost/domain/plaintext"
)

// Limits and defaults of a query.
const (
	MaxPoints = 50_000

	defaultDays   = 30
	defaultShares = 100
)

// Query asks for a report. Zero fields take their defaults: the whole workspace, the last 30 days, UTC, by day.
type Query struct {
	LinkID   link.ID
	Tag      string
	Domain   string
	Campaign string

	From, To time.Time
	Zone     *time.Location
	Interval Interval
	// By is empty for no breakdown. Limit bounds its lines.
	By    Dimension
	Limit int
}

func (q *Query) settle(now time.Time) error {
	q.Zone, q.Interval, q.Limit = cmp.Or(q.Zone, time.UTC), cmp.Or(q.Interval, Day), cmp.Or(q.Limit, defaultShares)
	if q.To.IsZero() {
		q.To = now
	}
	if q.From.IsZero() {
		q.From = Day.Start(q.To.Add(-1).In(q.Zone).AddDate(0, 0, 1-defaultDays))
	}
	switch {
	case shortest[q.Interval] == 0:
		return fault.Field("interval", "must be hour, day, week or month")
	case q.By != "" && !slices.Contains(Dimensions, q.By):
		return fault.Field("by", "must be one of %v", Dimensions)
	case !q.To.After(q.From):
		return fault.Field("to", "must be after from; left out, it is now")
	case q.To.Year() > 2200:
		return fault.Field("to", "must be in 2200 or earlier")
	case q.From.Year() < 1969:
		return fault.Field("from", "must be in 1970 or later")
	}
	q.From, q.To = q.From.Truncate(Quarter).In(q.Zone), roundUp(q.To, Quarter).In(q.Zone)
	return cmp.Or(plaintext.Line("tag", &q.Tag, link.MaxTagChars), plaintext.Line("campaign", &q.Campaign, link.MaxUTMChars))
}

func (q *Query) emptySeries() ([]Point, error) {
	var series []Point
	for start := q.Interval.Start(q.From); start.Before(q.To); start = q.Interval.Next(start) {
		if len(series) == MaxPoints {
			return nil, fault.Field("interval", "gives more than %d points; choose a longer one, or a shorter range", MaxPoints)
		}
		series = append(series, Point{Start: start})
	}
	return series, nil
}
