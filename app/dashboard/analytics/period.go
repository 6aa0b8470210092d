package analytics

import (
	"cmp"
	"maps"
	"math"
	"net/url"
	"slices"
	"time"

	"signpost/app/dashboard/web"
	"signpost/domain/analytics/stats"
	"signpost/domain/base/fault"
)

const defaultRange = "30d"

// preset is a range that ends now, and holds a number of whole intervals.
type preset struct {
	Name, Label string
	interval    stats.Interval
	// back steps over one interval, and count of them make the range.
	back  func(at time.Time, intervals int) time.Time
	count int
}

var presets = []preset{
	{"24h", "Last 24 hours", stats.Hour, hoursBack, 24},
	{"7d", "Last 7 days", stats.Day, daysBack, 7},
	{"30d", "Last 30 days", stats.Day, daysBack, 30},
	{"90d", "Last 90 days", stats.Day, daysBack, 90},
	{"12m", "Last 12 months", stats.Month, monthsBack, 12},
}

func hoursBack(at time.Time, hours int) time.Time   { return at.Add(-time.Duration(hours) * time.Hour) }
func daysBack(at time.Time, days int) time.Time     { return at.AddDate(0, 0, -days) }
func monthsBack(at time.Time, months int) time.Time { return at.AddDate(0, -months, 0) }

// period is the range of a report.
type period struct {
	Label    string
	From, To time.Time
	interval stats.Interval
	// choice holds the parameters that ask for this period.
	choice url.Values
}

// askedPeriod returns the parameters of the address, with a shared report's own period if they name none.
func askedPeriod(r *web.Request) url.Values {
	asked, shared := r.Query(), r.SharedPeriod
	if cmp.Or(asked.Get("range"), asked.Get("from"), asked.Get("to")) == "" {
		maps.Copy(asked, periodQuery(shared))
	}
	return asked
}

func periodQuery(p stats.Period) url.Values {
	return url.Values{"range": {p.Range}, "from": {p.From}, "to": {p.To}}
}

// periodOf reads a preset's name in range, or the days from and to. now is in the reader's zone.
func periodOf(asked url.Values, now time.Time) (period, error) {
	if asked.Get("from") != "" || asked.Get("to") != "" {
		return customPeriod(asked.Get("from"), asked.Get("to"), now)
	}
	name := cmp.Or(asked.Get("range"), defaultRange)
	index := slices.IndexFunc(presets, func(p preset) bool { return p.Name == name })
	if index < 0 {
		return period{}, fault.Field("range", "must be 24h, 7d, 30d, 90d or 12m")
	}
	return presets[index].endingAt(now), nil
}

func (p preset) endingAt(now time.Time) period {
	from := p.back(p.interval.Start(now), p.count-1)
	return period{
		Label: p.Label, From: from, To: now.Add(1), interval: p.interval, choice: url.Values{"range": {p.Name}},
	}
}

func customPeriod(first, last string, now time.Time) (period, error) {
	from, fromErr := stats.ParseBound("from", first, now.Location(), false)
	to, toErr := stats.ParseBound("to", cmp.Or(last, now.Format(time.DateOnly)), now.Location(), true)
	days := max(1, int(math.Round(to.Sub(from).Hours()/24)))
	switch err := cmp.Or(fromErr, toErr); {
	case err != nil:
		return period{}, err
	case from.Year() < stats.FirstYear:
		return period{}, fault.Field("from", "must be a day in %d or later", stats.FirstYear)
	case !to.After(from):
		return period{}, fault.Field("to", "must not be before the first day")
	case days > stats.MaxRangeDays:
		return period{}, fault.Field("to", "must be within ten years of the first day")
	}
	return period{
		Label: from.Format(web.DateLayout) + " – " + to.Add(-1).Format(web.DateLayout), From: from, To: to,
		interval: intervalFor(days), choice: url.Values{"from": {first}, "to": {last}},
	}, nil
}

// saved returns the period as a share or a view keeps it.
func (p period) saved() stats.Period {
	saved := stats.Period{TimeZone: p.From.Location().String(), Range: p.choice.Get("range")}
	if saved.Range == "" {
		saved.From = p.From.Format(time.DateOnly)
	}
	if p.choice.Get("to") != "" {
		saved.To = p.To.Add(-1).Format(time.DateOnly)
	}
	return saved
}

func intervalFor(days int) stats.Interval {
	switch {
	case days <= 2:
		return stats.Hour
	case days <= 100:
		return stats.Day
	case days <= 400:
		return stats.Week
	}
	return stats.Month
}
