package stats

import (
	"time"
	_ "time/tzdata" // a minimal container has no zone files

	"signpost/domain/base/fault"
)

// Interval is the step of a series.
type Interval string

// The intervals, as the API spells them. A week starts on Monday.
const (
	Hour  Interval = "hour"
	Day   Interval = "day"
	Week  Interval = "week"
	Month Interval = "month"
)

// shortest holds a time that each interval lasts at least, whatever the clocks do.
var shortest = map[Interval]time.Duration{Hour: Quarter, Day: 21 * time.Hour, Week: 5 * 24 * time.Hour, Month: 27 * 24 * time.Hour}

// Zone returns an IANA time zone, and UTC for an empty name.
func Zone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" {
		return nil, fault.Field("tz", "is not an IANA time zone such as Europe/Berlin")
	}
	return zone, nil
}

// label is equal for two moments in the same interval, as their zone's clocks show it.
func (i Interval) label(at time.Time) [3]int {
	switch i {
	case Hour:
		// The offset keeps apart the two hours that share a name when clocks go back.
		_, offset := at.Zone()
		return [3]int{at.YearDay(), at.Hour(), offset}
	case Week:
		year, week := at.ISOWeek()
		return [3]int{year, week}
	case Month:
		return [3]int{at.Year(), int(at.Month())}
	default:
		return [3]int{at.Year(), at.YearDay()}
	}
}

// Start returns the first moment of the interval that holds at, in at's zone. It walks in quarters and reads
// the clock, because the midnight that time.Date would be asked for does not always exist, or exists twice.
func (i Interval) Start(at time.Time) time.Time {
	at = at.Truncate(Quarter)
	for label := i.label(at); i.label(at.Add(-Quarter)) == label; {
		at = at.Add(-Quarter)
	}
	return at
}

// Next returns the start of the interval after the one that starts at start.
func (i Interval) Next(start time.Time) time.Time {
	next := start.Add(shortest[i])
	for label := i.label(start); i.label(next) == label; {
		next = next.Add(Quarter)
	}
	return next
}

// ParseBound reads an RFC 3339 time, or a date in the zone. As the end of a range, a date includes its day.
// Empty text gives the zero time.
func ParseBound(field, text string, zone *time.Location, isEnd bool) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return at, nil
	}
	date, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return time.Time{}, fault.Field(field, "is not a date like 2026-01-31 or a time like 2026-01-31T09:00:00Z (in a URL, write + as %%2B)")
	}
	start := Day.Start(time.Date(date.Year(), date.Month(), date.Day(), 12, 0, 0, 0, zone))
	if isEnd {
		return Day.Next(start), nil
	}
	return start, nil
}

func roundUp(at time.Time, span time.Duration) time.Time {
	return at.Add(span - 1).Truncate(span)
}
