package store_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signpost/domain/account"
	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
	"signpost/domain/base/weburl"
	"signpost/domain/click/agent"
	"signpost/domain/link"
	_ "signpost/e2e/seeded"
	"signpost/infra/store"
	"signpost/infra/store/storetest"
	"signpost/infra/store/visitstore"
)

// counting is a store with the use cases that fill it with visits and read them back.
type counting struct {
	*testing.T
	store    *store.Stores
	links    *link.Service
	visits   *visit.Service
	stats    *stats.Service
	position int64
	members  int
}

func newCounting(t *testing.T) *counting {
	opened := storetest.Open(t)
	directory := storetest.Directory(t, opened)
	return &counting{
		T: t, store: opened, links: link.NewService(opened.Links, directory, link.Policy{}),
		visits: visit.NewService(opened.Visits, directory), stats: stats.NewService(opened.Visits, directory),
	}
}

// workspace returns the owner of a new workspace, and its three links.
func (c *counting) workspace(t require.TestingT) (account.Actor, []link.Link) {
	c.members++
	actor, err := c.store.Accounts.Enrol(c.Context(), fmt.Sprint(c.members, "@example.com"), account.JoinedOrNew, account.NoClaim)
	require.NoError(t, err)
	actor.Credential.Scopes = account.Scopes
	links := make([]link.Link, 3)
	for i, spec := range []link.Spec{{Tags: []string{"red"}}, {Tags: []string{"red"}, UTM: link.UTM{Campaign: "spring"}}, {}} {
		spec.URL = fmt.Sprint("https://shop.example/", i)
		links[i], _, err = c.links.Create(c.Context(), actor, link.Request{Spec: spec})
		require.NoError(t, err)
	}
	return actor, links
}

func (c *counting) commit(t require.TestingT, records ...visit.Record) {
	c.position++
	require.NoError(t, c.store.Visits.CommitVisits(c.Context(), visit.Batch{JournalID: "j", From: c.position - 1, To: c.position, Records: records}))
}

func clickAt(l link.Link, at time.Time) visit.Record {
	return visit.Record{WorkspaceID: l.WorkspaceID, Facts: visit.Facts{At: at, LinkID: l.ID, Kind: visit.Web, Platform: agent.Desktop}}
}

// The days around it hold the end of summer time in Europe.
var autumn = time.Date(2026, 10, 23, 0, 0, 0, 0, time.UTC)

const autumnLength = 16 * 24 * time.Hour

func drawRecord(t *rapid.T, links []link.Link) visit.Record {
	oneOf := func(values ...string) string { return rapid.SampledFrom(values).Draw(t, "value") }
	at := autumn.Add(time.Duration(rapid.IntRange(0, int(autumnLength/time.Hour)-1).Draw(t, "hour"))*time.Hour + time.Duration(rapid.IntRange(0, 59).Draw(t, "minute"))*time.Minute)
	record := clickAt(rapid.SampledFrom(links).Draw(t, "link"), at)
	record.Visitor = rapid.Uint64Range(1, 4).Draw(t, "visitor") << 40
	record.Kind = visit.Kind(oneOf("web", "web", "web", "open", "install"))
	record.Bot, record.QR = oneOf("", "", "bot") != "", rapid.Bool().Draw(t, "qr")
	record.Platform, record.UserAgent = rapid.SampledFrom(agent.Platforms).Draw(t, "platform"), oneOf("", "ios", "Mozilla/5.0")
	record.OS, record.Browser, record.InApp = oneOf("", "iOS", "Linux"), oneOf("", "Safari", "LINE"), oneOf("", "LINE")
	record.Country, record.Language, record.Variant = oneOf("", "DE", "KR"), oneOf("", "de", "ko"), oneOf("", "A", "B")
	record.Destination, record.Referrer = oneOf("https://a.example/", "shop://b", ""), oneOf("", "https://www.t.co/x", "https://t.co/", "junk")
	return record
}

func valueOf(v *visit.Visit, l link.Link, by stats.Dimension) string {
	tag, scan := "", "link"
	if len(l.Tags) > 0 {
		tag = l.Tags[0]
	}
	if v.QR {
		scan = "qr"
	}
	return map[stats.Dimension]string{
		stats.ByPlatform: string(v.Platform), stats.ByOS: v.OS, stats.ByBrowser: v.Browser, stats.ByInApp: v.InApp,
		stats.ByReferrer: weburl.ReferrerHost(v.Referrer), stats.ByCountry: v.Country, stats.ByLanguage: v.Language,
		stats.ByDestination: v.Destination, stats.ByVariant: v.Variant, stats.ByQR: scan,
		stats.ByLink: v.Key, stats.ByTag: tag, stats.ByDomain: l.Domain, stats.ByCampaign: l.UTM.Campaign,
	}[by]
}

func (c *counting) rollUp(t require.TestingT) {
	for more := true; more; {
		var err error
		more, err = c.store.Visits.RollUp(c.Context())
		require.NoError(t, err)
	}
}

