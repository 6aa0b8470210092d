// Package stats answers how many came, when and from where, from roll-ups rather than raw visits.
package stats

import (
	"time"

	"signpost/domain/link"
	"signpost/domain/visit"
)

// The spans of roll-ups. Every time zone in use is a whole number of quarters from UTC,
// so quarters add up to any zone's hours and days. Whole UTC days keep the breakdown of a long range cheap.
const (
	Quarter  = 15 * time.Minute
	WholeDay = 24 * time.Hour
)

// Counts are the totals of some visits.
type Counts struct {
	Clicks   int64 `json:"clicks" doc:"Visits by people."`
	Visitors int64 `json:"visitors" doc:"People, each counted at their first click of a UTC day."`
	Scans    int64 `json:"scans" doc:"The clicks that came from a QR code."`
	Bots     int64 `json:"bots" doc:"Visits by bots, which are not clicks."`
	Opens    int64 `json:"opens" doc:"Opens reported by an app."`
	Installs int64 `json:"installs" doc:"Installs reported by an app."`
}

// Count adds one visit to all but Visitors, which depends on the visits before it.
func (c *Counts) Count(facts *visit.Facts) {
	switch {
	case facts.Kind == visit.Open:
		c.Opens++
	case facts.Kind == visit.Install:
		c.Installs++
	case facts.Bot:
		c.Bots++
	case facts.QR:
		c.Clicks++
		c.Scans++
	default:
		c.Clicks++
	}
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
	Series    []Point `json:"series" nullable:"false" doc:"Every interval of the range, the empty ones too."`
	Breakdown []Share `json:"breakdown" nullable:"false" doc:"Most clicks first."`
}

// Point is one interval of a series.
type Point struct {
	Start time.Time `json:"start"`
	Counts
}

// Share is one line of a breakdown.
type Share struct {
	Value  string `json:"value" doc:"Empty where the value is unknown. By link, the key."`
	Clicks int64  `json:"clicks"`
	// LinkID and ShortURL are set in a breakdown by link.
	LinkID   link.ID `json:"linkId,omitempty"`
	ShortURL string  `json:"shortUrl,omitempty"`
}

// Dimension is what a breakdown divides clicks by.
type Dimension string

// The dimensions, as the API spells them.
const (
	ByPlatform    Dimension = "platform"
	ByOS          Dimension = "os"
	ByBrowser     Dimension = "browser"
	ByInApp       Dimension = "inApp"
	ByReferrer    Dimension = "referrer"
	ByCountry     Dimension = "country"
	ByLanguage    Dimension = "language"
	ByDestination Dimension = "destination"
	ByVariant     Dimension = "variant"
	ByQR          Dimension = "qr"
	ByLink        Dimension = "link"
	ByTag         Dimension = "tag"
	ByDomain      Dimension = "domain"
	ByCampaign    Dimension = "campaign"
)

// Dimensions lists every dimension.
var Dimensions = []Dimension{
	ByPlatform, ByOS, ByBrowser, ByInApp, ByReferrer, ByCountry, ByLanguage, ByDestination, ByVariant,
	ByQR, ByLink, ByTag, ByDomain, ByCampaign,
}
