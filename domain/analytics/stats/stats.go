// Package stats answers how many came, when and from where.
package stats

import (
	"time"

	"signpost/domain/domains"
	"signpost/domain/link"
)

// Quarter is the finest step of a report. Every time zone in use is a whole number of quarters from UTC,
// so quarters add up to any zone's hours and days.
const Quarter = 15 * time.Minute

// Counts are the totals of some visits.
type Counts struct {
	Clicks   int64 `json:"clicks" doc:"Visits by people."`
	Visitors int64 `json:"visitors" doc:"People, each counted at their first click of a UTC day."`
	Scans    int64 `json:"scans" doc:"The clicks that came from a QR code."`
	Bots     int64 `json:"bots" doc:"Visits by bots, which are not clicks."`
	Opens    int64 `json:"opens" doc:"Opens reported by an app."`
	Installs int64 `json:"installs" doc:"Installs reported by an app."`
}

// Add adds other counts to these.
func (c *Counts) Add(other Counts) {
	c.Clicks += other.Clicks
	c.Visitors += other.Visitors
	c.Scans += other.Scans
	c.Bots += other.Bots
	c.Opens += other.Opens
	c.Installs += other.Installs
}

// Report is the answer to a Query.
type Report struct {
	From time.Time `json:"from" doc:"The start of the range, rounded down to a quarter of an hour."`
	To   time.Time `json:"to" doc:"The end of the range, which is not part of it, rounded up."`
	Counts
	Series         []Point `json:"series" nullable:"false" doc:"Every interval of the range, the empty ones too."`
	Breakdown      []Line  `json:"breakdown" nullable:"false" doc:"Most clicks first."`
	Previous       *Counts `json:"previous,omitempty" doc:"With compare: the totals of the period before."`
	PreviousSeries []Point `json:"-"`
}

// Point is one interval of a series.
type Point struct {
	Start time.Time `json:"start"`
	Counts
}

// Line is one line of a breakdown.
type Line struct {
	Value  string `json:"value" doc:"Empty where the value is unknown. By link, the key."`
	Clicks int64  `json:"clicks"`
	// LinkID and ShortURL are set in a breakdown by link.
	LinkID   link.ID    `json:"linkId,omitempty"`
	ShortURL string     `json:"shortUrl,omitempty"`
	DomainID domains.ID `json:"-"`
}