// counted is a visit, and whether it was its visitor's first click of the day.
type counted struct {
	visit.Visit
	newOnLink, newInWorkspace bool
}

func countedVisits(records []visit.Record, links []link.Link) (all []counted) {
	type person struct {
		day     visit.Day
		visitor uint64
		link    link.ID
	}
	seen := map[person]bool{}
	isNew := func(record *visit.Record, on link.ID) bool {
		who := person{visit.DayOf(record.At), record.Visitor, on}
		isNew := record.IsClick() && !seen[who]
		seen[who] = seen[who] || isNew
		return isNew
	}
	for _, record := range records {
		v := visit.Visit{Facts: record.Facts, Key: links[record.LinkID-links[0].ID].Key}
		all = append(all, counted{v, isNew(&record, record.LinkID), isNew(&record, 0)})
	}
	return all
}

// Visits come late and out of order here, and between batches some are rolled up, some expire and some links get busy.
func TestEveryReportEqualsACountOverTheVisits(t *testing.T) {
	t.Parallel()
	c := newCounting(t)
	rapid.Check(t, func(t *rapid.T) {
		actor, links := c.workspace(t)
		var all []visit.Record
		for range rapid.IntRange(1, 4).Draw(t, "batches") {
			records := make([]visit.Record, rapid.IntRange(0, 40).Draw(t, "visits"))
			for i := range records {
				records[i] = drawRecord(t, links)
			}
			c.commit(t, records...)
			all = append(all, records...)
			if busy := rapid.IntRange(0, 2*len(links)).Draw(t, "busy"); busy < len(links) {
				c.exec("UPDATE link_counts SET clicks = ? WHERE link_id = ?", visitstore.RolledUpLinkClicks, links[busy].ID)
			}
			switch rapid.SampledFrom([]string{"roll up", "expire", "wait"}).Draw(t, "then") {
			case "roll up":
				c.rollUp(t)
			case "expire":
				require.NoError(t, c.store.Visits.ExpireVisits(c.Context(), drawRecord(t, links).At))
			}
		}
		for range 4 {
			query := drawQuery(t, links)
			report, err := c.stats.Report(c.Context(), actor, query)
			require.NoError(t, err)
			checkReport(t, query, report, countedVisits(all, links), links)
		}
	})
}

func drawQuery(t *rapid.T, links []link.Link) stats.Query {
	zone, err := stats.Zone(rapid.SampledFrom([]string{"UTC", "Europe/Berlin", "Asia/Kolkata", "Asia/Kathmandu", "America/St_Johns"}).Draw(t, "zone"))
	require.NoError(t, err)
	quarters := int(autumnLength / stats.Quarter)
	return stats.Query{
		From: autumn.Add(time.Duration(rapid.IntRange(0, quarters/2-1).Draw(t, "from")) * stats.Quarter),
		To:   autumn.Add(autumnLength - time.Duration(rapid.IntRange(0, quarters/2).Draw(t, "to"))*stats.Quarter),
		Zone: zone, Interval: rapid.SampledFrom([]stats.Interval{stats.Hour, stats.Day, stats.Week, stats.Month}).Draw(t, "interval"),
		By: rapid.SampledFrom(stats.Dimensions()).Draw(t, "by"),
		Filters: rapid.SampledFrom([]stats.Filters{
			{}, {}, {LinkIDs: []link.ID{links[0].ID}}, {LinkIDs: []link.ID{links[1].ID, links[2].ID}}, {Tags: []string{"red", "none"}},
			{Campaigns: []string{"spring"}}, {Domains: []string{"go.example"}}, {Tags: []string{"red"}, LinkIDs: []link.ID{links[0].ID, links[2].ID}},
		}).Draw(t, "filters"),
	}
}

func countsOf(v *counted, ofWorkspace bool) (c stats.Counts) {
	for count, applies := range map[*int64]bool{
		&c.Clicks: v.IsClick(), &c.Scans: v.IsClick() && v.QR, &c.Bots: v.Kind == visit.Web && v.Bot,
		&c.Opens: v.Kind == visit.Open, &c.Installs: v.Kind == visit.Install,
		&c.Visitors: ofWorkspace && v.newInWorkspace || !ofWorkspace && v.newOnLink,
	} {
		if applies {
			*count = 1
		}
	}
	return c
}

func checkReport(t *rapid.T, query stats.Query, report stats.Report, all []counted, links []link.Link) {
	var total stats.Counts
	series, shares := map[int64]int64{}, map[string]int64{}
	for i := range all {
		v, l := &all[i], links[all[i].LinkID-links[0].ID]
		if v.At.Before(query.From) || !v.At.Before(query.To) || query.LinkIDs != nil && !slices.Contains(query.LinkIDs, l.ID) ||
			query.Tags != nil && len(l.Tags) == 0 || query.Campaigns != nil && l.UTM.Campaign == "" {
			continue
		}
		total.Add(countsOf(v, query.IsWorkspace()))
		if v.IsClick() {
			series[query.Interval.Start(v.At.In(query.Zone)).Unix()]++
			shares[valueOf(&v.Visit, l, query.By)]++
		}
	}
	require.Equal(t, total, report.Counts)
	for _, point := range report.Series {
		require.Equal(t, series[point.Start.Unix()], point.Clicks, "at %s", point.Start)
	}
	reported := map[string]int64{}
	for _, share := range report.Breakdown {
		reported[share.Value] = share.Clicks
	}
	require.Equal(t, shares, reported)
}

