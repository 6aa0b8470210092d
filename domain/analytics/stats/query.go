package stats

import (
	"cmp"
	"slices"
	"time"

	"signpost/domain/account"
	"signpost/domain/analytics/dimension"
	"signpost/domain/base/fault"
)

// Limits and defaults of a query.
const (
	MaxPoints = 50_000

	defaultDays  = 30
	defaultLines = 100
)

// Query asks for a report. Zero fields take their defaults: the whole workspace, its time zone, the last 30 days, by day.
type Query struct {
	dimension.Filters
	From, To time.Time
	Zone     *time.Location
	Interval Interval
	// By is empty for no breakdown. Its lines are the first Limit by Sort.
	By    dimension.Name
	Sort  Figure
	Limit int
	// Compare adds the period before.
	Compare bool
	// VisitorsMayLag lets a very busy day's visitors be those of its last roll-up. See Totals.VisitorsUntil.
	VisitorsMayLag bool

	// WorkspaceID is filled in for the Store.
	WorkspaceID account.WorkspaceID
}

// clean checks the query, and fills in its defaults.
func (q *Query) clean(now time.Time) error {
	q.Sort, q.Interval, q.Limit = cmp.Or(q.Sort, Clicks), cmp.Or(q.Interval, Day), cmp.Or(q.Limit, defaultLines)
	if q.To.IsZero() {
		q.To = now
	}
	if q.From.IsZero() {
		q.From = Day.Start(q.To.Add(-1).In(q.Zone).AddDate(0, 0, 1-defaultDays))
	}
	switch {
	case shortest[q.Interval] == 0:
		return fault.Field("interval", "must be hour, day, week or month")
	case q.By != q.By.Definition().Name:
		return fault.Field("by", "must be one of %v", dimension.Names())
	case !slices.Contains(Figures, q.Sort):
		return fault.Field("sort", "must be one of %v", Figures)
	case !q.To.After(q.From):
		return fault.Field("to", "must be after from; left out, it is now")
	case q.To.Year() > 2200:
		return fault.Field("to", "must be in 2200 or earlier")
	case q.From.Year() < 1969:
		return fault.Field("from", "must be in 1970 or later")
	}
	q.From, q.To = q.From.Truncate(Quarter).In(q.Zone), roundUp(q.To, Quarter).In(q.Zone)
	return nil
}

// previous returns the query for as many whole hours, days or months before. Of a period that is not over it takes
// the same part, so that half of today is not measured against a whole day.
func (q Query) previous(now time.Time) Query {
	step := func(at time.Time, steps int) time.Time { return at.AddDate(0, 0, steps) }
	switch {
	case q.Interval == Month && Month.Start(q.From).Equal(q.From):
		step = func(at time.Time, steps int) time.Time { return at.AddDate(0, steps, 0) }
	case q.Interval == Hour && !Day.Start(q.From).Equal(q.From):
		step = func(at time.Time, steps int) time.Time { return at.Add(time.Duration(steps) * time.Hour) }
	}
	steps := 1
	for step(q.From, steps).Before(q.To) {
		steps++
	}
	if now.After(q.From) && now.Before(q.To) {
		q.To = roundUp(now, Quarter).In(q.Zone)
	}
	q.From, q.To, q.By = step(q.From, -steps), step(q.To, -steps), ""
	return q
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
