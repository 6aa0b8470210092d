package stats

import (
	"cmp"
	"slices"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/plaintext"
	"signpost/domain/domains"
	"signpost/domain/link"
)

// Limits and defaults of a query.
const (
	MaxPoints       = 50_000
	MaxFilterValues = 100

	defaultDays  = 30
	defaultLines = 100
)

// Query asks for a report. Zero fields take their defaults: the whole workspace, the last 30 days, UTC, by day.
type Query struct {
	Filters
	From, To time.Time
	Zone     *time.Location
	Interval Interval
	// By is empty for no breakdown. Limit bounds its lines.
	By    Dimension
	Limit int
	// Compare adds the period before.
	Compare bool

	// The Service fills these in for the Store.
	WorkspaceID account.WorkspaceID
	DomainIDs   []domains.ID
}

// Filters pick links, as they are now. A link must have one of the values of each filter that is set.
type Filters struct {
	LinkIDs                  []link.ID
	Tags, Campaigns, Domains []string
}

// FiltersOf returns the filters for one link, tag and campaign, each of which may be left out.
func FiltersOf(id link.ID, tag, campaign string) Filters {
	return Filters{LinkIDs: withoutZeros([]link.ID{id}), Tags: withoutZeros([]string{tag}), Campaigns: withoutZeros([]string{campaign})}
}

func withoutZeros[Value comparable](values []Value) []Value {
	var zero Value
	return slices.DeleteFunc(slices.Clone(values), func(value Value) bool { return value == zero })
}

// IsWorkspace reports whether the filters leave all of a workspace's links.
func (f *Filters) IsWorkspace() bool {
	return len(f.LinkIDs)+len(f.Tags)+len(f.Campaigns)+len(f.Domains) == 0
}

func (f *Filters) clean() error {
	f.LinkIDs, f.Domains = withoutZeros(f.LinkIDs), withoutZeros(f.Domains)
	if max(len(f.LinkIDs), len(f.Tags), len(f.Campaigns), len(f.Domains)) > MaxFilterValues {
		return fault.New(fault.Invalid, "a filter may have %d values", MaxFilterValues)
	}
	return cmp.Or(cleanLabels("tag", &f.Tags, link.MaxTagChars), cleanLabels("campaign", &f.Campaigns, link.MaxUTMChars))
}

func cleanLabels(field string, labels *[]string, maxChars int) error {
	cleaned := slices.Clone(*labels)
	for i := range cleaned {
		if err := plaintext.Line(field, &cleaned[i], maxChars); err != nil {
			return err
		}
	}
	*labels = withoutZeros(cleaned)
	return nil
}

// clean checks the query, and fills in its defaults.
func (q *Query) clean(now time.Time) error {
	q.Zone, q.Interval, q.Limit = cmp.Or(q.Zone, time.UTC), cmp.Or(q.Interval, Day), cmp.Or(q.Limit, defaultLines)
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
		return fault.Field("by", "must be one of %v", Dimensions())
	case !q.To.After(q.From):
		return fault.Field("to", "must be after from; left out, it is now")
	case q.To.Year() > 2200:
		return fault.Field("to", "must be in 2200 or earlier")
	case q.From.Year() < 1969:
		return fault.Field("from", "must be in 1970 or later")
	}
	q.From, q.To = q.From.Truncate(Quarter).In(q.Zone), roundUp(q.To, Quarter).In(q.Zone)
	return q.Filters.clean()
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
