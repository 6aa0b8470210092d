// Package stats answers how many came, when and from where.
package stats

import (
	"time"

	"signpost/domain/base/money"
	"signpost/domain/domains"
	"signpost/domain/link"
)

// Quarter is the finest step of a report. Every time zone in use is a whole number of quarters from UTC,
// so quarters add up to any zone's hours and days.
const Quarter = 15 * time.Minute

// Counts are the figures of some visits, and of the conversions that they led to.
type Counts struct {
	Clicks   int64      `json:"clicks" doc:"Visits by people."`
	Visitors int64      `json:"visitors" doc:"The people among these clicks, each counted once for a day of the workspace."`
	Scans    int64      `json:"scans" doc:"The clicks that came from a QR code."`
	Suspects int64      `json:"suspects" doc:"The clicks that look like a mail scanner's. suspect=false leaves them out."`
	Bots     int64      `json:"bots" doc:"Visits by bots, which are not clicks."`
	Opens    int64      `json:"opens" doc:"Opens reported by an app."`
	Installs int64      `json:"installs" doc:"Installs reported by an app."`
	Leads    int64      `json:"leads" doc:"Leads in this period, whenever their clicks were."`
	Sales    int64      `json:"sales"`
	Revenue  money.Sums `json:"revenue" nullable:"false" doc:"Sales less refunds, in minor units, for each currency."`
}

// Add adds other counts to these. That is right for visitors only where the two share no day.
func (c *Counts) Add(other Counts) {
	c.Clicks += other.Clicks
	c.Visitors += other.Visitors
	c.Scans += other.Scans
	c.Suspects += other.Suspects
	c.Bots += other.Bots
	c.Opens += other.Opens
	c.Installs += other.Installs
	c.Leads += other.Leads
	c.Sales += other.Sales
	for currency, amount := range other.Revenue {
		c.Revenue.Add(currency, amount)
	}
}

// Report is the answer to a Query.
type Report struct {
	From time.Time `json:"from" doc:"The start of the range, rounded down to a quarter of an hour."`
	To   time.Time `json:"to" doc:"The end of the range, which is not part of it, rounded up."`
	Totals
	Breakdown      []Line  `json:"breakdown" nullable:"false" doc:"In the order of sort."`
	Previous       *Counts `json:"previous,omitempty" doc:"With compare: the totals of the period before."`
	PreviousSeries []Point `json:"-"`
}

// Totals are the figures of a range, as a whole and over time.
type Totals struct {
	Counts
	Series       []Point   `json:"series" nullable:"false" doc:"Every interval of the range, the empty ones too."`
	CompleteFrom time.Time `json:"completeFrom,omitzero" doc:"Set where earlier visits are missing: they expired under the first release, and these filters cannot be applied to them, or they moved to a ClickHouse that is no longer used."`
	// VisitorsUntil is set where the later clicks are in every figure but visitors.
	VisitorsUntil time.Time `json:"-"`
}

// Point is one interval of a series.
type Point struct {
	Start time.Time `json:"start"`
	Counts
}

// Line is one line of a breakdown.
type Line struct {
	Value string `json:"value" doc:"Empty where the value is unknown. By link, the key."`
	Counts
	// LinkID and ShortURL are set in a breakdown by link.
	LinkID   link.ID    `json:"linkId,omitempty"`
	ShortURL string     `json:"shortUrl,omitempty"`
	DomainID domains.ID `json:"-"`
}

// Figure is one of the counts, by which a breakdown can be sorted.
type Figure string

// The figures, as the API spells them.
const (
	Clicks   Figure = "clicks"
	Visitors Figure = "visitors"
	Installs Figure = "installs"
	Leads    Figure = "leads"
	Sales    Figure = "sales"
)

// Figures lists every Figure.
var Figures = []Figure{Clicks, Visitors, Installs, Leads, Sales}

// Of returns the figure's count.
func (f Figure) Of(c Counts) int64 {
	switch f {
	case Visitors:
		return c.Visitors
	case Installs:
		return c.Installs
	case Leads:
		return c.Leads
	case Sales:
		return c.Sales
	}
	return c.Clicks
}