func TestAVisitorCountsOnceADayForALinkAndOnceForItsWorkspace(t *testing.T) {
	c := newCounting(t)
	actor, links := c.workspace(t)
	by := func(visitor uint64, l link.Link, after time.Duration) visit.Record {
		record := clickAt(l, autumn.Add(after))
		record.Visitor = visitor
		return record
	}
	bot := by(3, links[0], 0)
	bot.Bot = true
	c.commit(t, by(1, links[0], 0), by(1, links[0], time.Minute), by(1, links[1], time.Hour), bot)
	require.Error(t, c.store.Visits.CommitVisits(t.Context(), visit.Batch{JournalID: "j", From: 0, To: 1, Records: []visit.Record{by(9, links[0], 0)}}))
	c.commit(t, by(1, links[0], 5*time.Hour), by(2, links[0], 5*time.Hour), by(1, links[0], 25*time.Hour))

	for id, want := range map[link.ID]stats.Counts{
		0: {Clicks: 6, Visitors: 3, Bots: 1}, links[0].ID: {Clicks: 5, Visitors: 3, Bots: 1}, links[1].ID: {Clicks: 1, Visitors: 1},
	} {
		report, err := c.stats.Report(t.Context(), actor, stats.Query{Filters: stats.FiltersOf(id, "", ""), From: autumn, To: autumn.Add(autumnLength)})
		require.NoError(t, err)
		assert.Equal(t, want, report.Counts, "link %d", id)
	}
}

func TestAClickLateOnNewYearsDayIsTheSecondOfJanuaryInBerlin(t *testing.T) {
	c := newCounting(t)
	actor, links := c.workspace(t)
	at := time.Date(2026, 1, 1, 23, 30, 0, 0, time.UTC)
	c.commit(t, clickAt(links[0], at))
	berlin, err := stats.Zone("Europe/Berlin")
	require.NoError(t, err)

	report, err := c.stats.Report(t.Context(), actor, stats.Query{From: at.Add(-time.Hour), To: at.Add(time.Hour), Zone: berlin})
	require.NoError(t, err)
	require.Len(t, report.Series, 2)
	assert.Equal(t, "2026-01-02T00:00:00+01:00", report.Series[1].Start.Format(time.RFC3339))
	assert.EqualValues(t, []int64{0, 1}, []int64{report.Series[0].Clicks, report.Series[1].Clicks})
}

func TestAReportIsComparedWithThePeriodBefore(t *testing.T) {
	c := newCounting(t)
	actor, links := c.workspace(t)
	now := time.Now().UTC()
	today, month := stats.Day.Start(now), stats.Month.Start(now)
	for _, at := range []time.Time{today.AddDate(0, 0, -7), now.AddDate(0, 0, -7).Add(stats.Quarter), month.AddDate(0, -23, 0)} {
		c.commit(t, clickAt(links[0], at))
	}
	for name, query := range map[string]stats.Query{
		"a week, of whose last day only the part that has passed": {From: today.AddDate(0, 0, -6), To: today.AddDate(0, 0, 1)},
		"twelve months": {From: month.AddDate(0, -11, 0), Interval: stats.Month},
	} {
		query.Compare = true
		report, err := c.stats.Report(t.Context(), actor, query)
		require.NoError(t, err)
		assert.EqualValues(t, 1, report.Previous.Clicks, name)
		assert.Len(t, report.PreviousSeries, len(report.Series), name)
	}
}

func TestExpiredVisitsLeaveTheirStats(t *testing.T) {
	c := newCounting(t)
	actor, links := c.workspace(t)
	old, recent := clickAt(links[0], autumn), clickAt(links[0], autumn.Add(2*time.Minute))
	old.Country, recent.UserAgent = "DE", "Mozilla/5.0"
	c.commit(t, recent, old)

	require.NoError(t, c.store.Visits.ExpireVisits(t.Context(), autumn.Add(time.Minute)))
	left, err := c.visits.List(t.Context(), actor, visit.Filter{From: autumn, Limit: 10})
	require.NoError(t, err)
	require.Len(t, left, 1)
	assert.Equal(t, recent.Facts, left[0].Facts)
	report, err := c.stats.Report(t.Context(), actor, stats.Query{From: autumn, To: autumn.Add(time.Hour), By: stats.ByCountry})
	require.NoError(t, err)
	assert.Equal(t, []stats.Line{{Value: "", Clicks: 1}, {Value: "DE", Clicks: 1}}, report.Breakdown)
}
